"""The offline optimum of a placement problem, as an interval."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from ..instances.costs import Costs
from ..instances.errors import InputError, check_number, known
from ..instances.instance import Instance
from ..models import FORMULATIONS
from .optimum import OPTIMAL_GAP, Optimum, Progress
from .tracker import Tracker

BACK_ENDS = ("highs", "cpsat", "scip")
SOLVERS = ("auto", *BACK_ENDS)
TIME_LIMIT = 60.0
MAX_THREADS = 256


def solve(
    problem: Instance | Costs,
    solver: str = "auto",
    formulation: str = "tight",
    *,
    time_limit: float | None = None,
    gap: float = OPTIMAL_GAP,
    work_limit: float | None = None,
    threads: int = 2,
    on_progress: Callable[[Progress], None] | None = None,
) -> Optimum:
    """Bound the least placement cost, until the gap is reached, a limit is hit or Ctrl-C is pressed.

    `auto` is the decomposition, which ends on the tight model; asked for another formulation, it is HiGHS.
    The time limit covers building too. It is 60 s unless `auto` has a `work_limit`, under which the result
    does not depend on the machine's load. `on_progress` hears of every change of the interval.
    """
    solver, formulation = known(solver, SOLVERS, "solver"), known(formulation, FORMULATIONS, "formulation")
    if solver == "auto" and formulation != "tight":
        solver = "highs"
    if time_limit is None:
        time_limit = TIME_LIMIT if work_limit is None else math.inf
    check_limits(time_limit, gap, threads)
    if work_limit is not None:
        check_number("the work limit", work_limit)
        if solver != "auto":
            raise InputError(f"only the solver auto takes a work limit; give {solver} a time limit")
    if not isinstance(problem, Instance | Costs):
        raise InputError(f"solve takes an instance, such as load(path) gives, not a {type(problem).__name__}")

    tracker = Tracker(problem.costs, time_limit, gap, on_progress)
    if solver == "auto":
        from .decomposition.search import search

        search(tracker, work_limit=work_limit, threads=threads)
    else:
        _solve_model(problem, tracker, solver, formulation, threads)
    return tracker.result()


def _solve_model(problem: Any, tracker: Tracker, solver: str, formulation: str, threads: int) -> None:
    from ..models.problems import Problem
    from .bridge import Bridge, solve_with

    if formulation == "literal":
        is_feasible = Bridge(tracker, solver, threads).run(partial(Problem.of(problem).model, formulation))
    else:
        is_feasible = solve_with(tracker, solver, formulation, threads=threads)
    if not is_feasible:
        raise InputError("no schedule fits the capacities")


def check_limits(time_limit: float, gap: float, threads: int) -> None:
    if time_limit != math.inf:
        check_number("the time limit", time_limit)
    check_number("the gap", gap)
    check_number("threads", threads, 1, MAX_THREADS, whole=True)
