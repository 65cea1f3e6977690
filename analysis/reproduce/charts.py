"""Figures 4 to 15 of the first paper, and the ratios that it lacks."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ...instances.judge import COMPONENTS
from ..report import Chart
from ..report.summaries import plot_means, plot_ratios
from ..style import SHADES, look
from .claims import FIGURE_OF
from .placement import BASELINES

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Tables = Mapping[str, pd.DataFrame]
_HOURS = "Time since 05:00 (hours)"
_TOTAL = "Total cost (cost units)"
_PARTS = {"operating": "operating cost", "delay": "delay", "startup": "start-up cost"}
_SEEDS = "Lines are means over the seeds, and bands are 95% intervals."
_ORDERS = "Lines are means over orders of the stream, and bands are 95% intervals."


def placement_figures(tables: Tables) -> list[Chart]:
    slots = tables["slots"][tables["slots"]["policy"].isin(["paper", *BASELINES, "forecast"])]
    by_hour = partial(plot_means, x="hour", xlabel=_HOURS, ylim=(0, None))
    by_rho = partial(_on_log_axis, x="rho2", y="cost", xlabel=r"$\rho_2$", ylabel=_TOTAL)
    weights = tables["weights"]
    occupation = tables["occupation"].melt(["setting", "seed", "hour"], var_name="kind", value_name="edges")
    occupation["kind"] += "-classifiers"
    return [
        _figure(4, "Cost in each slot", slots, partial(by_hour, y="cost", ylabel="Cost a slot (cost units)")),
        *(_weight_figure(weights[weights["part"] == part], part) for part in COMPONENTS),
        _figure(8, "The classifiers' gate, rho2", tables["rho"].assign(policy="paper"), by_rho),
        _figure(
            9,
            "The parts of the paper's cost",
            weights[weights["policy"] == "paper"],
            _plot_parts,
            "Means over the seeds. Each part is shown before its weight, so that the bars compare.",
        ),
        _figure(
            10,
            "When the paper's policy switches",
            tables["switches"],
            _plot_switches,
            "A mark for each slot with a move, on the first seed.",
        ),
        _figure(11, "Time to decide a slot", tables["times"], _plot_times, "Every slot of every seed."),
        _figure(15, "Edges occupied", occupation, partial(by_hour, y="edges", by="kind", ylabel="Edges")),
    ]


def learning_figures(tables: Tables) -> list[Chart]:
    curves = dict(list(tables["curves"].groupby("setting")))
    by_samples = partial(_plot_rates, x="samples", xlabel="Samples", ylabel="Mistakes so far")
    label = "Share of the features that an offline classifier sees"
    by_share = partial(_plot_rates, x="share", xlabel=label, ylabel="Mistakes")
    figure = partial(_figure, caption=_ORDERS, panel="data")
    return [
        figure(12, "Mistakes, homogeneous", curves["homogeneous"], by_samples),
        figure(13, "Mistakes, heterogeneous", curves["heterogeneous"], by_samples),
        figure(14, "Mistakes against the offline feature space", tables["shares"], by_share),
    ]


def ratio_chart(tables: Tables) -> Chart:
    caption = (
        "The marker is the mean over the seeds of the most that the ratio can be. The thick bar behind it is "
        "what the solver left open, often too little to see. The thin line is a 95% interval over the seeds."
    )
    panels = _panels(tables["ratios"], plot_ratios)
    return Chart("ratios", "Ratios to the optimum", panels, caption, tables["ratios"], height=2.6)


def bound_chart(tables: Tables) -> Chart:
    caption = (
        "One mark a seed. One slot: Theorem 1 or 4, in the day's worst slot. Published: the placement part "
        "of Theorem 3 or 6, to which edgeopt verify has counterexamples. The corrected bound and the "
        "guard's are proved for all instances."
    )
    panels = _panels(tables["bounds"], _plot_bounds)
    return Chart("bounds", "Ratios against their bounds", panels, caption, tables["bounds"], height=2.2)


def _figure(
    number: int,
    title: str,
    table: pd.DataFrame,
    plot: Callable,
    caption: str = _SEEDS,
    panel: str = "setting",
) -> Chart:
    name, heading = f"paper1-figure-{number:02}", f"Figure {number}. {title}"
    return Chart(name, heading, _panels(table, plot, panel), caption, table)


def _panels(table: pd.DataFrame, plot: Callable, column: str = "setting") -> list[Callable]:
    def draw(title: str, rows: pd.DataFrame, axes: "Axes") -> None:
        plot(rows, axes)
        axes.set_title(title)

    return [partial(draw, *group) for group in table.groupby(column, sort=False)]


def _weight_figure(rows: pd.DataFrame, part: str) -> Chart:
    plot = partial(_on_log_axis, x="weight", xlabel=f"Weight on the {_PARTS[part]} (factor)")
    if part == "startup":  # the paper normalises this one
        paper = rows["cost"].where(rows["policy"] == "paper")
        own = paper.groupby([rows["setting"], rows["seed"], rows["weight"]]).transform("max")
        rows = rows.assign(relative=rows["cost"] / own)
        plot = partial(plot, y="relative", ylabel="Total cost / the paper's")
    else:
        plot = partial(plot, y="cost", ylabel=_TOTAL)
    return _figure(FIGURE_OF[part], f"The weight on the {_PARTS[part]}", rows, partial(plot, yscale="log"))


def _on_log_axis(rows: pd.DataFrame, axes: "Axes", *, x: str, **settings: Any) -> None:
    plot_means(rows, axes, x=x, xscale="log", **settings)
    axes.set_xticks(ticks := rows[x].unique(), [f"{tick:g}" for tick in ticks])
    if axes.get_yscale() == "log":
        _plain_log_ticks(axes.yaxis)
    axes.minorticks_off()


def _plain_log_ticks(axis: Any, steps: tuple[int, ...] = (1, 2, 5)) -> None:
    from matplotlib.ticker import LogLocator, NullFormatter

    axis.set_major_locator(LogLocator(subs=steps))
    axis.set_major_formatter("{x:,.10g}")
    axis.set_minor_formatter(NullFormatter())


def _plot_parts(rows: pd.DataFrame, axes: "Axes") -> None:
    parts = rows.groupby(["part", "weight"])[list(COMPONENTS)].mean()
    ends = rows["weight"].min(), rows["weight"].max()
    shown = {"all weights 1": ("delay", 1)}
    shown |= {f"{part} weight {weight:g}": (part, weight) for part in COMPONENTS for weight in ends}
    bars = parts.loc[list(shown.values())]
    for part, left in (bars.cumsum(axis=1) - bars).items():
        axes.barh(list(shown), bars[part], left=left, color=SHADES[part], label=part)
    axes.invert_yaxis()
    axes.locator_params(axis="x", nbins=4)
    axes.set_xlabel("Cost before weights (cost units)")
    axes.legend()


def _plot_switches(rows: pd.DataFrame, axes: "Axes") -> None:
    first = rows[rows["seed"] == rows["seed"].min()]
    weights = list(first["weight"].unique())
    for guest, offset, colour in (("hub", -0.17, "#D55E00"), ("classifiers", 0.17, "#0072B2")):
        moves = first[first[guest] == 1]
        heights = moves["weight"].map(weights.index).astype(float) + offset
        axes.plot(moves["hour"], heights, "|", color=colour, markersize=7, label=f"{guest} moved")
    axes.set_yticks(range(len(weights)), [f"{weight:g}" for weight in weights])
    axes.set_yticks(np.arange(len(weights) - 1) + 0.5, minor=True)
    axes.tick_params(which="minor", length=0)
    axes.grid(axis="y", which="minor", alpha=0.3)
    axes.set(xlabel=_HOURS, ylabel="Start-up weight (factor)", ylim=(-0.5, len(weights) - 0.5))
    axes.set_xlim(0, first["hour"].max() + 0.25)
    axes.legend()


def _plot_times(rows: pd.DataFrame, axes: "Axes") -> None:
    colour = look("paper")["color"]
    axes.ecdf(1000 * rows["one_shot"], color=colour, linestyle="--", label="Algorithm 1 or 5, for one hub")
    axes.ecdf(1000 * rows["whole"], color=colour, label="Algorithms 1-3 or 5-7, the whole slot")
    axes.set(xscale="log", xlabel="Time (ms)", ylabel="Share of the slots")
    _plain_log_ticks(axes.xaxis, (1, 3))
    axes.grid(alpha=0.3)
    axes.legend()


def _plot_rates(rows: pd.DataFrame, axes: "Axes", **settings: Any) -> None:
    from matplotlib.ticker import PercentFormatter

    plot_means(rows, axes, y="rate", by="learner", **settings)
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _plot_bounds(rows: pd.DataFrame, axes: "Axes") -> None:
    groups = rows.groupby(["policy", "form"], sort=False)
    for row, ((policy, _), group) in enumerate(groups):
        heights = np.full(len(group), row)
        axes.plot(group["ratio_high"], heights, linestyle="", markersize=4, label=policy, **look(policy))
        axes.plot(group["bound"], heights, "|", color="black", markersize=9, label="bound")
    axes.set_yticks(range(len(groups)), [f"{policy},\n{form}" for (policy, form), _ in groups])
    axes.set(xscale="log", xlabel="Cost / optimum", xlim=(0.9, None), ylim=(len(groups) - 0.5, -0.5))
    _plain_log_ticks(axes.xaxis, (1, 3))
    axes.grid(axis="x", alpha=0.3)
    axes.legend()
