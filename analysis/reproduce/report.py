"""The report of `reproduce`."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..adaptation.figures import FIGURES, plot_controllers
from ..claims import VERDICTS
from ..report import Chart, Report, Section, Table
from ..report.placements import placement_charts
from ..report.summaries import mean_ratios, savings_table
from .charts import bound_chart, learning_figures, placement_figures, ratio_chart
from .placement import HOURS_A_SLOT

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from .study import Reproduction

_PAPERS = {1: "Zhu et al., online transfer learning", 2: "Abkenar et al., domain-adaptive classification"}


def reproduction_report(result: "Reproduction") -> Report:
    answer: list[str | Table | Chart] = [*summary(result)]
    sections, tables = [], result.tables
    tally = result.tally().set_index("paper").T.add_prefix("paper ").reset_index(names="verdict")
    answer.append(Table("verdicts", "The papers' claims, counted by verdict", tally, _legend()))
    if tables:
        answer.append(ratio_chart(tables))
        sections += [
            Section("Paper 1: placement", [*placement_figures(tables), *_savings(tables)]),
            Section("Paper 1: learning", learning_figures(tables)),
            Section("Against the optimum", [_ratio_table(tables), bound_chart(tables), *_schedules(result)]),
        ]
    if result.adaptation:
        sections.append(Section("Paper 2", list(_adaptation_charts(result.adaptation.tables))))
    claims = [
        Table(f"claims-paper{paper}", f"Paper {paper}: {_PAPERS[paper]}", table, _legend())
        for paper, table in result.claims.items()
    ]
    title = "The papers' experiments, rerun" + (" (quick form)" if result.quick else "")
    return Report(title, answer, [*sections, Section("Claims", claims)], list(_method(result)))


def summary(result: "Reproduction") -> Iterator[str]:
    """The answer, in a few sentences."""
    counts = [
        f"Of {len(claims)} checks of paper {paper}'s claims, {(claims['verdict'] == 'reproduces').sum()} "
        f"reproduce and {(claims['verdict'] == 'contradicted').sum()} are contradicted."
        for paper, claims in result.claims.items()
    ]
    if result.tables:
        ratios = result.tables["ratios"].groupby(["setting", "policy"])["ratio_high"].mean()
        ratios = np.ceil(100 * ratios) / 100  # "at most" must survive the rounding
        first, second = ratios["homogeneous"], ratios["heterogeneous"]
        yield (
            f"On {result.sources.network}, the first paper's policy costs on average at most "
            f"{first['paper']:.2f} times the optimum in the homogeneous setting, and {second['paper']:.2f} "
            f"times in the heterogeneous one. For forecast the figures are {first['forecast']:.2f} and "
            f"{second['forecast']:.2f}."
        )
    yield " ".join(counts)
    yield (
        "The papers leave parameters and baselines partly unspecified, so a verdict is about this "
        "reconstruction on this data."
        + (" The quick form has fewer seeds, hours and grid points: do not quote it." if result.quick else "")
    )


def _legend() -> str:
    return " ".join(f"{verdict.capitalize()}: {meaning}." for verdict, meaning in VERDICTS.items())


def _savings(tables: Mapping[str, pd.DataFrame]) -> Iterator[Table]:
    for setting, runs in tables["ratios"].groupby("setting", sort=False):
        table = savings_table(runs, "paper", f"savings-{setting}", pair=["seed"])
        yield replace(table, title=f"{table.title}, {setting}")


def _ratio_table(tables: Mapping[str, pd.DataFrame]) -> Table:
    frame = mean_ratios(tables["ratios"], ["setting", "policy"]).drop(columns="n")
    caption = (
        "Ratio low and high are the means of the ends of the solver's interval. "
        "The 95% interval over the seeds runs from below the first to above the second."
    )
    return Table("ratios", "Ratios to the optimum", frame, caption, dict.fromkeys(frame.columns[2:], ".3f"))


def _schedules(result: "Reproduction") -> Iterator[Chart]:
    for setting, ranking in result.examples.items():
        optimum = ranking.optimum
        assert optimum.schedule is not None
        schedules = {
            "paper": ranking.runs["paper"].schedule,
            f"best found (gap {optimum.gap:.2%})": optimum.schedule,
        }
        yield from placement_charts(ranking.instance, schedules, f"{setting}, first seed")


def _adaptation_charts(tables: Mapping[str, pd.DataFrame]) -> Iterator[Chart]:
    def draw(number: int, data: str, rows: pd.DataFrame, reading: list[str], axes: "Axes") -> None:
        FIGURES[number].plot(axes, rows, FIGURES[number].value, *reading)
        axes.set_title(", ".join([data, *reading]))

    caption = "Lines are means over replicates, and bands are 95% intervals."
    for number, plan in FIGURES.items():
        table = tables[plan.table]
        parts = table.groupby("data") if "data" in table else [("circle data", table)]
        readings = [[reading] for reading in table["reading"].unique()] if "reading" in table else [[]]
        panels = [partial(draw, number, data, rows, reading) for data, rows in parts for reading in readings]
        yield Chart(f"paper2-figure-{number:02}", f"Figure {number}. {plan.title}", panels, caption, table)
    controllers = tables["controllers"]
    panels = [partial(_plot_controllers, controllers)]
    yield Chart("paper2-controllers", "Controllers against the offline optimum", panels, data=controllers)


def _plot_controllers(table: pd.DataFrame, axes: "Axes") -> None:
    plot_controllers(axes, table)
    axes.tick_params(axis="x", labelsize=6.5)  # five names must fit one column


def _method(result: "Reproduction") -> Iterator[str]:
    plan, sources = result.plan, result.sources
    if result.tables:
        day = result.examples["homogeneous"].instance
        gaps = result.tables["ratios"].eval("upper / lower - 1")
        yield (
            f"Placement runs on {sources.network}: {day.n_edges} edges, {day.n_offline} offline classifiers, "
            f"{plan.slots * HOURS_A_SLOT:g} hours in quarter-hour slots, and seeds 0 to {plan.seeds - 1} in "
            f"each setting. The first instance is {day.origin}."
        )
        yield (
            "A cost is the placement cost, without mistakes, which no placement changes. A cost unit is one "
            "cent of operating cost. The paper gives no weights: at weight 1 a kilometre of delay costs 0.1, "
            "and a start-up 5 to 15. Both gates are at 10. delay-only and oc-only take each slot's exact "
            "optimum, and their greedy forms use Algorithm 1 or 5. olsa is a reconstruction, and forecast is "
            f"edgeopt's own policy. The solver had a work limit of {plan.work_limit:g}, and left gaps of "
            f"{gaps.min():.2%} to {gaps.max():.2%}. A largest saving is picked from our grid of weights, so "
            "its interval favours the claim."
        )
        yield (
            f"Learning runs on {' and '.join(result.tables['mistakes']['data'].unique())}, in {plan.orders} "
            "random orders. Its intervals cover the order only, not the choice of samples. A tie counts as a "
            "mistake. omtl-mc and ohkt are reconstructions, as is the use of several sources in homotl and "
            "hetotl; stacked is edgeopt's own learner."
            + (f" 20 Newsgroups follows the protocol '{result.protocol}'." if sources.newsgroups else "")
        )
    if result.adaptation:
        stand_ins = " and ".join(result.adaptation.tables["recall"]["data"].unique())
        yield (
            "Paper 2 runs on its own synthetic circle data. Its recordings are private, so Figures 3 and "
            f"12 to 14 use other data: {stand_ins}. The paper does not define the loss by which it "
            "offloads, so both a label-free reading and one that uses the labels are shown."
        )
