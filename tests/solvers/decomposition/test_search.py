"""The solver `auto`, as users meet it."""

import csv
import signal
from dataclasses import replace

import numpy as np
import pytest

import edgeopt as eo
from edgeopt.solvers.decomposition.explorer import Explorer
from edgeopt.solvers.decomposition.search import Search
from edgeopt.solvers.decomposition.windows import Windows
from support.brute_force import brute_force, feasible_states
from support.certificate import certified_bound
from support.tiny import knotty_instance, seeds, tiny_instance

COSTS = ("classifier_cost", "hub_cost", "delay", "classifier_startup", "hub_startup")


def assert_solved(problem, expected, seed):
    optimum = eo.solve(problem)
    slack = 1e-9 * abs(expected) + 1e-12 * np.abs(problem.costs.hub).min()
    assert optimum.status == "optimal", seed
    assert optimum.lower <= expected + slack + 1e-13, seed
    assert optimum.upper == pytest.approx(expected, rel=1e-6, abs=1e-13), seed
    assert optimum.upper == eo.judge(problem, optimum.schedule).total, seed


@pytest.mark.parametrize("make", [tiny_instance, knotty_instance])
def test_it_agrees_with_brute_force(make):
    for seed in seeds(150):
        instance = make(seed)
        assert_solved(instance, brute_force(instance), seed)


def test_long_horizons_agree_with_brute_force():
    for seed in seeds(8):
        instance = knotty_instance(seed, slots=30)
        assert_solved(instance, brute_force(instance), seed)


def test_a_previous_placement_saves_its_start_ups():
    for seed in seeds(30):
        instance = tiny_instance(seed)
        state = feasible_states(instance, -1)[0]
        costs = replace(instance.costs, previous=eo.Placement(state[:-1], state[-1]))
        assert_solved(costs, brute_force(instance, state), seed)


@pytest.mark.parametrize("scale", [1e-7, 1e7])
def test_the_unit_of_cost_does_not_matter(scale):
    for seed in seeds(30):
        instance = knotty_instance(seed)
        scaled = replace(instance, **{name: scale * getattr(instance, name) for name in COSTS})
        assert_solved(scaled, scale * brute_force(instance), seed)


@pytest.mark.parametrize("name", COSTS)
def test_a_forbidding_cost_does_not_drown_the_others(name):
    for seed in seeds(12):
        instance = knotty_instance(seed)
        costs = getattr(instance, name).astype(float)
        costs[..., 0] = 1e9 * (costs[..., 0] != 0)
        instance = replace(instance, **{name: costs})
        assert_solved(instance, brute_force(instance), seed)


def test_forbidding_most_edges_leaves_the_search_as_sharp():
    instance = eo.generate("city", seed=1, slots=12)
    forbidden = np.arange(instance.hub_cost.shape[1]) >= 8
    costly = replace(instance, classifier_cost=np.where(forbidden, 1e9, instance.classifier_cost))
    assert eo.solve(costly, work_limit=0.2).gap < 0.01


def test_small_delays_in_later_slots_count_beside_forbidding_costs():
    for seed in seeds(3):
        instance, rng = knotty_instance(seed, slots=4), np.random.default_rng(seed)
        delay = rng.uniform(1, 5, (4, 4, 4)) * (1 - np.eye(4))
        delay[0] = 0
        zeros = {name: 0 * getattr(instance, name) for name in (*COSTS, "arrivals")}
        forbidden = 1e12 * (rng.random(instance.classifier_cost.shape) < 0.3)
        instance = replace(instance, **zeros | {"delay": delay, "classifier_cost": forbidden})
        assert_solved(instance, brute_force(instance), seed)


def test_costs_that_no_schedule_fits_are_refused():
    costs = knotty_instance(2).costs
    with pytest.raises(eo.InputError, match="no schedule fits"):
        eo.solve(replace(costs, capacity=np.minimum(costs.capacity, [1, 0, 0, 0])))


def test_an_optimum_of_zero_is_proved():
    for seed in seeds(10):
        instance = knotty_instance(seed)
        hub_cost = instance.hub_cost - brute_force(instance) / len(instance.hub_cost)
        optimum = eo.solve(replace(instance, hub_cost=hub_cost))
        assert optimum.status == "optimal", seed
        assert optimum.upper == pytest.approx(0, abs=1e-9), seed


def test_a_stalled_search_is_finished_by_highs(monkeypatch):
    monkeypatch.setattr(Explorer, "advance", lambda self, *_: setattr(self, "work", self.work + 1))
    instances = [knotty_instance(seed) for seed in range(20)]
    optima = [eo.solve(instance) for instance in instances]
    assert sum("build" in optimum.timings for optimum in optima) >= 3
    for instance, optimum in zip(instances, optima, strict=True):
        assert (optimum.lower, optimum.upper) == pytest.approx((brute_force(instance),) * 2, rel=1e-6)


@pytest.mark.parametrize("preset", ["city", "city-hetero"])
def test_a_plain_checker_recomputes_the_root_bound_at_the_papers_size(preset):
    instance = eo.generate(preset, seed=3)
    optimum = eo.solve(instance, work_limit=0.5)
    assert optimum.lower == pytest.approx(certified_bound(instance, optimum.certificate), rel=1e-10)
    assert optimum.gap < 0.15


@pytest.fixture(scope="module")
def hard():
    return eo.generate("noisy-capacity", seed=1, slots=30, edges=12, classifiers=12)


def intervals(optimum):
    return [(row.lower, row.upper) for row in optimum.history]


def test_more_work_continues_the_same_path_on_any_number_of_threads(hard, monkeypatch):
    merge, meetings = Windows.merge, []
    monkeypatch.setattr(Windows, "merge", lambda *arguments: meetings.append(merge(*arguments)))
    climbing = intervals(eo.solve(hard, work_limit=0.15, threads=2))
    assert not meetings
    branching = intervals(eo.solve(hard, work_limit=1.2, threads=1))
    assert meetings
    longest = intervals(eo.solve(hard, work_limit=1.8, threads=2))
    assert len(climbing) < len(branching) < len(longest)
    assert climbing == longest[: len(climbing)] and branching == longest[: len(branching)]


def test_a_time_limit_only_cuts_that_path_short(hard):
    cut, whole = sorted((intervals(eo.solve(hard, time_limit=limit)) for limit in (0.2, 0.5)), key=len)
    assert cut == whole[: len(cut)]


def test_time_that_runs_out_during_a_repair_leaves_no_trace_of_it(hard, monkeypatch):
    whole, await_repair = intervals(eo.solve(hard, work_limit=0.6)), Search._await_repair

    for meetings in (1, 2, 3, 4):
        left = [None] * meetings

        def expire(search, left=left):
            if search._repairing:
                left.pop()
                search._repairing.result()
                search.tracker.interrupted = not left
            await_repair(search)

        monkeypatch.setattr(Search, "_await_repair", expire)
        cut = intervals(eo.solve(hard, work_limit=0.6))
        assert not left and cut == whole[: len(cut)]


def test_costs_too_small_for_single_precision_do_not_hang():
    instance = knotty_instance(0, slots=5)
    scaled = replace(instance, **{name: 1e-40 * getattr(instance, name) for name in COSTS})
    assert eo.solve(scaled, work_limit=0.2).lower <= 1.000001e-40 * brute_force(instance)


def test_no_time_at_all_still_gives_an_interval(hard):
    optimum = eo.solve(hard, time_limit=0)
    assert optimum.status == "feasible"
    assert -np.inf < optimum.lower < optimum.upper == eo.judge(hard, optimum.schedule).total


def test_a_wider_gap_stops_sooner(hard):
    assert 1e-4 < eo.solve(hard, gap=0.05).gap <= 0.05


@pytest.mark.parametrize(("owner", "method"), [(Explorer, "advance"), (Windows, "merge")])
def test_ctrl_c_during_the_climb_or_the_branching_returns_the_best_so_far(hard, monkeypatch, owner, method):
    original, presses = getattr(owner, method), [signal.SIGINT]

    def press_once(*arguments):
        if presses:
            signal.raise_signal(presses.pop())
        original(*arguments)

    monkeypatch.setattr(owner, method, press_once)
    optimum = eo.solve(hard, threads=1)
    assert optimum.interrupted
    assert optimum.lower < optimum.upper == eo.judge(hard, optimum.schedule).total


def test_intervals_overlap_the_reference_ones(bench):
    for row in csv.DictReader((bench / "reference.csv").read_text().splitlines()):
        optimum = eo.solve(eo.load(bench / f"{row['instance']}.npz"), work_limit=0.5)
        assert optimum.lower <= float(row["upper"]) + 0.01, row["instance"]
        assert optimum.upper >= float(row["lower"]) - 0.01, row["instance"]
