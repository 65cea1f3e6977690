"""Figures of a `Ranking`: where each policy's cost goes, and when it falls behind."""

from typing import TYPE_CHECKING

import numpy as np

from ...instances.judge import judge
from ..style import SHADES, look, new_figure, plain_label

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from .ranking import Ranking


def plot_costs(ranking: "Ranking", axes: "Axes") -> None:
    """A bar a policy, split by component, with the optimum's interval and each certified ratio."""
    runs, optimum = ranking.runs.values(), ranking.optimum
    rows = np.arange(len(runs))
    right, left = np.zeros(len(runs)), np.zeros(len(runs))  # negative costs stack leftwards
    for component, shade in SHADES.items():
        cost = np.array([run.bill.by_component[component] for run in runs])
        axes.barh(rows, cost, left=np.where(cost < 0, left, right), color=shade, label=component)
        right, left = right + np.maximum(cost, 0), left + np.minimum(cost, 0)
    if np.isfinite(optimum.lower):
        axes.axvspan(optimum.lower, optimum.upper, color="#D55E00", linewidth=1.2, label="optimum")
    for row, name in zip(rows, ranking.runs, strict=True):
        if high := ranking.ratio(name).high:
            text = f"\N{LESS-THAN OR EQUAL TO} {np.ceil(high * 1000 - 1e-9) / 1000:.3f}"
            axes.annotate(
                text, (right[row], row), (3, 0), textcoords="offset points", va="center", size="small"
            )
    axes.set_yticks(rows, [plain_label(run.name + run.caveat) for run in runs])
    axes.set(xlabel="Cost, and its ratio to the optimum", xlim=(1.05 * left.min(), 1.2 * right.max() or 1))
    axes.invert_yaxis()
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=4, frameon=False, fontsize="small")


def plot_excess(ranking: "Ranking", axes: "Axes") -> None:
    """Each policy's cost so far, less that of the best schedule found."""
    assert ranking.optimum.schedule is not None
    best = judge(ranking.instance, ranking.optimum.schedule).by_slot
    for run in ranking.runs.values():
        axes.plot(
            np.cumsum(run.bill.by_slot - best),
            label=plain_label(run.name),
            linestyle="-" if run.online else "--",
            markevery=max(1, len(best) // 8),
            markersize=4,
            **look(run.name),
        )
    axes.set_yscale("symlog", linthresh=np.abs(best).mean() or 1)
    axes.yaxis.set_major_formatter("{x:,.6g}")
    axes.yaxis.set_minor_formatter("")
    axes.set(xlabel="Slot", ylabel="Cost so far, above the best schedule's")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize="small")


def run_figure(ranking: "Ranking") -> "Figure":
    figure = new_figure(12, max(3.6, 1 + 0.33 * len(ranking.runs)))
    left, right = figure.subplots(1, 2)
    plot_costs(ranking, left)
    plot_excess(ranking, right)
    return figure
