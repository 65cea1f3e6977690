"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..instances.errors import known
from ..instances.settings import parse_settings

if TYPE_CHECKING:
    from ..instances.instance import Instance

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document instead of tables.")]
InstanceFile = Annotated[Path, typer.Argument(metavar="INSTANCE", help="An instance file, .json or .npz.")]
Output = Annotated[Path, typer.Option("--output", "-o", help="The file to write.")]
Seed = Annotated[int, typer.Option(help="The seed of everything random.")]
TimeLimit = Annotated[float, typer.Option(help="Seconds for the solver: building, solving and checking.")]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Set a parameter. Repeat for more.")
]
Weights = Annotated[
    list[str] | None,
    typer.Option(
        "--weight",
        metavar="PART=FACTOR",
        help="Multiply a part of the cost: operating, delay, startup or mistakes. Repeat for more.",
    ),
]


def apply_weights(instance: "Instance", pairs: list[str] | None) -> "Instance":
    parts = ("operating", "delay", "startup", "mistakes")
    weights = {known(name, parts, "weight"): value for name, value in parse_settings(pairs).items()}
    return instance.weighted(**weights) if weights else instance
