"""Solve any of the paper's eight problems, or a model that the user has changed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ..instances.arrays import Floats
from ..instances.costs import Costs
from ..instances.errors import InputError, known
from ..instances.instance import Instance
from ..instances.votes import Votes
from ..models import FORMULATIONS
from ..models.problems import Hubs, Problem, checked_hubs, given_hub_costs, one_slot
from .optimum import OPTIMAL_GAP, Optimum, Progress
from .solve import BACK_ENDS, TIME_LIMIT, check_limits, solve
from .tracker import Tracker

if TYPE_CHECKING:
    import pandas as pd
    from pyomo.core import ConcreteModel

    from .bridge import Run

LINEAR_SOLVERS = ("highs", "glop")


@dataclass(frozen=True, eq=False, repr=False)
class Solution:
    """The optimum of one of the paper's problems. In (1) and (5), `optimum` is the placement part."""

    problem: int
    optimum: Optimum
    mistakes: int | None = None  # the fewest possible, if votes were given
    mistake_weight: float = 1.0
    multipliers: dict[str, Floats] = field(default_factory=dict)  # a dual's prices of placing and capacity

    @property
    def total(self) -> tuple[float, float]:
        """The interval of the whole objective, mistakes included."""
        extra = self.mistake_weight * (self.mistakes or 0)
        return self.optimum.lower + extra, self.optimum.upper + extra

    def to_json(self) -> dict[str, Any]:
        document = {"problem": self.problem, **self.optimum.to_json()}
        if self.mistakes is not None:
            document |= {"mistakes": self.mistakes, "total": list(self.total)}
        if self.multipliers:
            document["multipliers"] = {name: values.tolist() for name, values in self.multipliers.items()}
        return document

    def to_frame(self) -> "pd.DataFrame":
        """Both bounds of `optimum` over time."""
        return self.optimum.to_frame()

    def __repr__(self) -> str:
        summary = f"problem ({self.problem}): {self.optimum}"
        if self.mistakes is None:
            return summary
        low, high = self.total
        return f"{summary}\nwith its {self.mistakes:,} unavoidable mistakes: [{low:.8g}, {high:.8g}]"


def solve_problem(
    instance: Instance,
    problem: int | None = None,
    solver: str = "auto",
    formulation: str = "tight",
    *,
    slot: int | None = None,
    hub: Hubs | None = None,
    votes: Votes | None = None,
    ties: str = "strict",
    **limits: Any,
) -> Solution:
    """Solve the problem that `build_model` builds from these arguments, under the limits of `solve`.

    `auto` is the decomposition, except that the duals and the formulations other than tight go to HiGHS.
    """
    task = Problem.of(instance, problem, slot=slot, hub=hub, votes=votes, ties=ties)
    is_dual = task.kind == "dual"
    if not is_dual and known(formulation, FORMULATIONS, "formulation") != "literal":
        optimum = solve(task.costs, solver, formulation, **limits)
        return Solution(task.number, optimum, task.mistakes, instance.mistake_weight)
    if limits.pop("work_limit", None) is not None:
        raise InputError("only the decomposition takes a work limit; give this problem a time limit")
    run = _new_run(task.costs, is_dual, solver, **limits)
    optimum, model = _result(run, partial(task.model, formulation)), run.model
    multipliers = {
        name.rstrip("_"): np.array([variable.value or 0.0 for variable in model.component(name).values()])
        for name in (model.multipliers if is_dual and optimum.status == "optimal" else ())
    }
    return Solution(task.number, optimum, task.mistakes, instance.mistake_weight, multipliers)


def solve_model(model: "ConcreteModel", solver: str = "highs", **limits: Any) -> Optimum:
    """Solve a model from `build_model`, with any linear constraints added, and set its variables' values.

    `limits` are `time_limit`, `gap`, `threads` and `on_progress`, as in `solve`. The objective must stay
    as it was built, because the judge prices the schedule.
    """
    if not hasattr(model, "as_built"):
        raise InputError("solve_model takes a model that build_model has built")
    (expression, sense), cost = model.as_built, model.component("cost")
    if cost is None or not cost.active or cost.expr is not expression or cost.sense != sense:
        raise InputError(
            "the model's objective has changed, so the judge could not price its schedule: change the "
            "instance's costs or weights instead, or give the model to export_model"
        )
    run = _new_run(model.costs, model.component("x") is None, solver, **limits)
    try:
        return _result(run, lambda checkpoint: model)
    except RuntimeError as error:
        if run.tracker.lower <= run.tracker.upper:
            raise
        raise InputError(
            f"{error}. Constraints that force a payment for something unused, such as an open edge without "
            "a classifier, have this effect: state them on x and y"
        ) from error


def one_shot_optimum(
    problem: Instance | Costs, hub: int, slot: int = 0, time_limit: float = TIME_LIMIT
) -> Optimum:
    """The optimum of (3) or (7), H3* or H7*, in one slot at the given hub."""
    slots = one_slot(problem.costs, slot)
    costs = given_hub_costs(
        problem.costs, slots, startups=False, hubs=checked_hubs(problem.costs, slots, hub)
    )
    return solve(costs, gap=OPTIMAL_GAP / 10, time_limit=time_limit, threads=1).uninterrupted()


def _new_run(
    costs: Costs,
    is_linear: bool,
    solver: str,
    *,
    time_limit: float | None = None,
    gap: float = OPTIMAL_GAP,
    threads: int = 2,
    on_progress: Callable[[Progress], None] | None = None,
) -> "Run":
    from .bridge import Bridge
    from .linear import LinearRun

    kind, choices = ("solver of linear programs", LINEAR_SOLVERS) if is_linear else ("solver", BACK_ENDS)
    solver = known(solver, ("auto", *choices), kind).replace("auto", "highs")
    time_limit = TIME_LIMIT if time_limit is None else time_limit
    check_limits(time_limit, gap, threads)
    run = LinearRun if is_linear else partial(Bridge, wants_values=True)
    return run(Tracker(costs, time_limit, gap, on_progress), solver, threads)


def _result(run: "Run", make: Callable[..., "ConcreteModel"]) -> Optimum:
    if not run.run(make):
        raise InputError("the model is infeasible: no solution meets all of its constraints")
    return run.result()
