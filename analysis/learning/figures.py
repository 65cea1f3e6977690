"""Figures and files of a comparison of learners. Bands are 95% intervals over the orders."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ...instances.arrays import Floats
from ..style import look, new_figure, plain_label, save_figure
from ..tables import save_csv
from .comparison import LearnerComparison, ShareStudy

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_mistakes(comparison: LearnerComparison, axes: "Axes") -> None:
    """The mistake rate so far, as the stream goes by."""
    curves = {name: comparison.curve(name) for name in comparison.mistakes}
    _draw(axes, comparison.checkpoints, curves, markevery=0.1)
    axes.set(xlabel="Samples", ylabel="Mistakes so far", xlim=(0, None))


def plot_shares(study: ShareStudy, axes: "Axes") -> None:
    """The final mistake rate against the share of the features that an offline classifier sees."""
    comparisons = list(study.comparisons.values())
    curves = {name: np.array([each.rate(name) for each in comparisons]) for name in comparisons[0].mistakes}
    _draw(axes, list(study.comparisons), curves)
    axes.set(xlabel="Share of the features that an offline classifier sees", ylabel="Mistakes")


def save_learning(result: LearnerComparison | ShareStudy, folder: str | Path) -> None:
    """Write the tables as CSV, and the figure as PNG and PDF."""
    folder, figure = Path(folder), new_figure()
    if isinstance(result, ShareStudy):
        name = "shares"
        save_csv(result.to_frame(), folder / "shares.csv")
        plot_shares(result, figure.add_subplot())
    else:
        name = "curves"
        save_csv(result.to_frame(), folder / "learners.csv")
        save_csv(result.to_frame(curves=True), folder / "curves.csv")
        plot_mistakes(result, figure.add_subplot())
    for suffix in ("png", "pdf"):
        save_figure(figure, folder / f"{name}.{suffix}")


def _draw(axes: "Axes", positions: ArrayLike, curves: Mapping[str, Floats], **style: Any) -> None:
    from matplotlib.ticker import PercentFormatter

    for name, curve in curves.items():
        mean, low, high = curve.T
        axes.plot(
            positions, mean, label=plain_label(name), markersize=4, linewidth=1.2, **look(name), **style
        )
        axes.fill_between(positions, low, high, color=look(name)["color"], alpha=0.15, linewidth=0)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
