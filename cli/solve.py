"""`edgeopt solve`: the offline optimum, as an interval."""

from typing import Annotated, Any

import typer

from .options import problems as choose
from .options.common import AsJson, Gap, InstanceFile, Threads, Weights, WorkLimit, apply_weights
from .output import print_json
from .progress import solve_progress


def solve(
    path: InstanceFile,
    solver: Annotated[str, typer.Option(help="auto, highs, cpsat or scip; glop for the duals.")] = "auto",
    formulation: choose.Formulation = "tight",
    time_limit: Annotated[
        float | None,
        typer.Option(help="Seconds for building, solving and checking: 60, or none with a work limit."),
    ] = None,
    gap: Gap = 1e-6,
    work_limit: WorkLimit = None,
    threads: Threads = 2,
    weights: Weights = None,
    problem: choose.ProblemNumber = None,
    slot: choose.Slot = None,
    hub: choose.Hub = None,
    stream: choose.StreamFile = None,
    ties: choose.Ties = "strict",
    as_json: AsJson = False,
) -> None:
    """Bound the offline optimum of an instance, and find a schedule."""
    from ..instances.files import load
    from ..solvers.problems import solve_problem

    instance = apply_weights(load(path), weights)
    inputs = choose.problem_inputs(instance, slot, hub, stream, ties)
    limits: dict[str, Any] = {
        "time_limit": time_limit,
        "gap": gap,
        "work_limit": work_limit,
        "threads": threads,
    }
    with solve_progress(solver) as on_progress:
        solution = solve_problem(
            instance, problem, solver, formulation, **inputs, **limits, on_progress=on_progress
        )
    if as_json:
        print_json(solution.to_json())
    else:
        print(solution)
