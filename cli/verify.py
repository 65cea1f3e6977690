"""`edgeopt verify`: which bounds hold, on an instance or in general."""

from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING, Annotated

import typer

from ..instances.errors import InputError
from ..instances.settings import parse_settings
from .options.claims import CLAIM_HELP, Additive, Seeds
from .options.common import POLICY_HELP, AsJson, Settings, TimeLimit, Weights, apply_weights, load_stream_for
from .output import note, print_json, print_table, prints_as_notes, status
from .progress import solve_progress

if TYPE_CHECKING:
    from ..analysis.theory.survey import Survey
    from ..analysis.theory.verdicts import Findings, Inequality


def verify(
    path: Annotated[
        Path | None,
        typer.Argument(metavar="[INSTANCE]", help="By default the counterexamples and generated instances."),
    ] = None,
    stream_path: Annotated[
        Path | None, typer.Option("--stream", help="A stream file, for the claims about mistakes.")
    ] = None,
    claim: Annotated[str | None, typer.Option(help=f"Check only this. {CLAIM_HELP}")] = None,
    policy: Annotated[str | None, typer.Option(help=f"Whose claim it is: {POLICY_HELP}")] = None,
    additive: Additive = 0,
    seeds: Seeds = 30,
    time_limit: TimeLimit = 10,
    settings: Settings = None,
    weights: Weights = None,
    as_json: AsJson = False,
) -> None:
    """Check the lemmas and theorems, as published and as corrected. Exit 1 if a corrected one fails."""
    from ..analysis.theory.checks import Verification
    from ..analysis.theory.survey import Survey
    from ..analysis.theory.verify import verify as check
    from ..instances.files import load

    if path is None and weights:
        raise InputError("--weight needs an instance")
    instance = None if path is None else apply_weights(load(path), weights)
    stream = None if stream_path is None else load_stream_for(instance, stream_path)
    with prints_as_notes():
        found = check(
            instance,
            stream,
            policy=policy,
            claim=claim,
            additive=additive,
            seeds=seeds,
            time_limit=time_limit,
            settings=parse_settings(settings),
            stage=status,
            solving=solve_progress,
        )
    if as_json:
        print_json(found.to_json())
    elif isinstance(found, Survey):
        _print_survey(found)
    else:
        print(instance or stream)
        if isinstance(found, Verification):
            print(fill(f"optimum {found.optimum}; {found.bounds}", 110))
        _print_claims(found)
    for bug in found.bugs:
        note(f"This is a bug in edgeopt: {bug}")
    if found.bugs:
        raise typer.Exit(1)


def _print_claims(found: "Findings") -> None:
    from ..analysis.theory.verdicts import TOLERANCE

    rows = [
        [claim.name, claim.form, claim.verdict, *_figures(shown), shown.slack, _slot(shown)]
        for claim in found.claims
        if (shown := claim.shown)
    ]
    if rows:
        print_table(
            ["claim", "form", "verdict", "measured", "bound", "slack", "worst slot"], rows, text_columns=3
        )
    skipped: dict[str, dict[str, None]] = {}
    for claim in found.claims:
        if claim.shown:
            details = "; ".join([claim.shown.statement, *claim.notes])
            print(fill(f"{claim.name}, {claim.form}: {details}", 110, subsequent_indent="    "))
        else:
            skipped.setdefault(claim.note, {})[claim.name] = None
    for reason, names in skipped.items():
        print(fill(f"{', '.join(names)}: not-applicable: {reason}", 110, subsequent_indent="    "))
    print(f"Values within a relative {TOLERANCE:g} count as equal.")
    if any(claim.verdict == "undecided" for claim in found.claims):
        print("An undecided claim may yield to a longer --time-limit, or for a mean to more --seeds.")


def _print_survey(found: "Survey") -> None:
    cases = [
        [case.name, case.refutes, case.inequality.verdict, *_figures(case.inequality)] for case in found.cases
    ]
    print_table(["case", "aimed at", "verdict", "measured", "bound"], cases, "Counterexamples, recomputed", 3)
    rows = []
    for claim in found.claims:
        counts = found.generated[claim.row]
        failures = f"{counts['violated']} of {counts.total() - counts['not-applicable']}"
        rows.append(
            [
                claim.name,
                claim.form,
                claim.verdict,
                claim.notes[0].removeprefix("on ") * (claim.verdict != "holds"),
                failures,
            ]
        )
    headers = ["claim", "form", "verdict", "where", "generated instances that break it"]
    print_table(headers, rows, "The claims as we read them, on those cases and on generated instances", 4)


def _figures(inequality: "Inequality") -> list[str]:
    return [inequality.measurement, str(inequality.bound)]


def _slot(inequality: "Inequality") -> str:
    return "" if inequality.slot is None else str(inequality.slot)
