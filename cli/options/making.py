"""What the commands that make an instance share: their options, and saving and showing the result."""

from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...instances.errors import InputError, known
from ...instances.settings import parse_settings
from ..output import print_json

if TYPE_CHECKING:
    from ...instances.importers.imported import Imported
    from ...instances.streams.stream import Stream

Setting = Annotated[str | None, typer.Option(help="homogeneous (the default) or heterogeneous.")]
Classifiers = Annotated[int | None, typer.Option(help="Offline classifiers, K: by default 19.")]
Samples = Annotated[int | None, typer.Option(help="Samples in all, shared out in proportion to demand.")]
OperatingWeight = Annotated[float | None, typer.Option(help="Multiplies the prices: by default 1.")]
DelayWeight = Annotated[float | None, typer.Option(help="The cost of delay: by default 0.1 a kilometre.")]
StartupWeight = Annotated[float | None, typer.Option(help="Multiplies the start-up costs: by default 1.")]
MistakeWeight = Annotated[float | None, typer.Option(help="The cost of one mistake: by default 1.")]
CapacityChange = Annotated[float | None, typer.Option(help="The chance that a capacity steps in a slot.")]
Decimal = Annotated[str | None, typer.Option(help="The decimal mark, '.' or ',', if 1.234 is in doubt.")]
StreamOutput = Annotated[Path | None, typer.Option("--stream", help="Also write a stream that fits, here.")]


def given_options(settings: list[str] | None, kind: type, **named: Any) -> dict[str, Any]:
    """The named options that the user gave, and the fields of `kind` that --set gives."""
    options = {name: value for name, value in named.items() if value is not None}
    for name, value in parse_settings(settings).items():
        name = known(name, (field.name for field in fields(kind)), "option")
        if options.setdefault(name, value) != value:
            raise InputError(f"{name} is given twice, as {options[name]} and as {value}")
    return options


def save_and_show(
    made: "Imported",
    output: Path,
    as_json: bool,
    stream_file: Path | None,
    seed: int,
    stream: "Stream | None" = None,
) -> None:
    """With a `stream_file` and no `stream`, the stream is synthetic."""
    from ...instances.files import save
    from ...instances.storage import atomic_path

    if stream_file is None:
        save(made.instance, output)
    else:
        from ...instances.streams.files import save_stream
        from ...instances.streams.generator import stream_for

        stream = stream or stream_for(made.instance, seed)
        with atomic_path(stream_file) as draft:  # so that a failure leaves the old pair, not half of each
            save_stream(stream, draft)
            save(made.instance, output)
    if as_json:
        written = {"file": str(stream_file), "origin": stream.origin} if stream else None
        print_json({"file": str(output), **made.to_json(), "stream": written})
        return
    print(f"{output}: {made}")
    if stream:
        print(f"{stream_file}: {stream} ({stream.origin})")
