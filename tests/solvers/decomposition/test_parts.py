"""Each bound, fixing rule and branch against brute force, with no other part there to hide a fault."""

import math
from functools import cache
from itertools import pairwise, product

import numpy as np
import pytest

import edgeopt as eo
from edgeopt.solvers.decomposition import explorer, layouts, relaxation, steps
from edgeopt.solvers.decomposition.branching import N_KINDS, Answer
from edgeopt.solvers.decomposition.cuts import CutPrices
from edgeopt.solvers.decomposition.finish import finish
from edgeopt.solvers.decomposition.problem import Problem
from edgeopt.solvers.decomposition.relaxation import Relaxation
from edgeopt.solvers.decomposition.repairs import Repairs
from edgeopt.solvers.decomposition.rounding import round_plan, splice
from edgeopt.solvers.decomposition.tree import Tree, advance
from edgeopt.solvers.decomposition.windows import Windows
from edgeopt.solvers.tracker import Tracker
from support.brute_force import brute_force, feasible_states
from support.certificate import certified_bound
from support.tiny import knotty_instance, seeds, tiny_instance

TOLERANCE = 1e-4


@cache
def case(seed):
    instance = (knotty_instance if seed % 4 < 2 else tiny_instance)(seed)
    return instance, brute_force(instance)


def relaxed(instance, rounds):
    root = Relaxation.of(Problem.of(instance.costs))
    root.settle()
    for _ in range(rounds):
        root.step()
    return root


def random_plan(instance, rng):
    return np.array([rng.choice(feasible_states(instance, slot)) for slot in range(len(instance.capacity))])


def judged(instance, plan):
    return eo.judge(instance, eo.Schedule(plan[:, :-1], plan[:, -1])).total


def randomly_priced(instance, rng):
    root = relaxed(instance, 0)
    point = root.point
    for prices in point:
        prices[:] = rng.exponential(rng.choice([0.1, 3]), prices.shape) * (rng.random(prices.shape) < 0.6)
    for signed in (point.seating, point.seat_link[:, :1]):
        signed *= rng.choice([-1, 1], signed.shape)
    point.hub_move[[0, -1]] = point.rebate[[0, -1]] = 0
    if not point.seat.size:
        point.seating[:] = point.rebate[:] = 0
    root.settle()
    return root


def test_any_prices_give_the_checkers_bound_and_it_is_valid():
    for seed in seeds(60):
        instance, optimum = case(seed)
        root = randomly_priced(instance, np.random.default_rng(seed))
        assert root.bound == pytest.approx(certified_bound(instance, root.certificate()), abs=1e-9), seed
        assert root.bound <= optimum + 1e-9, seed


def test_reserved_edges_match_the_checker_with_many_online_classifiers():
    for seed in seeds(6):
        instance = eo.generate("city-hetero", seed, slots=2, edges=6, classifiers=3, min_capacity=1)
        root = randomly_priced(instance, np.random.default_rng(seed))
        assert root.bound == pytest.approx(certified_bound(instance, root.certificate()), abs=1e-9), seed


def test_seats_cost_the_first_and_the_cheapest_that_the_hub_leaves():
    instance = eo.generate("city", edges=2, classifiers=4, slots=2, min_capacity=4, max_capacity=4)
    prices = np.array([[5, 1], [9, 7], [2, 6], [-3, 0]])
    # Two classifiers on each edge. The hub takes the last seat of edge 0, and then that of edge 1.
    assert Problem.of(instance.costs).seating_cost(0, np.array([0, 0, 1, 1, 0]), prices) == (5 + 2) + (1 + 0)
    assert Problem.of(instance.costs).seating_cost(0, np.array([0, 0, 1, 1, 1]), prices) == (5 - 3) + (1 + 6)


def test_no_round_of_the_relaxation_passes_the_optimum():
    for seed in seeds(100):
        instance, optimum = case(seed)
        root = relaxed(instance, 0)
        for _ in range(20):
            root.step()
            assert root.bound <= optimum + 1e-9, seed
            assert all((prices >= 0).all() for prices in (root.point.seat_link[:, 1:], root.point.rebate)), (
                seed
            )


def test_seats_lift_the_bound_where_start_ups_are_dear_and_capacities_change():
    instance = eo.generate("dear-startup", 2, edges=8, classifiers=9, slots=16, capacity_change=0.3)
    problem = Problem.of(instance.costs)
    seatless = Relaxation.of(problem._replace(seat=problem.seat[:, :0].copy()))
    seatless.settle()
    for _ in range(300):
        seatless.step()
    assert relaxed(instance, 300).bound > 1.001 * seatless.bound


def test_smoothing_matches_the_best_path_on_a_fine_grid():
    rng, grid = np.random.default_rng(0), np.linspace(0, 1, 201)
    aim = (rng.normal(0.2, 0.8, (12, 6, 5)) - 1e25 * (rng.random((12, 6, 5)) < 0.1)).astype(np.float32)
    friction = (rng.exponential(0.7, aim.shape) * (rng.random(aim.shape) < 0.8)).astype(np.float32)
    friction[0], x = 0, np.empty_like(aim)
    steps.smooth(aim, friction, x)
    assert ((x >= 0) & (x <= 1)).all() and ((x > 0) & (x < 1)).mean() > 0.2
    for column in np.ndindex(aim.shape[1:]):
        aims, frictions, found = (array[:, *column].astype(float) for array in (aim, friction, x))
        best = np.zeros(len(grid))
        for wanted, price in zip(aims, frictions, strict=True):
            rises = price * np.maximum(grid - grid[:, None], 0)
            best = (best[:, None] + rises).min(axis=0) + grid**2 / 2 - wanted * grid
        cost = (found**2 / 2 - aims * found).sum() + frictions[1:] @ np.diff(found).clip(0)
        assert cost == pytest.approx(best.min(), abs=1e-4), column


def test_cuts_at_any_prices_keep_the_bound_and_never_overcharge_a_plan():
    for seed in seeds(60):
        (instance, _), rng = case(seed), np.random.default_rng(seed)
        root, slots = randomly_priced(instance, rng), len(instance.capacity)
        prices = CutPrices(root)
        for cut in range(1, slots):
            sides = root.window(0, cut), root.window(cut, slots)
            prices.charge(sides[0].problem, 0, cut)
            prices.charge(sides[1].problem, cut, slots)
            for side in sides:
                side.settle()
            assert sum(side.bound for side in sides) >= root.bound - 1e-5, seed
            for plan in (random_plan(instance, rng) for _ in range(5)):
                charged = sides[0].problem.cost(plan[:cut]) + sides[1].problem.cost(plan[cut:])
                shortfall = prices.shortfall(cut, plan[cut - 1], plan[cut])
                assert shortfall >= -1e-9, seed
                assert charged + shortfall == pytest.approx(judged(instance, plan)), seed


def test_a_knapsack_that_runs_out_of_patience_gives_a_lower_bound(monkeypatch):
    instances = [eo.generate("city-hetero", seed, slots=2, edges=8, classifiers=4) for seed in range(4)]
    exact = np.array([relaxed(instance, 0).bound for instance in instances])
    monkeypatch.setattr(layouts, "_PATIENCE", 1)  # only the kernels' Python source sees this
    monkeypatch.setattr(layouts, "_search", layouts._search.py_func)
    monkeypatch.setattr(relaxation, "price_layouts", layouts.price_layouts.py_func)
    hasty = np.array([relaxed(instance, 0).bound for instance in instances])
    assert (hasty <= exact + 1e-9).all() and (hasty < exact - 1e-6).any()


def cheapest_plans_through(problem, states):
    """For each slot and state, the cheapest plan that passes through it, by plain dynamic programming."""
    slots = [problem.window(slice(t, t + 1)) for t in range(len(states))]
    own = [
        np.array([slot.cost(state[None]) for state in options])
        for slot, options in zip(slots, states, strict=True)
    ]
    moves = [problem.moving_costs(before[:, None], after) for before, after in pairwise(states)]
    behind, ahead = [own[0]], [0 * own[-1]]
    for t, move in enumerate(moves):
        behind.append((behind[-1][:, None] + move).min(axis=0) + own[t + 1])
        ahead.append((moves[-1 - t] + own[-1 - t] + ahead[-1]).min(axis=1))
    return [sum(pair) for pair in zip(behind, ahead[::-1], strict=True)]


def test_shrinking_keeps_every_plan_under_the_cutoff():
    hosts_dropped = hubs_dropped = 0
    for seed in seeds(40):
        instance = (knotty_instance if seed % 4 < 2 else tiny_instance)(seed, slots=1 + seed % 5)
        problem, rng = Problem.of(instance.costs), np.random.default_rng(seed)
        root = relaxed(instance, 1 + 3 * (seed % 7)) if seed % 3 else randomly_priced(instance, rng)
        cutoff = (optimum := brute_force(instance)) + rng.choice([0, 1, 5])
        states = [np.array(feasible_states(instance, slot)) for slot in range(len(instance.capacity))]
        root.shrink(cutoff)
        for t, totals in enumerate(cheapest_plans_through(problem, states)):
            assert totals.min() == pytest.approx(optimum), seed
            slot = root.problem.window(slice(t, t + 1))
            assert all(slot.cost(state[None]) < np.inf for state in states[t][totals <= cutoff + 1e-12]), seed
        hosts_dropped += np.isinf(root.problem.host).sum() - np.isinf(problem.host).sum()
        hubs_dropped += np.isinf(root.problem.hub).sum() - np.isinf(problem.hub).sum()
    assert hosts_dropped > 100 and hubs_dropped > 10


def test_yes_and_no_share_out_the_plans():
    for seed in seeds(12):
        (instance, _), rng = case(seed), np.random.default_rng(seed)
        problem, plan = Problem.of(instance.costs), random_plan(instance, rng)
        (slots, edges, n), levels = problem.host.shape, problem.levels(plan)
        for kind, edge in product(range(N_KINDS + n), range(edges)):
            slot, admitted = rng.integers(slots), 0
            for yes in (True, False):
                side = problem.window(slice(None))
                Answer(slot, kind, edge, yes).impose(side)
                side.propagate()
                admitted += side.cost(plan) < np.inf and (side.lowest <= levels).all()
            assert admitted == 1, (seed, kind, edge)


@pytest.mark.parametrize("handicap", ["none", "no dive", "no memory", "no steps"])
def test_a_tree_finds_and_proves_the_optimum(handicap, monkeypatch):
    if handicap != "none":
        monkeypatch.setattr(explorer.Explorer, "_dive", lambda *_: iter(()))
    if handicap == "no memory":
        monkeypatch.setattr(explorer, "_MEMORY", 0)
    if handicap == "no steps":  # the prices stay at zero, so it must branch down to single plans
        monkeypatch.setattr(Relaxation, "step", lambda _: None)
    branched = 0
    for seed in seeds(16 if handicap == "no steps" else 60):
        instance = knotty_instance(seed, slots=1) if handicap == "no steps" else case(seed)[0]
        optimum = brute_force(instance) if handicap == "no steps" else case(seed)[1]
        search = Tree(relaxed(instance, 0), random_plan(instance, np.random.default_rng(seed)), TOLERANCE)
        while not search.is_finished:
            advance([search], 1e-3)
            assert search.bound <= optimum + 1e-9, seed
        assert search.bound >= optimum - TOLERANCE, seed
        assert judged(instance, search.plan) <= optimum + TOLERANCE, seed
        branched += search.n_nodes > 1
    assert branched >= 5


def test_windows_add_up_to_a_bound_and_merge_until_it_is_the_optimum():
    merged = 0
    for seed in seeds(40):
        instance, optimum = case(seed)
        root = relaxed(instance, seed % 5)
        plan = round_plan(root)
        root.shrink(judged(instance, plan))
        windows = Windows(root, plan, TOLERANCE, width=2)
        at_first = len(windows.trees)
        while trees := windows.most_urgent():
            advance(trees, 1e-2)
            assert windows.bound <= optimum + 1e-9, seed
            windows.merge(plan)
        assert windows.bound >= optimum - 2 * TOLERANCE, seed
        assert judged(instance, windows.plan) <= optimum + 2 * TOLERANCE, seed
        merged += len(windows.trees) < at_first
    assert merged >= 5


def test_a_revisit_saves_as_much_in_the_whole_plan_as_in_its_own_slots():
    saved = 0
    for seed in seeds(20):
        instance, _ = case(seed)
        plan = random_plan(instance, np.random.default_rng(seed))
        repairs = Repairs(relaxed(instance, 3), width=1)
        repairs._tree = search = repairs._revisit(plan, TOLERANCE)
        before = search.cost
        advance([search], math.inf)
        saving = judged(instance, plan) - judged(instance, repairs.harvest(plan))
        assert saving == pytest.approx(before - search.cost, abs=1e-9), seed
        saved += saving > 0
    assert saved >= 10


def test_a_splice_is_the_best_mixture_of_two_plans():
    for seed in seeds(20):
        (instance, _), rng = case(seed), np.random.default_rng(seed)
        one, other = random_plan(instance, rng), random_plan(instance, rng)
        mixtures = (
            np.where(np.array(pick)[:, None], one, other) for pick in product([0, 1], repeat=len(one))
        )
        best = min(judged(instance, mixture) for mixture in mixtures)
        assert judged(instance, splice(Problem.of(instance.costs), one, other)) == pytest.approx(best), seed


def test_the_finish_proves_the_optimum_on_a_shrunk_problem():
    for seed in seeds(20):
        instance, optimum = case(seed)
        root, tracker = relaxed(instance, 2), Tracker(instance.costs)
        plan = round_plan(root)
        root.shrink(tracker.offer(eo.Schedule(plan[:, :-1], plan[:, -1])))
        finish(tracker, root.problem)
        assert (tracker.lower, tracker.upper) == pytest.approx((optimum, optimum), abs=1e-3), seed
