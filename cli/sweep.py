"""`edgeopt sweep`: a grid of runs from one file, on this machine or on a cluster."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .options.common import AsJson
from .output import note, print_json, print_table, prints_as_notes, status

if TYPE_CHECKING:
    from ..analysis.sweep.result import Sweep

_ROWS_SHOWN = 20


def sweep(
    path: Annotated[
        Path, typer.Argument(metavar="FILE.toml", help="The instances, seeds, policies and learners.")
    ],
    out: Annotated[
        Path, typer.Option(help="The folder for the runs, tables and report. A rerun resumes it.")
    ],
    workers: Annotated[
        int | None, typer.Option(help="Processes on this machine: by default one a core.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")
    ] = None,
    force: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Redo a policy, a learner, an instance, optimum or all. Repeat for more."
        ),
    ] = None,
    report: Annotated[bool, typer.Option(help="Write report.html, with its figures and tables.")] = True,
    as_json: AsJson = False,
) -> None:
    """Run a grid of instances, seeds, policies and learners. Exits with 1 if any run failed."""
    try:
        with status(f"Sweeping {path}") as show, prints_as_notes():
            from ..analysis.sweep.driver import sweep as run

            result = run(
                path,
                out,
                workers=workers,
                scheduler=scheduler,
                force=force or (),
                report=report,
                on_progress=lambda progress: show(str(progress)),
            )
    except KeyboardInterrupt:
        note("Stopped. Finished runs are kept: the same command, without --force, does the rest.")
        raise typer.Exit(130) from None
    if as_json:
        print_json(result.to_json())
    else:
        _print_summary(result)
    note(f"Saved {out / 'results.csv'}" + (f" and {out / 'report.html'}" if report else ""))
    if len(result.failures):
        note(f"Some runs failed: see {out / 'failures.csv'}. The same command retries them.")
        raise typer.Exit(1)


def _print_summary(result: "Sweep") -> None:
    print(result)
    for ranking in result.rankings.values():
        shown = ranking.head(_ROWS_SHOWN)
        fine = [name for name in shown.select_dtypes(float) if name != "cost"]
        shown = shown.assign(**{name: shown[name].map("{:.4f}".format, na_action="ignore") for name in fine})
        title = f"The best {_ROWS_SHOWN} of {len(ranking):,}" if len(ranking) > _ROWS_SHOWN else None
        print_table([name.replace("_", " ") for name in shown], shown.itertuples(index=False), title)
    for word, runs in (("Skipped", result.skipped), ("Failed", result.failures)):
        for name, group in list(runs.groupby("name", sort=False))[:_ROWS_SHOWN]:
            first, more = group.iloc[0], f" and {len(group) - 1:,} more" if len(group) > 1 else ""
            print(f"{word}: {name} on {first['instance']}, seed {first['seed']}{more}: {first['cause']}")
