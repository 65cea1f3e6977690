"""The `edgeopt` command: it gathers the commands, and ends each without a traceback."""

import os
import sys
from typing import TYPE_CHECKING

from ..instances.errors import InputError
from .interrupts import exit_on_ctrl_c

if TYPE_CHECKING:
    from typer import Typer


def build_app() -> "Typer":
    # Imported here, so that `main` also catches a Ctrl-C during these imports.
    from typer import Typer

    from .adapt import adapt
    from .compare import compare
    from .export import export
    from .falsify import falsify
    from .generate import generate
    from .import_csv import import_csv
    from .import_london import import_london
    from .import_orlib import import_orlib
    from .learn import learn
    from .reproduce import reproduce
    from .run import run
    from .simulate import simulate
    from .solve import solve
    from .sweep import sweep
    from .verify import verify
    from .version import offer_version

    app = Typer(
        help="How far an online edge-placement algorithm is from the best possible, with proof.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        callback=offer_version,
        context_settings={"help_option_names": ["--help", "-h"]},
    )
    for panel, commands in {
        "Placement": (run, simulate, solve, compare, export),
        "Claims": (verify, falsify),
        "Learning": (learn, adapt),
        "Experiments": (sweep, reproduce),
        "Instances": (generate,),
    }.items():
        for command in commands:
            app.command(rich_help_panel=panel)(command)

    importers = Typer(help="Turn real data into an instance.", no_args_is_help=True)
    importers.command("london")(import_london)
    importers.command("csv")(import_csv)
    importers.command("orlib")(import_orlib)
    app.add_typer(importers, name="import", rich_help_panel="Instances")
    return app


@exit_on_ctrl_c()
def main(arguments: list[str] | None = None) -> None:
    try:
        try:
            build_app()(arguments, prog_name="edgeopt")
        except InputError as error:
            print(f"error: {error}", file=sys.stderr)
            sys.exit(2)
        finally:
            sys.stdout.flush()  # a closed pipe shows here, and not while Python shuts down
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes once more
        sys.exit(1)
