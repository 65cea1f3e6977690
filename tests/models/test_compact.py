from dataclasses import replace

import numpy as np
import pytest

import edgeopt as eo
from edgeopt.models import compact
from edgeopt.models.allowed import Allowed
from edgeopt.solvers.bridge import solve_with
from edgeopt.solvers.tracker import Tracker
from support.brute_force import brute_force, feasible_states
from support.tiny import seeds, tiny_instance

BOTH = pytest.mark.parametrize("formulation", ["tight", "compact"])


@BOTH
def test_a_previous_placement_saves_its_startups(formulation):
    for seed in seeds(16):
        instance = tiny_instance(seed)
        state = feasible_states(instance, 0)[-1]
        view = replace(instance.costs, previous=eo.Placement(state[:-1], state[-1]))
        assert eo.solve(view, "highs", formulation).upper == pytest.approx(brute_force(instance, state))


def forbidding(instance, allowed):
    """The instance in which all that is not allowed costs 1e4."""
    usable = allowed.classifier & allowed.open[:, None]
    usable[:, instance.n_offline :] &= allowed.labelled[:, None]
    hubs = allowed.hub & (allowed.open | (instance.setting == "heterogeneous"))
    return replace(
        instance,
        classifier_cost=np.where(usable, instance.classifier_cost, 1e4),
        hub_cost=np.where(hubs, instance.hub_cost, 1e4),
    )


@BOTH
def test_masks_give_the_best_allowed_schedule_or_infeasibility(formulation):
    outcomes = set()
    for seed in seeds(40):
        instance, rng = tiny_instance(seed), np.random.default_rng(seed)
        shapes = [instance.classifier_cost.shape, *[instance.hub_cost.shape] * 3]
        allowed = Allowed(*(rng.random(shape) < 0.92 for shape in shapes))
        expected, tracker = brute_force(forbidding(instance, allowed)), Tracker(instance.costs)
        is_feasible = solve_with(tracker, "highs", formulation, allowed=allowed)
        assert is_feasible == (expected < 5e3), seed
        if is_feasible:
            assert (tracker.lower, tracker.upper) == pytest.approx((expected, expected)), seed
        outcomes.add(is_feasible)
    assert outcomes == {True, False}


def test_only_what_is_allowed_gets_a_variable():
    costs = tiny_instance(4, slots=3).costs
    allowed = replace(Allowed.everything(costs), hub=np.eye(costs.n_edges, dtype=bool)[[0, 1, 0]])
    model = compact.compact_model(costs, allowed, tight=True)
    assert list(model.y) == [(0, 0), (1, 1), (2, 0)]
    assert len(model.v) == 3 * costs.n_edges
    assert not len(model.y_start)


def test_large_capacities_make_one_cover_cut_a_hub():
    instance = tiny_instance(4, slots=2)
    model = compact.compact_model(replace(instance, capacity=instance.capacity * 0 + 10**9).costs, tight=True)
    covers = [family for name, family in model.component_map().items() if name.startswith("cover")]
    assert sum(map(len, covers)) == 2 * instance.n_edges


def test_an_oversized_model_is_refused(monkeypatch):
    monkeypatch.setattr(compact, "MAX_VARIABLES", 3)
    with pytest.raises(eo.InputError, match="use the solver auto"):
        eo.solve(tiny_instance(4), "highs")
