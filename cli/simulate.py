"""`edgeopt simulate`: one policy on one instance, or the checks of a policy."""

from pathlib import Path
from typing import Annotated

import typer

from ..instances.errors import InputError
from ..instances.settings import parse_settings
from .options.common import POLICY_HELP, AsJson, Seed, Settings, Weights, apply_weights
from .output import print_json, prints_as_notes, status


def simulate(
    path: Annotated[Path | None, typer.Argument(metavar="[INSTANCE]", help="An instance file.")] = None,
    policy: Annotated[str, typer.Option(help=POLICY_HELP)] = "paper",
    check: Annotated[
        bool, typer.Option("--check", help="Instead of an instance: test the policy on awkward ones.")
    ] = False,
    settings: Settings = None,
    weights: Weights = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Run one policy over an instance, and price its schedule."""
    from ..instances.files import load
    from ..online.placement.check import check_policy
    from ..online.placement.simulate import simulate as run_policy
    from ..online.plugins import Configured

    if check == (path is not None):
        raise InputError("give either an instance file or --check")
    spec = Configured(policy, parse_settings(settings))
    with status(f"Running {policy} (the first run may compile kernels)"), prints_as_notes():
        result = (
            check_policy(spec)
            if path is None
            else run_policy(apply_weights(load(path), weights), spec, seed=seed)
        )
    if as_json:
        print_json(result.to_json())
    else:
        print(result)
    if not result:
        raise typer.Exit(1)
