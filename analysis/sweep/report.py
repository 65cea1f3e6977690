"""The report of a sweep: who wins and by how much, a figure for each axis, then the method."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..report import Chart, Report, Section, Table
from ..report.summaries import SPREAD, means, plot_means, plot_ratios
from ..style import plain_label
from .result import Sweep, by_draw

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_CHARTS = 12  # over axes, for the policies and again for the learners
MAX_LINES = 12
MAX_BARS = 25
MAX_FEATURED = 4
_NAMES = {
    "cost": "Placement cost (cost units)",
    "ratio_high": "Cost / lower bound",
    "mistake_rate": "Mistakes / samples",
}
_UNITS = {"delay_weight": "cost per km", "width": "feature units", "window": "slots"}
_FORMATS = {"cost": ",.2f", "ratio_high": ".4f", "mistake_rate": ".2%"}


def build_report(sweep: Sweep) -> Report:
    rankings = sweep.rankings
    answer: list[Any] = [" ".join(_headline(sweep, *item) for item in rankings.items()) or "No run finished."]
    if len(sweep.failures):
        answer.append(
            f"{len(sweep.failures):,} runs failed. They are listed below, and a rerun retries them."
        )
    sections = []
    for kind, ranking in rankings.items():
        answer.append(_ranking_table(sweep, kind, ranking))
        if kind == "policy" and "ratio_high" in ranking:
            answer.append(_ratio_chart(sweep, ranking))
        charts = list(_axis_charts(sweep, kind, ranking))
        more = [f"{len(charts) - MAX_CHARTS} more axes are in results.csv."] * (len(charts) > MAX_CHARTS)
        title = "Placement" if kind == "policy" else "Learning"
        parts: list[Any] = [
            *charts[:MAX_CHARTS],
            *more,
            *_savings(sweep, kind, ranking),
            *_by_instance(sweep, kind),
        ]
        sections.append(Section(title, parts))
    if len(sweep.missing):
        sections.append(
            Section("Missing runs", [Table("missing", "Failed, or not applicable", sweep.missing)])
        )
    return Report(sweep.grid.config.title, answer, sections, list(_method(sweep)))


def _headline(sweep: Sweep, kind: str, ranking: pd.DataFrame) -> str:
    best = _contenders(ranking).iloc[0]
    name = best[kind]
    if kind == "learner":
        return f"Of the learners, {name} errs least, on {best['mistake_rate']:.2%} of the samples."
    if "ratio_high" in best:
        ends = dict.fromkeys(f"{best[end]:.3f}" for end in ("ratio_low", "ratio_high"))
        figure = f"{' to '.join(ends)} times the optimum"
    else:
        figure = f"{best['cost']:,.6g}"
    rivals = [each for each in _contenders(ranking)[kind] if each != name]
    if not rivals:
        return f"{name} costs {figure} on average."
    saved = sweep.savings(name).set_index("baseline").loc[rivals[0]]
    among = "" if ranking["online"].all() or not best["online"] else " of the online policies"
    text = f"{name} does best{among}: it costs {figure} on average"
    if pd.isna(saved["saving"]):
        return f"{text}."
    spread = " (95% interval {:.1%} to {:.1%})".format(*saved[list(SPREAD)]) if saved["draws"] > 1 else ""
    return f"{text}, and saves {saved['saving']:.1%}{spread} over the next, {rivals[0]}."


def _contenders(ranking: pd.DataFrame) -> pd.DataFrame:
    """A reference that sees the future cannot win."""
    return ranking[ranking["online"]] if "online" in ranking and ranking["online"].any() else ranking


def _ranking_table(sweep: Sweep, kind: str, ranking: pd.DataFrame) -> Table:
    measure = sweep.measure(kind)
    caption = f"Means. The 95% interval is the spread of {measure.replace('_', ' ')} over draws."
    if measure == "ratio_high":
        caption += " Ratio low and ratio high are the ends that the solver's interval leaves open."
    elif kind == "policy":
        caption += " There are no mean ratios, as some optima lack a positive lower bound."
    if ranking["runs"].nunique() > 1:
        caption += " Those with fewer runs come last, as their means cover other instances."
    formats = _FORMATS | {"ratio_low": ".4f"} | dict.fromkeys(SPREAD, _FORMATS[measure])
    return Table(f"{kind}-ranking", f"Every {kind}, best first", ranking, caption, formats)


def _ratio_chart(sweep: Sweep, ranking: pd.DataFrame) -> Chart:
    runs, shown = sweep.runs(), ranking["policy"].head(MAX_BARS)
    draws = by_draw(runs[runs["policy"].isin(shown)], "policy", ["policy"])
    caption = f"The best {MAX_BARS} of {len(ranking):,} policies." if len(ranking) > MAX_BARS else ""
    panel, height = partial(plot_ratios, draws), 0.9 + 0.25 * len(shown)
    return Chart("ratios", "Distance from the optimum", [panel], caption, draws, height)


def _axis_charts(sweep: Sweep, kind: str, ranking: pd.DataFrame) -> Iterator[Chart]:
    """One line a family: at its best parameters over an instance's axis, and then over each of its own."""
    runs, by = sweep.runs(kind), f"{kind}_family"
    best = ranking[kind][~ranking[kind].map(runs.groupby(kind)[by].first()).duplicated()].head(MAX_LINES)
    note = f" Shown: {', '.join(best)}." if len(best) < len(ranking) else ""
    measures = list(dict.fromkeys(["cost", sweep.measure(kind)] if kind == "policy" else ["mistake_rate"]))
    for owner, chosen, more in (("instance", runs[runs[kind].isin(best)], note), (kind, runs, "")):
        for family, axis, rows in _axes(chosen, owner):
            draws, name = by_draw(rows, kind, [by, axis]), axis.partition(".")[2]
            if kind == "policy" or owner == kind or not _is_flat(draws):
                yield Chart(
                    f"{kind}-{family}-{name}",
                    f"{family}: the effect of {name}",
                    [partial(_plot_axis, draws, x=axis, y=measure, by=by) for measure in measures],
                    f"Means over any other axes, in bands for the 95% interval over draws.{more}",
                    means(draws, measures[-1], [by, axis]),
                )


def _axes(runs: pd.DataFrame, owner: str) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """Each family of instances, policies or learners, with each parameter that varies in it, and its runs."""
    for family, rows in runs.groupby(f"{owner}_family", sort=False):
        for axis in rows.columns[rows.columns.str.startswith(f"{owner}.")]:
            if rows[axis].nunique() > 1:
                yield str(family), axis, rows


def _is_flat(draws: pd.DataFrame) -> bool:
    """Most options of an instance leave its stream as it is."""
    return bool(draws.groupby(["learner_family", "draw"])["mistake_rate"].nunique().max() == 1)


def _plot_axis(draws: pd.DataFrame, axes: "Axes", *, x: str, y: str, by: str) -> None:
    name, values = x.partition(".")[2], draws[x].drop_duplicates()
    label = plain_label(f"{name} ({_UNITS[name]})" if name in _UNITS else name)
    if values.dtype.kind not in "iuf":
        draws = draws.assign(**{x: draws[x].map(lambda value: plain_label(str(value)))})
    plot_means(draws, axes, x=x, y=y, by=by, xlabel=label, ylabel=_NAMES[y])
    if values.dtype.kind in "iuf":
        if values.min() > 0 and values.max() >= 20 * values.min():
            axes.set_xscale("log")
        if len(values) <= 6:
            axes.set_xticks(values, [f"{value:g}" for value in values])
            axes.minorticks_off()


def _savings(sweep: Sweep, kind: str, ranking: pd.DataFrame) -> Iterator[Table]:
    """For the winner, and for the best variant of each of the user's own."""
    methods = {
        each.label: each for each in (sweep.grid.policies if kind == "policy" else sweep.grid.learners)
    }
    own = {methods[name].family: name for name in ranking[kind][::-1] if methods[name].code.snapshot}
    featured = dict.fromkeys([_contenders(ranking)[kind].iloc[0], *reversed(own.values())])
    for name in list(featured)[:MAX_FEATURED] if len(ranking) > 1 else []:
        yield Table(
            f"{kind}-savings-{name}",
            f"What {name} saves over each baseline",
            sweep.savings(name, kind),
            "Paired by instance and seed, as a share of the baseline's figure; "
            "a negative saving is a loss. The 95% interval and the wins count draws.",
            dict.fromkeys(["saving", *SPREAD], ".1%"),
        )


def _by_instance(sweep: Sweep, kind: str) -> Iterator[Table]:
    if len(sweep.grid.cases) > 1 and kind == "policy":
        runs, measure = sweep.runs(kind), sweep.measure(kind)
        frame = means(runs, measure, ["instance", kind]).rename(columns={"n": "seeds"})
        formats = dict.fromkeys([measure, *SPREAD], _FORMATS[measure])
        yield Table(
            "by-instance", "By instance", frame, "The mean, and its 95% interval over seeds.", formats
        )


def _method(sweep: Sweep) -> Iterator[str]:
    grid, table = sweep.grid, sweep.table
    made = len(grid.cases) - len(sweep.files)
    yield (
        f"Instances: {made:,} synthetic and {len(sweep.files):,} from files. "
        f"Seeds: {len(grid.config.seeds):,}. Every run is in results.csv and results.parquet."
    )
    yield (
        "A draw is one seed of the synthetic instances, or one file. Runs of one draw are not independent, "
        "so they are averaged first, and 95% intervals (Student's t) are taken over draws. With a single "
        "file the seeds stand in, and show only the methods' own randomness. The winner is picked on these "
        "same runs, which flatters it when many variants compete."
    )
    if grid.policies and table["gap"].notna().any():
        optima = table.drop_duplicates(["instance", "seed"])
        options = ", ".join(f"{name} = {value}" for name, value in grid.config.solver_options.items())
        yield (
            f"The optimum ({options}) is proved for {(optima['status'] == 'optimal').sum():,} of "
            f"{len(optima):,} pairs of instance and seed, and the widest gap is {optima['gap'].max():.2%}. "
            "A ratio runs from cost / upper bound to cost / lower bound: it is proved, not estimated."
        )
    if grid.learners and len(table):
        yield f"Streams: {', '.join(table['stream'].unique())}. No placement changes a learner's mistakes."
    if len(table):
        yield f"Run on: {'; '.join(table['hardware'].unique())}."
