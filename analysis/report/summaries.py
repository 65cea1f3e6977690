"""From one row a run to means and paired savings, with 95% intervals, and their plots."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..intervals import Estimate, mean_interval
from ..style import look, plain_label
from .parts import Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SPREAD = ("95% low", "95% high")  # the columns of an interval over seeds, never the solver's


def means(runs: pd.DataFrame, value: str, by: Sequence[str]) -> pd.DataFrame:
    """For each group: the mean of `value`, its interval and the count. Missing values are left out."""
    groups = runs.dropna(subset=value).groupby(list(by), sort=False, dropna=False)[value]
    rows = [(*key, *mean_interval(group), len(group)) for key, group in groups]
    return pd.DataFrame(rows, columns=[*by, value, *SPREAD, "n"])


def mean_ratios(runs: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """The means of `ratio_low` and `ratio_high`, and a 95% interval from below the one to above the other."""
    runs = runs.dropna(subset=["ratio_low", "ratio_high"])
    low, high = (means(runs, end, by) for end in ("ratio_low", "ratio_high"))
    return high.assign(**low[["ratio_low", SPREAD[0]]])[[*by, "ratio_low", "ratio_high", *SPREAD, "n"]]


def paired_savings(
    runs: pd.DataFrame,
    method: str,
    *,
    pair: Sequence[str] = ("instance",),
    by: str = "policy",
    value: str = "cost",
    draw: str | None = None,
) -> pd.DataFrame:
    """What `method` saves over each other one: the mean over instances of (theirs - its) / |theirs|.

    The columns `pair` name an instance. Repeats on one instance are averaged first, since they are not
    independent. An instance counts only where both methods ran and the baseline's value is not 0.
    Instances that share a value of the column `draw` are not independent either, and count as one pair.
    """
    wide = runs.groupby([*pair, *filter(None, [draw]), by], dropna=False)[value].mean().unstack(by)
    rows = []
    for baseline in runs[by].unique():
        if baseline != method and method in wide:
            theirs = wide[baseline]
            saved = ((theirs - wide[method]) / theirs.abs().where(theirs != 0)).dropna()
            saved = saved.groupby(draw).mean() if draw else saved
            estimate = mean_interval(saved) if len(saved) else Estimate(np.nan, np.nan, np.nan)
            rows.append((baseline, *estimate, int((saved > 0).sum()), len(saved)))
    return pd.DataFrame(rows, columns=["baseline", "saving", *SPREAD, "wins", "pairs"])


def savings_table(runs: pd.DataFrame, method: str, name: str = "savings", **columns: Any) -> Table:
    """`paired_savings` as a part of a report."""
    return Table(
        name,
        f"What {method} saves over each baseline",
        paired_savings(runs, method, **columns),
        "Paired by instance, as a share of the baseline's figure; a negative saving is a loss. "
        "The 95% interval (Student's t) is the spread over instances, and needs at least two.",
        dict.fromkeys(["saving", *SPREAD], ".1%"),
    )


def plot_means(
    runs: pd.DataFrame, axes: "Axes", *, x: str, y: str, by: str = "policy", **settings: Any
) -> None:
    """A line for each method, in a band for its 95% interval. `settings` go to `Axes.set`."""
    for method, line in means(runs, y, [by, x]).groupby(by, sort=False):
        line, style = line.sort_values(x), look(str(method))
        every = max(1, len(line) // 8)
        axes.plot(line[x], line[y], label=plain_label(str(method)), lw=1.2, ms=4, markevery=every, **style)
        axes.fill_between(line[x], *(line[end] for end in SPREAD), color=style["color"], alpha=0.15, lw=0)
    axes.set(**{"xlabel": plain_label(x), "ylabel": plain_label(y)} | settings)
    axes.grid(alpha=0.3)
    if axes.lines:
        axes.legend()


def plot_ratios(runs: pd.DataFrame, axes: "Axes", *, by: str = "policy") -> None:
    """From the columns `ratio_low` and `ratio_high`, with the two kinds of interval kept apart.

    A thick bar runs between their means: what the solver left open. A thin line under it is the 95% interval
    over the rows, from below the mean of `ratio_low` to above that of `ratio_high`.
    """
    ratios = mean_ratios(runs, [by]).set_index(by).sort_values("ratio_high")
    methods = ratios.index
    for row, method in enumerate(methods):
        ends, style = ratios.loc[method, ["ratio_low", "ratio_high"]].tolist(), look(str(method))
        axes.plot(ends, [row, row], lw=5, alpha=0.5, solid_capstyle="butt", color=style["color"])
        axes.plot(ends[1], row, ms=5, **style)
        axes.plot(
            ratios.loc[method, list(SPREAD)].tolist(), [row + 0.28] * 2, "|-", color="0.25", lw=0.8, ms=4
        )
    axes.plot([], [], lw=5, color="0.7", label="solver's interval")
    if (ratios["n"] > 1).any():
        axes.plot([], [], "|-", color="0.25", lw=0.8, ms=4, label="95% over instances")
    axes.axvline(1, color="black", lw=0.8, linestyle=":")
    axes.set_yticks(range(len(methods)), [plain_label(str(method)) for method in methods])
    axes.set(xlabel="Cost / optimum", ylim=(max(len(methods), 1) - 0.4, -0.6))
    axes.grid(axis="x", alpha=0.3)
    axes.legend()
