"""The options that mean the same in every command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...instances.errors import blaming, known
from ...instances.settings import parse_settings

if TYPE_CHECKING:
    from ...instances.instance import Instance
    from ...instances.streams.stream import Stream

POLICY_HELP = "NAME or FILE.py:CLASS, then optionally :a=1,b=2."

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document instead of tables.")]
InstanceFile = Annotated[Path, typer.Argument(metavar="INSTANCE", help="An instance file, .json or .npz.")]
Output = Annotated[Path, typer.Option("--output", "-o", help="The file to write.")]
ReportFolder = Annotated[
    Path | None, typer.Option("--out", help="A folder for the report, its tables and figures.")
]
Seed = Annotated[int, typer.Option(help="The seed of everything random.")]
TimeLimit = Annotated[float, typer.Option(help="Seconds for the solver: building, solving and checking.")]
WorkLimit = Annotated[
    float | None, typer.Option(help="A limit for auto whose result does not depend on the machine's load.")
]
Gap = Annotated[float, typer.Option(help="Stop the solver at this gap, (upper - lower) / |lower|.")]
Threads = Annotated[int, typer.Option(help="How many cores a solver may use.")]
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


def load_stream_for(instance: "Instance | None", path: Path) -> "Stream":
    """The stream in a file, which must fit the instance if there is one."""
    from ...instances.streams.files import load_stream

    stream = load_stream(path)
    if instance is not None:
        with blaming(path):
            stream.check_matches(instance)
    return stream
