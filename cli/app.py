"""The `edgeopt` command: it gathers the commands, and turns bad input into one message."""

import sys
from importlib import import_module
from importlib.util import find_spec

import typer

from ..instances.errors import InputError

app = typer.Typer(
    help="How far an online edge-placement algorithm is from the best possible, with proof.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    callback=lambda: None,
)
importers = typer.Typer(help="Turn real data into an instance or a stream.", no_args_is_help=True)

_COMMANDS = "run solve simulate verify falsify learn adapt compare sweep reproduce generate export"
_IMPORTERS = "london csv orlib"
for group, prefix, names in ((app, "", _COMMANDS), (importers, "import_", _IMPORTERS)):
    for name in names.split():
        if find_spec(f".{prefix}{name}", __package__):
            group.command(name)(getattr(import_module(f".{prefix}{name}", __package__), prefix + name))
app.add_typer(importers, name="import")


def main(arguments: list[str] | None = None) -> None:
    try:
        app(arguments, prog_name="edgeopt")
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
