from dataclasses import replace
from itertools import product

import highspy
import numpy as np
import pyomo.environ as pyo
import pytest

import edgeopt as eo
from edgeopt.instances.votes import Votes
from edgeopt.models.problems import build_model
from edgeopt.solvers import bridge
from edgeopt.solvers.compiler import compile_model
from edgeopt.solvers.export import export_model
from edgeopt.solvers.problems import one_shot_optimum, solve_model, solve_problem
from edgeopt.solvers.program import Report
from support.brute_force import brute_force, feasible_states
from support.tiny import seeds, tiny_instance


def number(instance, homogeneous):
    return homogeneous + 4 * (instance.setting == "heterogeneous")


def random_votes(instance, seed):
    rng, offline = np.random.default_rng(seed), instance.n_offline
    shape = (offline + 1,) if instance.setting == "homogeneous" else (offline, 3)
    labels = rng.choice([-1, 1], instance.n_samples)
    agreement = rng.choice([-1, 0, 1], (instance.n_samples, *shape), p=[0.65, 0.2, 0.15])
    return Votes((agreement.T * labels).T, labels)


def some_hubs(instance, seed):
    rng = np.random.default_rng(seed)
    return [int(rng.choice(np.flatnonzero(row))) for row in instance.capacity]


def given_hub_optimum(instance, hubs, slots, startups):
    """H2, H3, H6 or H7 by dynamic programming over the states with these hubs."""
    best = {(-1,) * instance.n_classifiers: 0.0}
    for slot, hub in zip(slots, hubs, strict=True):
        delay = instance.delay[slot] if instance.delay.ndim == 3 else instance.delay
        to_edge, after = instance.arrivals[slot] @ delay, {}
        for state in (state[:-1] for state in feasible_states(instance, slot) if state[-1] == hub):
            moves = [
                cost
                + startups
                * sum(instance.classifier_startup[k, i] for k, i in enumerate(state) if i != old[k])
                for old, cost in best.items()
            ]
            after[state] = (
                min(moves)
                + sum(instance.classifier_cost[slot, k, edge] for k, edge in enumerate(state))
                + sum(to_edge[edge] + delay[edge, hub] for edge in set(state))
                + sum(to_edge[edge] for edge in set(state[instance.n_offline :]))
            )
        best = after
    return min(best.values())


def read_back(model, path, *, relaxed=False):
    """The optimum that highspy finds in the exported file, with none of our solving code."""
    export_model(model, path)
    highs = highspy.Highs()
    for name, value in {"output_flag": False, "mip_rel_gap": 0.0, "solve_relaxation": relaxed}.items():
        highs.setOptionValue(name, value)
    assert highs.readModel(str(path)) != highspy.HighsStatus.kError
    highs.run()
    assert highs.getModelStatus() == highspy.HighsModelStatus.kOptimal
    return highs.getInfo().objective_function_value


@pytest.mark.parametrize(
    ("ties", "solver"), [*product(["strict", "literal"], ["highs"]), ("strict", "cpsat")]
)
def test_the_linearisation_equals_the_printed_objective_and_the_closed_form(ties, solver):
    total_mistakes = 0
    for seed in seeds(10):
        instance = tiny_instance(seed, slots=2).weighted(mistakes=2.5)
        votes = random_votes(instance, seed)
        best_vote = [(row * label).max() for row, label in zip(votes.votes, votes.labels, strict=True)]
        mistakes = sum(best <= 0 if ties == "strict" else best < 0 for best in best_vote)
        model = build_model(instance, "literal", votes=votes, ties=ties)
        optimum = solve_model(model, solver)
        expected = brute_force(instance)
        assert (optimum.lower, optimum.upper) == pytest.approx((expected, expected)), seed
        assert sum(variable.value for variable in model.mistake.values()) == mistakes
        assert pyo.value(model.cost) == pytest.approx(expected + 2.5 * mistakes)
        assert pyo.value(model.printed_cost) == pytest.approx(expected + 2.5 * mistakes)
        total_mistakes += mistakes
    assert total_mistakes > 5


def test_an_optimal_placement_does_not_end_the_search_for_the_weights(monkeypatch):
    """A solver first reports the optimal placement with every sample counted as a mistake."""
    instance = tiny_instance(4, slots=2)
    votes, run_job, went_on = random_votes(instance, 4), bridge.run_job, []
    model = build_model(instance, "literal", votes=votes)
    is_mistake = np.array([v.parent_component() is model.mistake for v in compile_model(model)[1]])

    def in_two_steps(job, listen, is_done):
        reports = []
        run_job(job, reports.append, lambda: False)
        listen(Report(reports[-1].bound, np.where(is_mistake, 1, reports[-1].point)))
        went_on.append(not is_done())
        listen(reports[-1])
        return "finished"

    monkeypatch.setattr(bridge, "run_job", in_two_steps)
    assert solve_model(model).status == "optimal"
    assert went_on == [True]
    assert sum(variable.value for variable in model.mistake.values()) == votes.optimal_mistakes()


def test_components_carry_the_papers_numbers():
    printed = {
        1: "abcdefghij",
        2: "abcd",
        3: "abcd",
        4: "abc",
        5: "abcdefghijk",
        6: "abcdf",
        7: "abcde",
        8: "abcd",
    }
    for problem, letters in printed.items():
        instance = tiny_instance(4 if problem < 5 else 5)
        hub = some_hubs(instance, 0)
        inputs = [{"votes": random_votes(instance, 0)}, {"hub": hub}, *[{"hub": hub[0], "slot": 0}] * 2]
        model = build_model(instance, "literal", problem=problem, **inputs[(problem - 1) % 4])
        names = sorted(name for name in model.component_map(pyo.Constraint) if name[1].isdigit())
        assert names == [f"c{problem}{letter}" for letter in letters]


@pytest.mark.parametrize(
    ("solver", "formulation"), [("auto", "tight"), *product(["highs"], ["literal", "compact", "tight"])]
)
def test_given_hub_problems_agree_with_brute_force(solver, formulation):
    for seed in seeds(8):
        instance = tiny_instance(seed, slots=3)
        hubs = some_hubs(instance, seed)
        horizon = solve_problem(instance, number(instance, 2), solver, formulation, hub=hubs).optimum
        assert [horizon.lower, horizon.upper] == pytest.approx(
            [given_hub_optimum(instance, hubs, range(3), 1)] * 2
        )
        assert horizon.schedule.hub.tolist() == hubs
        one = solve_problem(instance, number(instance, 3), solver, formulation, hub=hubs[1], slot=1).optimum
        assert [one.lower, one.upper] == pytest.approx([given_hub_optimum(instance, hubs[1:2], [1], 0)] * 2)
        assert one_shot_optimum(instance, hubs[1], 1).lower == pytest.approx(one.upper)


@pytest.mark.parametrize("solver", ["highs", "glop"])
def test_the_duals_equal_the_relaxations_at_any_scale(solver, tmp_path):
    for seed in seeds(10):
        instance = tiny_instance(seed, slots=2)
        where = {"slot": 1, "hub": some_hubs(instance, seed)[1]}
        primal = build_model(instance, "literal", problem=number(instance, 3), **where)
        relaxation = read_back(primal, tmp_path / "primal.lp", relaxed=True)
        room = instance.capacity[1] - (np.arange(instance.n_edges) == where["hub"])
        for scale in (1, 1e-7, 1e7):
            scaled = instance.weighted(operating=scale, delay=scale)
            dual = solve_problem(scaled, number(instance, 4), solver, **where)
            placing, capacity = dual.multipliers.values()
            assert dual.optimum.status == "optimal"
            assert dual.optimum.lower / scale == pytest.approx(relaxation, abs=1e-8), seed
            assert -(placing.sum() + room @ capacity) / scale == pytest.approx(relaxation, abs=1e-8)


@pytest.mark.parametrize("suffix", [".mps", ".lp"])
def test_an_exported_file_has_the_same_optimum(suffix, tmp_path):
    path = tmp_path / f"model{suffix}"
    for seed, formulation in product(range(2, 8), ["literal", "compact", "tight"]):
        instance = tiny_instance(seed, slots=2)
        votes = random_votes(instance, seed)
        exported = read_back(build_model(instance, formulation, votes=votes), path)
        assert exported == pytest.approx(brute_force(instance) + votes.optimal_mistakes())
        assert "x(0_0_0)" in path.read_text()
    where = {"slot": 0, "hub": some_hubs(instance, 0)[0]}
    dual = build_model(instance, problem=8, **where)
    assert read_back(dual, path) == pytest.approx(solve_problem(instance, 8, **where).optimum.lower)


def test_an_oversized_literal_model_is_refused_with_its_size():
    instance = tiny_instance(4)
    crowded = replace(instance, arrivals=instance.arrivals + 10**12)
    hub = some_hubs(instance, 0)
    for problem, inputs in {1: {}, 2: {"hub": hub}, 4: {"hub": hub[0], "slot": 0}}.items():
        with pytest.raises(eo.InputError, match=r"about [\d,]{17,} .* tight"):
            solve_problem(crowded, problem, "highs", "literal", **inputs)


@pytest.mark.parametrize(
    ("problem", "inputs", "message"),
    [
        (9, {}, "from 1 to 8"),
        (7, {}, "homogeneous, so it has no problem 7: use 3"),
        (2, {}, "needs a hub"),
        (3, {"hub": 0}, "needs a slot"),
        (1, {"slot": 0}, "takes no slot"),
        (3, {"hub": 0, "slot": 2}, "slot must be a whole number from 0 to 1"),
        (2, {"hub": [0, 0, 0]}, "one for each slot"),
        (2, {"hub": 99}, "hub must be a whole number"),
        (1, {"votes": Votes([[1, 1]], [1])}, "the votes are homogeneous, with 1 samples"),
    ],
)
def test_wrong_inputs_are_named(problem, inputs, message):
    with pytest.raises(eo.InputError, match=message):
        build_model(tiny_instance(4, slots=2), problem=problem, **inputs)
