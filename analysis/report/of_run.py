"""The report of `run`: policies on one instance, against its optimum."""

from functools import partial
from typing import TYPE_CHECKING

from ..run.figures import plot_costs, plot_excess
from ..tables import cell_text
from .parts import Chart, Report, Section, Table
from .placements import placement_charts
from .summaries import paired_savings

if TYPE_CHECKING:
    from ..run.ranking import Ranking

_RATIOS = ["ratio_low", "ratio_high", "total_ratio_low", "total_ratio_high"]
_METHOD = (
    "Every cost is the judge's price of a feasible schedule: operating cost, delay and start-ups, each with "
    "the instance's weight. The optimum lies between a proved lower bound and the cost of the best schedule "
    "found, so a ratio lies in [cost / upper, cost / lower]. That interval is the solver's. It says nothing "
    "about other instances or seeds; a sweep measures that spread."
)


def run_report(ranking: "Ranking") -> Report:
    instance, optimum, runs = ranking.instance, ranking.optimum, ranking.runs
    best = next((name for name, run in runs.items() if run.online), next(iter(runs), None))
    interval = (
        f"The optimum lies between {cell_text(optimum.lower)} and {cell_text(optimum.upper)}: "
        f"{optimum.status}, with a gap of {optimum.gap:.2%} after {optimum.seconds:.1f} s."
    )
    method = [
        f"A {instance}. Origin: {instance.origin or 'not recorded'}.",
        _METHOD,
        *(f"Skipped {reason}." for reason in ranking.skipped.values()),
    ]
    if best is None or optimum.schedule is None:
        return Report("No policy could run", [interval], method=method)

    charts = [
        Chart(
            "costs",
            "Where the cost goes",
            [partial(plot_costs, ranking)],
            "Beside each bar stands the most that its ratio to the optimum can be.",
            height=1 + 0.22 * len(runs),
        ),
        Chart("excess", "When each policy falls behind", [partial(plot_excess, ranking)], height=2.8),
    ]
    solver = "optimum" if optimum.status == "optimal" else "best schedule found"
    schedules = {best: runs[best].schedule, solver: optimum.schedule}
    sections = [
        Section("Costs", [*charts, *_savings(ranking, best)]),
        Section("Placements", placement_charts(instance, schedules)),
    ]
    answer = [_headline(ranking, best), interval, *_mistakes(ranking), _ranking(ranking)]
    return Report("Policies against the optimum", answer, sections, method)  # type: ignore[arg-type]


def _headline(ranking: "Ranking", best: str) -> str:
    run, ratio = ranking.runs[best], ranking.ratio(best)
    rivals = sum(other.online for other in ranking.runs.values())
    subject = f"{best} is the cheapest of {rivals} online policies. It" if rivals > 1 else best + run.caveat
    if ratio.interval is None:
        return f"{subject} costs {ratio}. A ratio needs a positive lower bound, which this instance lacks."
    return f"{subject} costs {cell_text(run.cost)}, and its ratio to the optimum lies in {ratio}."


def _mistakes(ranking: "Ranking") -> list[str]:
    if ranking.learning is None:
        return []
    return [
        f"Under any policy the paper's learner makes {ranking.learning.mistakes:,} mistakes on "
        f"{ranking.learning.n_samples:,} samples; weights chosen in hindsight make "
        f"{ranking.optimal_mistakes:,}. The total ratio counts them too."
    ]


def _ranking(ranking: "Ranking") -> Table:
    frame = ranking.to_frame().assign(policy=[name + run.caveat for name, run in ranking.runs.items()])
    distance = _RATIOS if ranking.optimum.lower > 0 else ["difference_low", "difference_high"]
    return Table(
        "policies",
        "Policies, the cheapest first",
        frame.filter(["policy", *distance, "cost", "operating", "delay", "startup", "seconds"]),
        "Low and high are the ends of the solver's interval.",
        dict.fromkeys(_RATIOS, ".4f") | {"seconds": ".2f"},
    )


def _savings(ranking: "Ranking", best: str) -> list[Table]:
    savings = paired_savings(ranking.to_frame().assign(instance=0), best)[["baseline", "saving"]]
    caption = "As a share of the baseline's cost. One instance gives no confidence interval."
    table = Table("savings", f"What {best} saves over each baseline", savings, caption, {"saving": ".1%"})
    return [table] if len(savings) else []
