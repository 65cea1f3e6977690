"""The figures and the files of a solver comparison."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ...solvers.optimum import OPTIMAL_GAP
from ..style import look, new_figure, plain_label, save_figure
from ..tables import save_csv
from .comparison import SolverComparison
from .trial import Method

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LINES = {"tight": "-", "compact": "--", "literal": ":"}
MAX_PANELS = 12  # in the figure of gaps; history.csv has every instance


def plot_profile(comparison: SolverComparison, axes: "Axes") -> None:
    """Dolan and Moré's performance profile: the share of instances solved within a factor of the fastest."""
    factors: dict[Method, list[float]] = {method: [] for method in comparison.methods}
    for name in comparison.instances:
        solved = [trial for trial in comparison.on(name) if trial.outcome == "solved"]
        for trial in solved:
            factors[trial.method].append(trial.seconds / min(other.seconds for other in solved))
    end = 2 * max((factor for row in factors.values() for factor in row), default=1)
    for method, row in factors.items():
        shares = 100 * np.arange(len(row) + 1) / len(comparison.instances)
        axes.step([1, *sorted(row), end], [*shares, shares[-1]], markevery=[-1], **_style(method))
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set(xlabel="time, as a multiple of the fastest", ylabel="instances solved (%)", ylim=(-3, 103))


def plot_gaps(comparison: SolverComparison, instance: str, axes: "Axes") -> None:
    """Each method's gap against time. The top of the axis stands for 1,000% or more, or no gap at all."""
    floor, ceiling = 100 * max(comparison.limits.gap, OPTIMAL_GAP), 1000
    for trial in comparison.on(instance):
        times = [0, *(row.seconds for row in trial.history), trial.seconds]
        gaps = 100 * np.array([math.inf, *(row.gap for row in trial.history), trial.gap])
        axes.step(times, gaps.clip(floor, ceiling), markevery=[-1], **_style(trial.method))
    axes.set(title=plain_label(instance), xlabel="seconds", ylabel="gap (%)", yscale="log")
    axes.set_ylim(floor / 2, ceiling * 2)
    axes.yaxis.set_major_formatter(lambda gap, _: "none" if gap == ceiling else f"{gap:g}")
    axes.set_yticks([tick for tick in 10.0 ** np.arange(-4, 4) if tick >= floor / 2])
    axes.minorticks_off()


def profile_figure(comparison: SolverComparison) -> "Figure":
    figure = new_figure()
    plot_profile(comparison, figure.subplots())
    return _with_legend(figure)


def gaps_figure(comparison: SolverComparison) -> "Figure":
    """One panel for each of the first instances."""
    names = comparison.instances[:MAX_PANELS]
    columns = math.ceil(math.sqrt(len(names)))
    rows = math.ceil(len(names) / columns)
    figure = new_figure(2 + 3.6 * columns, 2.8 * rows)
    for place, name in enumerate(names, 1):
        plot_gaps(comparison, name, figure.add_subplot(rows, columns, place))
    return _with_legend(figure)


def save_comparison(comparison: SolverComparison, folder: str | Path) -> None:
    """Write runs.csv, ranking.csv, history.csv, profile.png and gaps.png."""
    import pandas as pd

    folder = Path(folder)
    save_csv(comparison.to_frame(), folder / "runs.csv")
    save_csv(pd.DataFrame(comparison.ranking), folder / "ranking.csv")
    save_csv(comparison.history_frame(), folder / "history.csv")
    save_figure(profile_figure(comparison), folder / "profile.png")
    save_figure(gaps_figure(comparison), folder / "gaps.png")


def _style(method: Method) -> dict[str, Any]:
    style = {"where": "post", "label": str(method), "linestyle": _LINES[method.formulation]}
    return style | {"fillstyle": "full" if method.formulation == "tight" else "none"} | look(method.solver)


def _with_legend(figure: "Figure") -> "Figure":
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right upper", frameon=False)
    return figure
