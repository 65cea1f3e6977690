"""The options that choose one of the paper's problems, which `solve` and `export` share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...instances.errors import InputError
from .common import load_stream_for

if TYPE_CHECKING:
    from ...instances.instance import Instance

Formulation = Annotated[str, typer.Option(help="The Pyomo model: tight, compact or literal.")]
ProblemNumber = Annotated[
    int | None,
    typer.Option("--problem", help="The paper's problem, 1 to 8. The default is the whole one, 1 or 5."),
]
Slot = Annotated[int | None, typer.Option(help="The slot of problem 3, 4, 7 or 8, counted from 0.")]
Hub = Annotated[
    str | None,
    typer.Option(
        metavar="EDGE[,EDGE...]", help="The given hub. Problems 2 and 6 also take one for each slot."
    ),
]
StreamFile = Annotated[
    Path | None, typer.Option("--stream", help="A stream file, to add the mistakes to problem 1 or 5.")
]
Ties = Annotated[str, typer.Option(help="strict: a tied vote is a mistake. literal: it is none.")]


def problem_inputs(
    instance: "Instance", slot: int | None, hub: str | None, stream: Path | None, ties: str
) -> dict[str, Any]:
    """The keyword arguments of `build_model` and `solve_problem` that these options spell."""
    inputs: dict[str, Any] = {"slot": slot, "ties": ties}
    if hub is not None:
        try:
            inputs["hub"] = [int(edge) for edge in hub.replace(",", " ").split()]
        except ValueError:
            raise InputError(f"--hub takes edge numbers, such as 3 or 3,3,0, not {hub!r}") from None
    if stream is not None:
        from ...online.learning.learn import learn

        inputs["votes"] = learn(load_stream_for(instance, stream), "paper", ties=ties).votes
    return inputs
