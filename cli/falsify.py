"""`edgeopt falsify`: search for an instance that breaks a claimed ratio."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..instances.settings import parse_settings
from .options.claims import CLAIM_HELP, Additive, Seeds
from .options.common import POLICY_HELP, AsJson, Seed, Settings
from .output import note, print_json, prints_as_notes, status

if TYPE_CHECKING:
    from ..analysis.theory.falsify import Falsification


def falsify(
    claim: Annotated[str, typer.Option(help=CLAIM_HELP)],
    policy: Annotated[str, typer.Option(help=POLICY_HELP)] = "paper",
    additive: Additive = 0,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Save the instance here.")] = None,
    setting: Annotated[str | None, typer.Option(help="The theorem's, or else homogeneous.")] = None,
    edges: Annotated[int, typer.Option(help="The most edges to try.")] = 3,
    classifiers: Annotated[int, typer.Option(help="The most placed classifiers to try.")] = 3,
    slots: Annotated[int, typer.Option(help="The most slots to try.")] = 4,
    largest: Annotated[int, typer.Option(help="The largest cost to try.")] = 10_000,
    time_limit: Annotated[float | None, typer.Option(help="Seconds: 30, or none with --trials.")] = None,
    trials: Annotated[
        int | None, typer.Option(help="Instances to search: a limit that does not depend on the load.")
    ] = None,
    seeds: Seeds = 100,
    seed: Seed = 0,
    settings: Settings = None,
    as_json: AsJson = False,
) -> None:
    """Search small instances for a policy's worst ratio, and shrink a counterexample to the claim."""
    from ..analysis.theory.falsify import falsify as search
    from ..instances.storage import check_outputs

    check_outputs([output])
    with status("Searching (the first run also compiles kernels)") as show, prints_as_notes():
        found = search(
            policy,
            claim,
            additive=additive,
            setting=setting,
            edges=edges,
            classifiers=classifiers,
            slots=slots,
            largest=largest,
            seeds=seeds,
            seed=seed,
            time_limit=time_limit,
            trials=trials,
            settings=parse_settings(settings),
            on_progress=show,
        )
    if as_json:
        print_json(found.to_json())
    else:
        _print_find(found)
    if output is None:
        note("Give -o FILE.json to save the instance.")
        return
    found.save(output)
    replay = ["edgeopt", "run", str(output), "--policy", policy]
    replay += [f"--set={name}={value}" for name, value in found.guarantee.policy.parameters.items()]
    check = [
        "edgeopt",
        "verify",
        *replay[2:5],
        "--claim",
        claim,
        *(f"--set={pair}" for pair in settings or []),
    ]
    check += [f"--additive={additive}"] * bool(additive)
    note(f"Saved. To replay it, and to check the claim:\n  {shlex.join(replay)}\n  {shlex.join(check)}")


def _print_find(found: "Falsification") -> None:
    import numpy as np

    print(found)
    for name, values in found.to_json()["instance"].items():
        if isinstance(values, list):
            print(f"  {name:<19}{np.array(values, dtype=int).tolist()}")
