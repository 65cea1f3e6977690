"""The report of `compare`: solvers and formulations under the same limits."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import pandas as pd

from ..compare.comparison import SHIFT, SolverComparison
from ..compare.figures import MAX_PANELS, plot_gaps, plot_profile
from .parts import Chart, Plot, Report, Section, Table
from .summaries import savings_table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COLUMNS = ["outcome", "lower", "upper", "gap", "build_seconds", "seconds", "peak_memory_mb"]
_FORMATS = {"gap": ".3%", "build_seconds": ".2f", "seconds": ".2f", "peak_memory_mb": ",.0f"}


def compare_report(comparison: SolverComparison) -> Report:
    limits, names, trials = comparison.limits, comparison.instances, comparison.trials
    runs = comparison.to_frame().assign(method=[str(trial.method) for trial in trials])
    ranking = Table(
        "ranking",
        "Ranking",
        pd.DataFrame(comparison.ranking),
        f"By instances solved, then time, then gap. Seconds are a geometric mean shifted by {SHIFT:g} s, "
        "in which an unsolved run counts as the time limit. Each gap is capped at 100%.",
        {"mean_seconds": ".2f", "mean_gap": ".3%"},
    )
    charts = [
        Chart("profile", "Performance profile", [_with_legend(plot_profile, comparison)], height=2.6),
        Chart(
            "gaps",
            "The gap over time",
            [_with_legend(plot_gaps, comparison, name) for name in names[:MAX_PANELS]],
            f"The first {MAX_PANELS} instances." if len(names) > MAX_PANELS else "",
        ),
    ]
    tables = [Table("runs", "Every run", runs[["instance", "method", *_COLUMNS]], formats=_FORMATS)]
    if len(comparison.methods) > 1:
        charged = runs.assign(seconds=runs["seconds"].where(runs["outcome"] == "solved", limits.time_limit))
        tables.append(savings_table(charged, comparison.ranking[0].method, by="method", value="seconds"))
    method = [
        f"Each run had a fresh process, {limits.threads} threads and {limits.time_limit:g} s, building the "
        f"model included. It counts as solved at a gap of {limits.gap:g}. Runs went one at a time. Lower and "
        "upper are the solver's interval for the optimum, and upper is the judge's price of its schedule. "
        "In the savings of time, an unsolved run counts as the time limit.",
        *(f"{run.instance}, {run.method}: {run.outcome}: {run.message}" for run in trials if run.message),
    ]
    sections = [Section("Figures", charts), Section("Runs", tables)]
    return Report("Solvers side by side", [*_answer(comparison), ranking], sections, method)


def _answer(comparison: SolverComparison) -> list[str]:
    if comparison.conflicts:
        return [
            "The solvers disagree, so one of them is wrong. Do not trust the ranking.",
            *comparison.conflicts,
        ]
    first = comparison.ranking[0]
    lead = " ranks first. It" if len(comparison.methods) > 1 else ""
    headline = (
        f"{first.method}{lead} solved {first.solved} of {len(comparison.instances)} instances within "
        f"{comparison.limits.time_limit:g} s each, and left a mean gap of {first.mean_gap:.3%}."
    )
    cut = ["Ctrl-C cut the comparison short; only instances that every method finished are shown."]
    return [headline, *(cut if comparison.interrupted else [])]


def _with_legend(plot: Callable[..., None], *arguments: object) -> Plot:
    def draw(axes: "Axes") -> None:
        plot(*arguments, axes)
        axes.legend()

    return draw
