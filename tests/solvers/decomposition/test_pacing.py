"""The parts that cannot harm a bound, only slow it: the layouts' step, and when the search changes course."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest

import edgeopt as eo
from edgeopt.solvers.decomposition import relaxation
from edgeopt.solvers.decomposition.ascent import Ascent
from edgeopt.solvers.decomposition.mixing import mixer_for, step_layouts
from edgeopt.solvers.decomposition.pool import Pool
from edgeopt.solvers.decomposition.problem import Problem
from edgeopt.solvers.decomposition.relaxation import Relaxation
from edgeopt.solvers.decomposition.stepsizes import inertia
from edgeopt.solvers.decomposition.windows import Windows
from support.tiny import seeds


def test_mixing_ends_where_no_layout_is_cheaper_than_those_with_a_share():
    for seed in seeds(10):
        rng, pool = np.random.default_rng(seed), Pool.empty(slots=5, places=6, edges=3)
        pool.size[:], pool.share[:, 0] = rng.permutation([1, 2, 4, 5, 6]), 1
        pool.features[:], pool.cost[:] = rng.random(pool.features.shape) < 0.2, rng.random(pool.cost.shape)
        anchor = np.float32(pool.features[:, 0])
        price, stiffness = rng.normal(size=anchor.shape), rng.uniform(1, 3, anchor.shape)
        mixer, supply = mixer_for(pool, np.float32(stiffness)), anchor.copy()
        for _ in range(100):  # with no overshoot the anchor stays, so the steps all solve one problem
            step_layouts(pool, mixer, np.float32(price), supply, np.float32(0))
        assert supply == pytest.approx(2 * pool.mixture() - anchor, abs=1e-4), seed
        assert pool.share.sum(axis=1) == pytest.approx(1) and pool.share.min() >= 0, seed
        pull = price + stiffness * (pool.mixture() - anchor)
        slopes = pool.cost + np.einsum("tpfi,tfi->tp", pool.features, pull)
        for slope, share, size in zip(slopes, pool.share, pool.size, strict=True):
            assert slope[share > 0] == pytest.approx(slope[:size].min(), abs=1e-3), seed


@pytest.mark.parametrize(("startup", "expected"), [(0, 1), (3, 1), (70, 10), (1e9, 100)])
def test_inertia_grows_with_the_start_ups_between_its_limits(startup, expected):
    instance = eo.generate("tiny")
    instance = replace(instance, classifier_startup=np.full_like(instance.classifier_startup, startup))
    assert inertia(Problem.of(instance.costs), unit=2) == pytest.approx(expected)


class ScriptedRoot:
    """A relaxation whose bound is a given function of the round."""

    unit, work, rates, stepper = 1.0, 0.0, [0], SimpleNamespace(steps=10)
    problem = SimpleNamespace(host=np.zeros((1, 1, 1)))

    def __init__(self, curve):
        self.curve, self.rounds, self.hastened = curve, 0, 0

    @property
    def bound(self):
        return self.curve(self.rounds)

    def step(self, helper):
        self.rounds += 1

    def hasten(self):
        self.hastened += 1


def climbed(curve, upper):
    ascent = Ascent(root := ScriptedRoot(curve))
    while not ascent.has_stalled(upper) and root.rounds < 150:
        ascent.step(upper)
    return root


def test_the_climb_stops_soon_after_its_bound_does():
    assert 30 < climbed(lambda rounds: min(rounds, 30), upper=100).rounds < 60


@pytest.mark.parametrize(
    ("curve", "upper", "hastened"), [(float, 1e9, 1), (float, 200, 0), (np.sqrt, 1e9, 0)]
)
def test_only_a_straight_climb_with_far_to_go_is_hastened(curve, upper, hastened):
    root = climbed(curve, upper)
    assert (root.rounds, root.hastened) == (150, hastened)


@pytest.mark.parametrize(
    ("gap", "lost_at_the_cut", "lost_by_the_plan", "is_ripe"),
    [(0, 1, 0, True), (0, 0, 1, False), (1, 50, 50, True), (1, 5, 50, False), (1, 50, 5, False)],
)
def test_unfinished_windows_merge_only_if_their_cut_loses_far_more(
    gap, lost_at_the_cut, lost_by_the_plan, is_ripe
):
    windows = Windows.__new__(Windows)
    tree = SimpleNamespace(cost=0, bound=-gap / 2, is_finished=not gap, price=lambda _: lost_by_the_plan / 2)
    windows.trees, windows.cuts, windows._tolerance = [tree, tree], [0, 1, 2], 1e-4
    windows._disagreement = lambda _: lost_at_the_cut
    assert windows._is_ripe(0, np.zeros((2, 2))) == is_ripe


@pytest.mark.parametrize("preset", ["city", "city-hetero"])
def test_a_helper_leaves_a_round_exactly_as_it_was(preset, monkeypatch):
    monkeypatch.setattr(relaxation, "_WORTH_SHARING", 0)
    problem = Problem.of(eo.generate(preset, slots=6).costs)
    alone, helped = roots = Relaxation.of(problem), Relaxation.of(problem)
    with ThreadPoolExecutor(1) as executor:
        helper = Mock(wraps=executor)
        for root, second in zip(roots, (None, helper), strict=True):
            root.settle()
            for _ in range(12):
                root.step(second)
    assert helper.submit.called and helped.bound == alone.bound
    assert all(map(np.array_equal, helped.point, alone.point))


@pytest.mark.parametrize("n", [2**15 - 1, 2**15])
def test_the_pool_holds_the_largest_load(n):
    instance = eo.generate("city", edges=1, classifiers=n, slots=1, min_capacity=n + 1, max_capacity=n + 1)
    pool = Relaxation.of(Problem.of(instance.costs)).pool.resized(1)
    assert np.iinfo(pool.features.dtype).max >= n
