"""`edgeopt solve`: the offline optimum, as an interval."""

from typing import Annotated

import typer

from .options import AsJson, InstanceFile, Weights, apply_weights
from .output import print_json
from .progress import solve_progress


def solve(
    path: InstanceFile,
    solver: Annotated[str, typer.Option(help="auto, highs, cpsat or scip.")] = "auto",
    formulation: Annotated[str, typer.Option(help="tight, compact or literal.")] = "tight",
    time_limit: Annotated[float | None, typer.Option(help="Seconds, building included.")] = None,
    gap: Annotated[float, typer.Option(help="Stop at this relative gap.")] = 1e-6,
    work_limit: Annotated[float | None, typer.Option(help="For auto: a limit that ignores load.")] = None,
    threads: Annotated[int, typer.Option(help="How many cores to use.")] = 2,
    weights: Weights = None,
    as_json: AsJson = False,
) -> None:
    """Bound the offline optimum of an instance, and find a schedule."""
    from ..instances.files import load
    from ..solvers.solve import solve as find_optimum

    instance = apply_weights(load(path), weights)
    with solve_progress(solver) as on_progress:
        optimum = find_optimum(
            instance,
            solver,
            formulation,
            time_limit=time_limit,
            gap=gap,
            work_limit=work_limit,
            threads=threads,
            on_progress=on_progress,
        )
    if as_json:
        print_json(optimum.to_json())
    else:
        print(optimum)
