"""The second paper's figures. Lines are means over replicates, and bands are 95% intervals."""

from collections.abc import Callable, Iterator, Mapping
from textwrap import fill
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from ..intervals import mean_interval
from ..style import COLOURS, look, new_figure, plain_label
from .controllers import CONTROLLERS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LABELS = {
    "accuracy": "Accuracy",
    "beta": r"Offloaded share $\beta$",
    "domain_price": r"Price of a domain $\alpha_1$",
    "domains": "Best number of domains $n_c$",
    "epoch_beta": r"Best $\beta$, chosen each epoch",
    "epoch_reward": r"Reward at each epoch's best $\beta$",
    "offload_price": r"$\alpha_0$",
    "offloading": "Offloading",
    "paper_reward": r"Reward at $\beta$ = 0.02",
    "period": "Period",
    "recall": "Recall",
    "reward": "Best reward",
    "sigma": r"Angular noise $\sigma$ (radians)",
    "speed": "Speed (fifths of the radius an epoch)",
}


def plot_offloading(axes: "Axes", table: pd.DataFrame, value: str = "accuracy") -> None:
    """Figure 2 from the table `offloading`; Figure 3 from one data set's rows of `recall`, as `recall`."""
    _lines(axes, table, "beta", value, "offloading")


def plot_static(
    axes: "Axes",
    table: pd.DataFrame,
    value: str = "reward",
    reading: str = "label-free",
    scored: str = "in-sample",
) -> None:
    """Figures 7, 8 and 9 from the table `static`: the values `reward`, `beta` and `domains`."""
    rows = table[(table["reading"] == reading) & (table["scored"] == scored)]
    _lines(axes, rows, "domain_price", value, "offload_price")
    axes.ticklabel_format(axis="x", scilimits=(0, 0), useMathText=True)


def plot_drift(axes: "Axes", table: pd.DataFrame, value: str = "reward", reading: str = "label-free") -> None:
    """Figures 10 and 11 from the table `drift`: the values `reward` and `beta`."""
    _lines(axes, table[(table["reading"] == reading) & (table["speed"] == 1)], "sigma", value, "period")


def plot_windows(
    axes: "Axes", table: pd.DataFrame, value: str = "recall", reading: str = "label-free"
) -> None:
    """Figures 12-14 from one data set's rows of `windows`: the values `recall`, `beta` and `reward`."""
    _lines(axes, table[table["reading"] == reading], "speed", value, "period")


def plot_controllers(axes: "Axes", table: pd.DataFrame) -> None:
    """Each controller's shortfall from the offline optimum, from the table `controllers`."""
    names = table.groupby("data", sort=False)["metric"].first()
    for offset, controller in zip((-0.2, 0.2), CONTROLLERS[:2], strict=True):
        groups = table[table["controller"] == controller].groupby("data", sort=False)["shortfall"]
        mean, _, high = np.transpose([mean_interval(values) for _, values in groups])
        places, colour = np.arange(len(names)) + offset, look(controller)["color"]
        axes.bar(places, mean, 0.4, yerr=high - mean, color=colour, label=controller)
    axes.set_xticks(
        range(len(names)),
        [
            f"{fill(plain_label(name), 14, break_on_hyphens=False)}\n{metric}"
            for name, metric in names.items()
        ],
    )
    axes.set_ylabel("Shortfall from the offline optimum")
    axes.legend(fontsize="small")


def _lines(axes: "Axes", table: pd.DataFrame, x: str, y: str, by: str) -> None:
    for place, (name, rows) in enumerate(table.dropna(subset=y).groupby(by)):
        estimates = {at: mean_interval(values) for at, values in rows.groupby(x)[y]}
        mean, low, high = np.transpose(list(estimates.values()))
        style = look(name) if by == "offloading" else {"color": COLOURS[place], "marker": "osD^v"[place]}
        axes.plot(list(estimates), mean, label=str(name), markersize=3.5, **style)
        axes.fill_between(list(estimates), low, high, color=style["color"], alpha=0.15, linewidth=0)
    axes.set(xlabel=_LABELS[x], ylabel=r"Best share $\beta$" if y == "beta" else _LABELS[y])
    axes.ticklabel_format(axis="y", useOffset=False)
    axes.legend(
        title=_LABELS[by], fontsize="small", title_fontsize="small", loc="upper left", bbox_to_anchor=(1, 1)
    )


class _Plan(NamedTuple):
    table: str
    plot: Callable[..., None]
    value: str
    title: str


FIGURES = {
    2: _Plan("offloading", plot_offloading, "accuracy", "Accuracy by offloading policy"),
    3: _Plan("recall", plot_offloading, "recall", "Recall by offloading policy"),
    7: _Plan("static", plot_static, "reward", "The best static reward, in-sample"),
    8: _Plan("static", plot_static, "beta", "The best static share (at most 0.05), in-sample"),
    9: _Plan("static", plot_static, "domains", "The best number of domains, in-sample"),
    10: _Plan("drift", plot_drift, "reward", "Reward under drift"),
    11: _Plan("drift", plot_drift, "beta", "The best share under drift"),
    12: _Plan("windows", plot_windows, "recall", "Recall without offloading"),
    13: _Plan("windows", plot_windows, "beta", "The best share for recall"),
    14: _Plan("windows", plot_windows, "reward", "The best reward for recall"),
}


def figures(tables: Mapping[str, pd.DataFrame]) -> Iterator[tuple[str, "Figure"]]:
    """Every figure that the tables allow, by name: a row for each data set, a column for each reading."""
    for number, plan in FIGURES.items():
        if plan.table not in tables:
            continue
        table = tables[plan.table]
        parts = list(table.groupby("data")) if "data" in table else [("circle data", table)]
        readings = [[reading] for reading in table["reading"].unique()] if "reading" in table else [[]]
        figure = new_figure(2.5 + 3.5 * len(readings), 0.4 + 2.8 * len(parts))
        figure.suptitle(f"Figure {number}. {plan.title}")
        for row, (data, rows) in zip(
            figure.subplots(len(parts), len(readings), squeeze=False), parts, strict=True
        ):
            for axes, reading in zip(row, readings, strict=True):
                plan.plot(axes, rows, plan.value, *reading)
                axes.set_title(plain_label(", ".join([data, *reading])), fontsize="medium")
                axes.get_legend().set_visible(axes is row[-1])
        yield f"figure-{number:02}", figure
    figure = new_figure()
    plot_controllers(figure.subplots(), tables["controllers"])
    yield "controllers", figure
