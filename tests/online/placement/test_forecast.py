import csv
from dataclasses import replace

import numpy as np
import pytest

import edgeopt as eo
from edgeopt.online.placement.baselines import Random
from edgeopt.online.placement.guard import Guard, startup_ratio
from edgeopt.online.placement.one_slot import prices
from edgeopt.online.placement.persistence import CapacityChain, Outlook
from edgeopt.online.placement.search import Risk, search
from support.brute_force import brute_force, feasible_states, running_cost
from support.tiny import seeds, tiny_instance


class GuardedRandom:
    def __init__(self):
        self.guard = Guard()

    def place(self, slot):
        return self.guard.approve(slot, Random().place(slot))


def least_from_nothing(instance, slot):
    """G_t."""
    startup = np.vstack([instance.classifier_startup, instance.hub_startup])
    return min(
        running_cost(instance, slot, state[:-1], state[-1]) + startup[range(len(state)), state].sum()
        for state in feasible_states(instance, slot)
    )


@pytest.mark.parametrize("policy", [GuardedRandom, "forecast"])
def test_the_guard_keeps_its_budget_and_its_ratio(policy):
    fired = []
    for seed in seeds(30):
        instance = tiny_instance(seed, negative=False)
        instance = replace(
            instance, classifier_cost=instance.classifier_cost + 3, hub_cost=instance.hub_cost + 3
        )
        run = eo.simulate(instance, policy)
        guard, ratio = run.policy.guard, 1 + startup_ratio(instance)
        least = [least_from_nothing(instance, slot) for slot in range(instance.n_slots)]
        budget = guard.advance + np.cumsum(least)
        assert (np.cumsum(run.bill.by_slot) <= budget * (1 + 1e-6)).all(), seed
        assert budget[-1] <= ratio * brute_force(instance) * (1 + 1e-6), seed
        assert guard.beta == pytest.approx(1)
        fired += guard.fired
    assert not all(fired)
    assert any(fired) or policy == "forecast"


def test_lambda_is_infinite_where_running_is_free_or_paid():
    instance = eo.generate("tiny").weighted(startup=0)
    assert startup_ratio(instance) == 0
    instance = replace(instance, hub_startup=[0, 6, 0])
    for price, expected in ((2, 3), (0, np.inf), (-1, np.inf)):
        assert startup_ratio(replace(instance, hub_cost=np.full((3, 3), price))) == expected


def test_the_local_search_finds_the_optimum_of_tiny_slots():
    for seed in seeds(150):
        instance = tiny_instance(seed, slots=1)
        crowding = np.zeros((instance.n_edges, instance.n_classifiers + 2))
        risk = Risk(crowding, *np.zeros((2, instance.n_edges)), shortage=0)
        placement = search(instance.costs, risk, [], 500, np.random.default_rng(0))
        eo.judge(instance, eo.Schedule.of([placement]))
        assert prices(instance.costs, placement)[0] == pytest.approx(brute_force(instance)), seed


@pytest.mark.parametrize("persistence", [0, 0.7, 1])
def test_the_outlook_learns_how_long_a_shock_lasts(persistence):
    rng, outlook, values = np.random.default_rng(0), Outlook(np.array([0.0])), np.zeros(200)
    for _ in range(200):
        values = persistence * values + rng.normal(size=200)
        predicted = outlook.update(values)[0]
    assert predicted @ values / (values @ values) == pytest.approx(persistence, abs=0.05)


def test_capacity_risk_tells_steady_from_noisy():
    rng, steady, noisy = np.random.default_rng(0), CapacityChain(8), CapacityChain(8)
    for _ in range(200):
        steady.update(np.full(20, 4))
        noisy.update(rng.integers(1, 5, 20))
    noisy.update(np.full(20, 4))
    assert np.array(steady.moments(0.9))[:, 0] == pytest.approx([4, 0], abs=1e-9)
    assert np.array(noisy.moments(0.9))[:, 0] == pytest.approx([2.5, 1.25], abs=0.1)
    assert steady.hazard()[0, :5] == pytest.approx([0, 0, 0, 0, 1])
    assert noisy.hazard()[0, :5] == pytest.approx([0, 0.25, 0.5, 0.75, 1], abs=0.05)


def test_it_makes_the_move_that_no_single_slot_repays():
    instance = eo.Instance(
        setting="homogeneous",
        capacity=np.full((30, 2), 2),
        delay=np.zeros((2, 2)),
        arrivals=np.zeros((30, 2)),
        classifier_cost=np.ones((30, 1, 2)),
        hub_cost=[[0, 9]] + [[4, 0]] * 29,
        classifier_startup=[[0, 0]],
        hub_startup=[5, 5],
    )
    assert eo.simulate(instance, "myopic").cost == 151
    assert eo.simulate(instance, "forecast").cost <= 40 + 5 * 4  # the optimum, and five slots of doubt


@pytest.mark.parametrize("name", ["london-balanced", "dear-startup"])
def test_close_to_the_reference_bounds(bench, name):
    rows = csv.DictReader((bench / "reference.csv").read_text().splitlines())
    lower = next(float(row["lower"]) for row in rows if row["instance"] == name)
    assert eo.simulate(eo.load(bench / f"{name}.npz"), "forecast").cost <= 1.15 * lower
