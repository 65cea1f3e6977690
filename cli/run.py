"""`edgeopt run`: policies side by side, each with its certified ratio."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..instances.errors import blaming
from ..instances.settings import parse_settings
from .options import AsJson, Seed, Settings, Weights, apply_weights
from .output import note, print_json, print_table, status
from .progress import solve_progress

if TYPE_CHECKING:
    from ..analysis.run import Ranking


def run(
    path: Annotated[
        Path | None, typer.Argument(metavar="[INSTANCE]", help="By default a synthetic city and stream.")
    ] = None,
    stream_path: Annotated[
        Path | None, typer.Option("--stream", help="A stream file: adds the mistakes and the total ratio.")
    ] = None,
    policies: Annotated[
        list[str] | None,
        typer.Option("--policy", help="NAME or FILE.py:CLASS, then optionally :a=1,b=2. Repeat for more."),
    ] = None,
    time_limit: Annotated[float | None, typer.Option(help="Seconds for the solver; 10 by default.")] = None,
    work_limit: Annotated[
        float | None, typer.Option(help="A limit for the solver that ignores load.")
    ] = None,
    gap: Annotated[float, typer.Option(help="Stop the solver at this relative gap.")] = 1e-6,
    out: Annotated[Path | None, typer.Option(help="A folder for the report, its tables and figures.")] = None,
    settings: Settings = None,
    weights: Weights = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Run policies on an instance, and certify how far each is from the optimum."""
    with status("Loading"):
        from ..analysis.run import example
        from ..analysis.run import run as rank
        from ..instances.files import load
        from ..instances.stream_files import load_stream

        stream = None if stream_path is None else load_stream(stream_path)
        instance, stream = example(seed, stream) if path is None else (load(path), stream)
    if stream is not None:
        with blaming(stream_path):
            stream.check_matches(instance)
    if out is not None:
        with blaming(out):  # fail now, not after the work
            out.mkdir(parents=True, exist_ok=True)
    with redirect_stdout(sys.stderr):  # a user's policy may print
        ranking = rank(
            apply_weights(instance, weights),
            policies or None,
            stream=stream,
            time_limit=time_limit,
            work_limit=work_limit,
            gap=gap,
            seed=seed,
            settings=parse_settings(settings),
            stage=status,
            solving=solve_progress,
        )
    if as_json:
        print_json(ranking.to_json())
    else:
        _print_ranking(ranking)
    if out is not None:
        with status("Writing the report"):
            ranking.save(out)
        note(f"The report is {out / 'report.html'}")


def _print_ranking(ranking: "Ranking") -> None:
    instance, learning = ranking.instance, ranking.learning
    print(f"{instance} ({instance.origin})" if instance.origin else instance)
    print(ranking.optimum)
    headers = ["policy", "ratio"]
    rows = [[name + run.caveat, f"{ranking.ratio(name)}"] for name, run in ranking.runs.items()]
    if learning is not None:
        print(
            f"mistakes of Algorithm {4 if instance.setting == 'homogeneous' else 8}, under any policy: "
            f"{learning.mistakes:,}; with weights chosen in hindsight: {ranking.optimal_mistakes:,}"
        )
        headers += ["mistakes", "total ratio"]
        for row, name in zip(rows, ranking.runs, strict=True):
            row += [f"{learning.mistakes:,}", f"{ranking.total_ratio(name)}"]
    # Two tables, because one would not fit 80 columns.
    print_table(
        ["policy", "cost", "operating", "delay", "start-up"],
        (
            [name + run.caveat, run.cost, *run.bill.by_component.values()]
            for name, run in ranking.runs.items()
        ),
    )
    print_table(headers, rows)
    if ranking.optimum.lower <= 0:
        print("A ratio needs a positive lower bound, so the table gives the difference.")
    for reason in ranking.skipped.values():
        print(f"Skipped {reason}")
