"""One suite for every back end, with a test for each known way in which solvers mislead."""

import _thread
import math
import subprocess
import sys
from dataclasses import replace
from itertools import product
from threading import Event

import numpy as np
import pyomo.core as pyo
import pytest

import edgeopt as eo
from edgeopt.instances.importers.orlib import facility_location
from edgeopt.models.problems import build_model
from edgeopt.solvers import backends, child, highs
from edgeopt.solvers.bridge import solve_with
from edgeopt.solvers.compiler import compile_model
from edgeopt.solvers.problems import solve_model, solve_problem
from edgeopt.solvers.program import Job
from edgeopt.solvers.tracker import Tracker
from support import misbehaving
from support.brute_force import brute_force, feasible_states
from support.tiny import seeds, tiny_instance

EVERY = pytest.mark.parametrize("solver", ["highs", "cpsat", "scip"])


def assert_proved(optimum, expected, scale=1.0):
    assert optimum.status == "optimal"
    assert optimum.upper == pytest.approx(expected, rel=1e-6, abs=1e-9 * scale)
    assert max(step.lower for step in optimum.history) <= expected + 1e-9 * (abs(expected) + scale)


def hard_instance():
    """Facility location with a wide LP gap: it takes every solver many seconds."""
    rng = np.random.default_rng(0)
    return facility_location(np.full(50, 3000), rng.integers(1000, 2000, (60, 50)))


@EVERY
@pytest.mark.parametrize("formulation", ["tight", "compact", "literal"])
def test_agrees_with_brute_force(solver, formulation):
    for seed in seeds(10):
        instance = tiny_instance(seed)
        assert_proved(eo.solve(instance, solver, formulation), brute_force(instance))


@EVERY
@pytest.mark.parametrize("scale", [1e-9, 1e-7, 1e7])
def test_scaled_costs(solver, scale):
    for seed in seeds(6):
        instance = tiny_instance(seed).weighted(operating=scale, delay=scale, startup=scale)
        assert_proved(eo.solve(instance, solver), brute_force(instance), scale)


@EVERY
@pytest.mark.parametrize(
    ("share", "size", "distinct"), [(0.2, 1e9, False), (0.6, 1e9, True), (0.2, 1e15, False)]
)
def test_forbidding_costs_whether_or_not_they_can_be_avoided(solver, share, size, distinct):
    for seed in seeds(8):
        instance, rng = tiny_instance(seed), np.random.default_rng(seed)
        shape = instance.classifier_cost.shape
        forbidding = (rng.random(shape) < share) * size * (1 + distinct * rng.random(shape))
        instance = replace(instance, classifier_cost=instance.classifier_cost + forbidding)
        assert_proved(eo.solve(instance, solver), brute_force(instance))


@EVERY
def test_a_zero_or_negative_optimum(solver):
    for seed in seeds(6):
        instance = tiny_instance(seed)
        assert_proved(eo.solve(instance.weighted(operating=0, delay=0, startup=0), solver), 0)
        for target in (0, -7):
            rebate = (brute_force(instance) - target) / instance.n_slots
            assert_proved(eo.solve(replace(instance, hub_cost=instance.hub_cost - rebate), solver), target)


@EVERY
def test_a_process_of_its_own_gives_the_same_answer(solver, monkeypatch, capfd):
    instance = tiny_instance(4)
    eo.solve(instance, "highs", threads=2)  # a fork would hang after this
    monkeypatch.setitem(backends.ISOLATE_FROM, solver, 0)
    instance = replace(instance, hub_cost=instance.hub_cost - 100)
    assert_proved(eo.solve(instance, solver), brute_force(instance))
    assert capfd.readouterr() == ("", "")


@EVERY
def test_a_warm_start_leaks_no_bound(solver, capfd):
    for seed in seeds(6):
        instance = tiny_instance(seed)
        states = np.array([feasible_states(instance, slot)[0] for slot in range(instance.n_slots)])
        start, tracker = eo.Schedule(states[:, :-1], states[:, -1]), Tracker(instance.costs)
        assert solve_with(tracker, solver, start=start)
        assert_proved(tracker.result(), brute_force(instance))
        assert tracker.result().history[0].upper == eo.judge(instance, start).total
    assert capfd.readouterr() == ("", "")


@EVERY
def test_added_constraints_fixed_variables_and_infeasibility(solver):
    instance = facility_location([10, 10], [[1, 5], [2, 4]])
    model = build_model(instance)
    assert solve_model(model, solver).upper == 13
    model.apart = pyo.Constraint(expr=1e-12 * (model.x[0, 0, 0] + model.x[0, 1, 0]) <= 1e-12)
    model.y[0, 2].fix(1)
    optimum = solve_model(model, solver)
    assert (optimum.lower, optimum.upper) == (19, 19)
    assert optimum.schedule == eo.Schedule([[1, 1]], [2])
    assert model.x[0, 0, 1].value == 1
    for impossible in (model.y[0, 2] <= 0, model.y[0, 0] >= 1):
        model.del_component("impossible")
        model.impossible = pyo.Constraint(expr=impossible)
        with pytest.raises(eo.InputError, match="infeasible"):
            solve_model(model, solver)


@EVERY
def test_an_overshoot_within_the_solvers_tolerance_is_never_returned(solver):
    model = build_model(facility_location([10, 10], [[1, 5], [2, 4]]))
    model.budget = pyo.Constraint(expr=model.x[0, 0, 0] + model.x[0, 1, 0] <= 2 - 5e-7)
    optimum = solve_model(model, solver)
    assert optimum.lower <= 19 <= optimum.upper


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (lambda y: math.nan * y[0, 0] + y[0, 1] <= 1, "bad has a .* not a"),
        (lambda y: 1e15 * y[0, 0] + y[0, 1] <= 1, "bad has coefficients more than"),
        (lambda y: y[0, 0] <= 1e12 * y[0, 1], "bad has coefficients more than"),
        (lambda y: 1e-9 * y[0, 0] + y[0, 1] <= 1, "bad has coefficients more than"),
        (lambda y: y[0, 0] >= 1e20, "bad has a bound"),
        (lambda y: y[0, 0] * y[0, 1] <= 1, "bad is not linear"),
    ],
)
def test_numbers_that_solvers_get_wrong_are_refused(row, message):
    model = build_model(facility_location([1, 1], [[1, 2]]))
    model.bad = pyo.Constraint(expr=row(model.y))
    with pytest.raises(eo.InputError, match=message):
        solve_model(model)


def test_cpsat_neither_rounds_nor_clips_a_variable():
    instance = facility_location([1, 1], [[1, 2]])
    with pytest.raises(eo.InputError, match="highs, glop"):
        solve_problem(instance, 4, "cpsat", slot=0, hub=2)
    model = build_model(instance)
    model.extra = pyo.Var(bounds=(0, 1e9))
    model.far = pyo.Constraint(expr=model.extra >= 2e7 + model.y[0, 0])
    with pytest.raises(eo.InputError, match="continuous"):
        solve_model(model, "cpsat")
    model.extra.domain = pyo.Integers
    assert solve_model(model, "cpsat").upper == 2
    assert model.extra.value >= 2e7


@pytest.mark.parametrize("threads", [1, 2])
def test_cpsat_uses_the_whole_relaxation_on_few_threads(threads):
    """With its defaults, the gap is still over 30% after a minute."""
    model = build_model(eo.generate("city", seed=1, edges=6, classifiers=4, slots=6))
    model.apart = pyo.Constraint(range(6), range(6), rule=lambda m, t, i: m.x[t, 0, i] + m.x[t, 1, i] <= 1)
    assert_proved(solve_model(model, "cpsat", threads=threads), solve_model(model, "highs").upper)


@EVERY
def test_without_time_there_is_no_schedule_and_no_bound(solver):
    instance = hard_instance()
    assert eo.solve(instance, solver, time_limit=0).status == "unknown"
    program, _ = compile_model(build_model(replace(instance, hub_cost=instance.hub_cost - 1e6)))
    reports, stop = [], Event()
    backends._backend(Job(solver, program)).run(Job(solver, program, deadline=0), reports.append, stop)
    stop.set()
    assert reports[-1].ending == "stopped"
    assert all(report.point is None and report.bound < -8e5 for report in reports)


@EVERY
def test_ctrl_c_returns_the_best_so_far(solver):
    pressed = []

    def press(progress):
        if math.isfinite(progress.upper) and not pressed:
            pressed.append(progress)
            _thread.interrupt_main()

    optimum = eo.solve(hard_instance(), solver, on_progress=press)
    assert optimum.interrupted
    assert optimum.status == "feasible"


def test_a_solver_that_overruns_is_killed_and_its_bound_kept(monkeypatch):
    monkeypatch.setitem(backends.ISOLATE_FROM, "highs", 0)
    monkeypatch.setattr(backends, "_run_alone", misbehaving.overruns)
    program, reports = compile_model(build_model(tiny_instance(4)))[0], []
    ending = backends.run_job(Job("highs", program, deadline=0), reports.append, lambda: bool(reports))
    assert (ending, [report.bound for report in reports]) == ("stopped", [1])


def test_inside_a_child_process_a_solver_that_overruns_is_left_behind(monkeypatch):
    released = Event()
    monkeypatch.setattr(child, "is_inside", True)
    monkeypatch.setattr(highs, "run", lambda job, listen, stop: released.wait())
    program, _ = compile_model(build_model(tiny_instance(4)))
    assert backends.run_job(Job("highs", program, deadline=0), print, lambda: True) == "stopped"
    released.set()


@EVERY
def test_a_solvers_default_gap_does_not_end_the_search(solver):
    """With this much added to every customer, a poor schedule is within 1e-4 of the optimum."""
    rng = np.random.default_rng(3)
    opening, serving = np.full(10, 150), rng.integers(100, 200, (14, 10)) + 10**6
    subsets = np.array(list(product([False, True], repeat=10))[1:])
    best = min(opening[chosen].sum() + serving[:, chosen].min(axis=1).sum() for chosen in subsets)
    optimum = eo.solve(facility_location(opening, serving), solver, gap=1e-9)
    assert (optimum.lower, optimum.upper) == pytest.approx((best, best), abs=0.1)


@pytest.mark.parametrize(
    "change",
    [
        lambda model: model.cost.set_value(model.cost.expr + 5 * model.y[0, 0]),
        lambda model: model.cost.set_sense(pyo.maximize),
        lambda model: model.cost.deactivate(),
    ],
)
def test_a_changed_objective_is_refused(change):
    model = build_model(tiny_instance(4))
    change(model)
    with pytest.raises(eo.InputError, match="objective has changed"):
        solve_model(model)


@EVERY
def test_a_constraint_that_forces_waste_is_explained(solver):
    model = build_model(facility_location([10, 10], [[1, 5], [2, 4]]))
    model.waste = pyo.Constraint(expr=model.open[0, 0] + model.open[0, 1] == 2)
    with pytest.raises(eo.InputError, match="state them on x and y"):
        solve_model(model, solver)


def test_another_thread_can_cancel():
    tracker = Tracker(hard_instance().costs)
    assert solve_with(tracker, cancelled=lambda: tracker.schedule is not None)
    assert tracker.result().status == "feasible"


def test_a_node_limit_is_repeatable():
    rng = np.random.default_rng(1)
    costs = facility_location(np.full(20, 1500), rng.integers(1000, 2000, (25, 20))).costs
    first, second = Tracker(costs), Tracker(costs)
    for tracker in (first, second):
        solve_with(tracker, node_limit=0)
    assert (first.lower, first.schedule) == (second.lower, second.schedule)
    assert not first.done


def test_the_thread_count_can_change():
    instance = tiny_instance(4)
    for threads in (1, 2, 1):
        assert_proved(eo.solve(instance, "highs", threads=threads), brute_force(instance))


def test_an_or_tools_error_keeps_its_message():
    program, _ = compile_model(build_model(facility_location([1, 1], [[1, 2]])))
    with pytest.raises(Exception, match=r"(?i)nan"):
        backends.run_job(Job("scip", replace(program, cost=program.cost * math.nan)), print, lambda: False)


@pytest.mark.parametrize("order", ["highs, or_tools", "or_tools, highs"])
def test_both_libraries_share_a_process(order):
    subprocess.run([sys.executable, "-c", f"from edgeopt.solvers import {order}"], check=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"solver": "gurobi"}, "auto, highs, cpsat, scip"),
        ({"formulation": "loose"}, "tight, compact, literal"),
        ({"time_limit": math.nan}, "time limit"),
        ({"gap": -1}, "gap"),
        ({"threads": 0}, "threads"),
        ({"solver": "highs", "work_limit": 5}, "only the solver auto"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(eo.InputError, match=message):
        eo.solve(tiny_instance(0), **arguments)
