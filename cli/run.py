"""`edgeopt run`: policies side by side, each with its certified ratio."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..instances.settings import parse_settings
from .options.common import (
    POLICY_HELP,
    AsJson,
    Gap,
    ReportFolder,
    Seed,
    Settings,
    Weights,
    WorkLimit,
    apply_weights,
    load_stream_for,
)
from .output import note, print_json, print_table, prints_as_notes, status
from .progress import solve_progress

if TYPE_CHECKING:
    from ..analysis.run.ranking import Ranking


def run(
    path: Annotated[
        Path | None, typer.Argument(metavar="[INSTANCE]", help="By default a synthetic city and stream.")
    ] = None,
    stream_path: Annotated[
        Path | None, typer.Option("--stream", help="A stream file: adds the mistakes and the total ratio.")
    ] = None,
    policies: Annotated[
        list[str] | None,
        typer.Option("--policy", help=f"{POLICY_HELP} Repeat for more."),
    ] = None,
    time_limit: Annotated[float | None, typer.Option(help="Seconds for the solver; 10 by default.")] = None,
    work_limit: WorkLimit = None,
    gap: Gap = 1e-6,
    out: ReportFolder = None,
    settings: Settings = None,
    weights: Weights = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Run policies on an instance, and certify how far each is from the optimum."""
    with status("Loading"):
        from ..analysis.run.ranking import example
        from ..analysis.run.ranking import run as rank
        from ..instances.files import load
        from ..instances.storage import prepare_folder

        instance = None if path is None else load(path)
        stream = None if stream_path is None else load_stream_for(instance, stream_path)
        if instance is None:
            instance, stream = example(seed, stream)
    prepare_folder(out)
    with prints_as_notes():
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
