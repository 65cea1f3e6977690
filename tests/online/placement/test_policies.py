"""What every built-in policy must do, and what each of the simple ones is."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import edgeopt as eo
from edgeopt.online.placement.catalogue import POLICIES
from edgeopt.online.placement.references import NoFixedPlacementError
from support.brute_force import brute_force, feasible_states, running_cost
from support.tiny import seeds, tiny_instance

ONLINE = [name for name in POLICIES.builtins if name not in ("lookahead", "best-fixed")]


def states(run):
    return [(*row, hub) for row, hub in zip(*run.schedule.to_json().values(), strict=True)]


def startup_cost(instance, before, state):
    startup = np.vstack([instance.classifier_startup, instance.hub_startup])
    return sum(startup[k, edge] for k, edge in enumerate(state) if before is None or before[k] != edge)


def two_edges(prices, startup):
    """One classifier with the given prices, a free hub, and no delays."""
    slots = len(prices)
    return eo.Instance(
        setting="homogeneous",
        capacity=np.full((slots, 2), 2),
        delay=np.zeros((2, 2)),
        arrivals=np.zeros((slots, 2)),
        classifier_cost=np.array(prices)[:, None],
        hub_cost=np.zeros((slots, 2)),
        classifier_startup=[startup],
        hub_startup=[0, 0],
    )


@pytest.mark.parametrize("name", ONLINE)
def test_passes_the_checker(name):
    """Shrinking and vanishing capacities, repeatability, and a changed future, in both settings."""
    assert eo.check_policy(name).failures == []


@pytest.mark.parametrize("name", ONLINE)
def test_later_slots_never_change_an_earlier_decision(name):
    for seed in seeds(4):
        instance, kept = tiny_instance(seed, slots=4), 1 + seed % 3
        fields = ["capacity", "arrivals", "classifier_cost", "hub_cost"]
        fields += ["delay"] * (instance.delay.ndim == 3)
        shorter = replace(instance, **{field: getattr(instance, field)[:kept] for field in fields})
        assert states(eo.simulate(instance, name))[:kept] == states(eo.simulate(shorter, name)), seed


def test_myopic_takes_the_best_single_slot():
    for seed in seeds(20):
        instance, before = tiny_instance(seed), None
        run = eo.simulate(instance, "myopic")
        for slot, state in enumerate(states(run)):
            least = min(
                running_cost(instance, slot, other[:-1], other[-1]) + startup_cost(instance, before, other)
                for other in feasible_states(instance, slot)
            )
            assert run.bill.by_slot[slot] == pytest.approx(least), seed
            before = state


@pytest.mark.parametrize(("name", "ignored"), [("delay-only", "operating"), ("oc-only", "delay")])
def test_one_sided_baselines_are_exact_and_stay_on_a_tie(name, ignored):
    for seed in seeds(20):
        instance, before = tiny_instance(seed), None
        seen = instance.weighted(**{ignored: 0})
        for slot, state in enumerate(states(eo.simulate(instance, name))):
            costs = {s: running_cost(seen, slot, s[:-1], s[-1]) for s in feasible_states(seen, slot)}
            assert costs[state] == pytest.approx(min(costs.values())), seed
            assert state == before or costs.get(before) != costs[state], seed
            before = state


def test_random_follows_its_seed_and_spreads_evenly():
    instance = two_edges([[1, 9]] * 400, [0, 0])
    first, second = (eo.simulate(instance, "random", seed=seed) for seed in (1, 2))
    assert first.randomised
    assert first.schedule != second.schedule
    assert 160 < Counter(first.schedule.hub)[0] < 240


def test_olsa_waits_for_rho_times_its_last_switch():
    # The first start-up is 4, so with rho = 2 it looks again once 1 + 3 + 3 + 3 >= 8 has been spent.
    run = eo.simulate(two_edges([[1, 2]] + [[3, 1]] * 5, [4, 100]), "olsa:rho=2")
    assert run.schedule.classifiers.ravel().tolist() == [0, 0, 0, 0, 1, 1]


def test_lookahead_spans_myopic_to_optimal():
    for seed in seeds(12):
        instance = tiny_instance(seed)
        run = eo.simulate(instance, "lookahead", window=instance.n_slots, gap=0)
        assert not run.online
        assert run.cost == pytest.approx(brute_force(instance)), seed
    instance = two_edges([[1, 2], [5, 1], [5, 1]], [5, 5])
    assert [eo.simulate(instance, "lookahead", window=window).cost for window in (0, 1)] == [16, 9]


def test_noise_blurs_the_future_but_not_the_present():
    instance = two_edges(np.random.default_rng(0).uniform(2, 8, (30, 2)), [3, 3])

    def cost(window, noise):
        return eo.simulate(instance, "lookahead", window=window, noise=noise).cost

    assert cost(3, 2) > cost(3, 0)
    assert cost(0, 2) == cost(0, 0)


def test_best_fixed_is_the_best_that_fits_every_slot():
    outcomes = set()
    for seed in seeds(40):
        instance = tiny_instance(seed)
        slots = range(instance.n_slots)
        lasting = set.intersection(*(set(feasible_states(instance, slot)) for slot in slots))
        outcomes.add(bool(lasting))
        if not lasting:
            with pytest.raises(NoFixedPlacementError):
                eo.simulate(instance, "best-fixed")
            continue
        least = min(
            startup_cost(instance, None, s) + sum(running_cost(instance, t, s[:-1], s[-1]) for t in slots)
            for s in lasting
        )
        assert eo.simulate(instance, "best-fixed").cost == pytest.approx(least), seed
    assert outcomes == {True, False}
