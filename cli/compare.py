"""`edgeopt compare`: solvers and formulations side by side."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .options.common import AsJson, Gap, ReportFolder, Threads, TimeLimit
from .output import note, print_json, print_table, status

if TYPE_CHECKING:
    from ..analysis.compare.comparison import SolverComparison
    from ..analysis.compare.trial import Trial


def compare(
    paths: Annotated[list[Path], typer.Argument(metavar="INSTANCE...", help="Instance files.")],
    solvers: Annotated[
        list[str] | None,
        typer.Option("--solver", help="Repeat for more. All of auto, highs, cpsat and scip."),
    ] = None,
    formulations: Annotated[
        list[str] | None,
        typer.Option("--formulation", help="tight (the default), compact or literal. Repeat."),
    ] = None,
    time_limit: TimeLimit = 10.0,
    gap: Gap = 1e-6,
    threads: Threads = 2,
    out: ReportFolder = None,
    as_json: AsJson = False,
) -> None:
    """Rank solvers and formulations under the same limits. Exits with 1 if their intervals disagree."""
    from ..analysis.compare import comparison as comparing
    from ..analysis.compare.figures import save_comparison
    from ..analysis.report import write_report
    from ..analysis.report.of_compare import compare_report
    from ..instances.storage import prepare_folder
    from ..solvers.solve import SOLVERS

    prepare_folder(out)
    failure = None
    with status("Comparing, one process at a time") as show:
        try:
            comparison = comparing.compare(
                paths,
                solvers or SOLVERS,
                formulations or ["tight"],
                time_limit=time_limit,
                gap=gap,
                threads=threads,
                on_start=show,
            )
        except comparing.DisagreementError as error:
            comparison, failure = error.comparison, error
    if as_json:
        print_json(comparison.to_json())
    else:
        _print_tables(comparison)
    if out:
        save_comparison(comparison, out)
        note(f"The report is {write_report(compare_report(comparison), out)}")
    if failure:
        note(str(failure))
        raise typer.Exit(1)


def _row(run: "Trial") -> tuple:
    interval = (value if math.isfinite(value) else "-" for value in (run.lower, run.upper, 100 * run.gap))
    usage = ((run.build_seconds, 2), (run.seconds, 2), (run.peak_memory_mb, 0))
    used = ("-" if math.isnan(value) else f"{value:,.{decimals}f}" for value, decimals in usage)
    return (run.instance, run.method, run.outcome, *interval, *used)


def _print_tables(comparison: "SolverComparison") -> None:
    print_table(
        ["instance", "method", "outcome", "lower", "upper", "gap %", "build s", "total s", "peak MB"],
        map(_row, comparison.trials),
        title="Runs, cut short by Ctrl-C" if comparison.interrupted else "Runs",
        text_columns=3,
    )
    print_table(
        ["method", f"solved of {len(comparison.instances)}", "shifted geometric mean s", "mean gap %"],
        [(rank.method, rank.solved, rank.mean_seconds, 100 * rank.mean_gap) for rank in comparison.ranking],
        title="Ranking",
    )
    for run in comparison.trials:
        if run.message:
            note(f"{run.instance}, {run.method}: {run.outcome}: {run.message}")
