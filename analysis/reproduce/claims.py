"""The first paper's claims beside what is measured. Every verdict is computed from the tables."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

import pandas as pd

from ...instances.generators import SLOTS_A_DAY
from ...instances.judge import COMPONENTS
from ..claims import Row, claims_frame, estimate_text, verdict
from ..intervals import Estimate, mean_interval
from .mistakes import RIVALS
from .placement import BASELINES

FIGURE_OF = {"operating": 5, "delay": 6, "startup": 7}
# From Section VI-B of Zhu et al., in the order of BASELINES. They are for the homogeneous setting.
SAVINGS = (0.47, 0.61, 0.54, 0.46)
LARGEST_SAVINGS = {
    "operating": (0.513, 0.373, 0.631, 0.37),
    "delay": (0.483, 0.615, 0.556, 0.482),
    "startup": (3.0, 4.5, 5.0, 0.75),
}
BEST_RHO = 10
MOST_EDGES = 15
SEVERAL_SECONDS = 5


def claims_table(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    rows = [*_mistakes(tables["mistakes"]), *_shares(tables["shares"])]
    checks = {
        "ratios": _savings,
        "weights": _weights,
        "rho": _rho,
        "switches": _switches,
        "times": _times,
        "occupation": _occupation,
        "bounds": _bounds,
    }
    for name, check in checks.items():
        for setting, table in tables[name].groupby("setting", sort=False):
            rows += check(table, str(setting))
    rows.sort(key=lambda row: int(row[0]) if row[0].isdigit() else 99)
    return claims_frame(rows)


def _weakest(estimates: Mapping[Any, Estimate]) -> Any:
    """The case that decides the verdict on them all."""
    return min(estimates, key=lambda case: (estimates[case].high >= 0, estimates[case].low))


def _by_seed(table: pd.DataFrame, value: str, factor: str) -> pd.DataFrame:
    return table.pivot_table(value, index="seed", columns=factor)


def _saving(wide: pd.DataFrame, ours: object, theirs: object, base: object = None) -> Estimate:
    """Seed by seed, as a share of `base`, which is the other's figure unless it is named."""
    return mean_interval((wide[theirs] - wide[ours]) / wide[theirs if base is None else base].abs())


def _savings(table: pd.DataFrame, setting: str) -> Iterator[Row]:
    costs = _by_seed(table, "cost", "policy")
    for baseline, figure in zip(BASELINES, SAVINGS, strict=True):
        claimed, saving = figure if setting == "homogeneous" else 0, _saving(costs, "paper", baseline)
        claim = f"Costs {f'{claimed:.0%} ' if claimed else ''}less than {baseline}"
        yield "4", claim, setting, (f"saves {estimate_text(saving)}", verdict([saving], claimed))


def _weights(table: pd.DataFrame, setting: str) -> Iterator[Row]:
    for part in COMPONENTS:
        rows, figure = table[table["part"] == part], str(FIGURE_OF[part])
        costs = {weight: _by_seed(group, "cost", "policy") for weight, group in rows.groupby("weight")}
        savings = {
            (weight, name): _saving(costs[weight], "paper", name) for weight in costs for name in BASELINES
        }
        weight, rival = worst = _weakest(savings)
        measured = f"at worst saves {estimate_text(savings[worst])}, over {rival} at weight {weight:g}"
        yield figure, f"Cheapest at every {part} weight", setting, (measured, verdict(savings.values()))
        if setting == "homogeneous":
            yield from _largest_savings(costs, part)

        own = _by_seed(rows[rows["policy"] == "paper"], part, "weight")
        fall = _saving(own, max(costs), min(costs))
        measured = f"falls by {estimate_text(fall)} from weight {min(costs):g} to {max(costs):g}"
        yield "9", f"The {part} part falls as its weight rises", setting, (measured, verdict([fall]))


def _largest_savings(costs: Mapping[float, pd.DataFrame], part: str) -> Iterator[Row]:
    # No cost falls by 300% of itself, so Figure 7's savings can only be shares of the proposed method's cost.
    base, of = ("paper", " of its own cost") if part == "startup" else (None, "")
    for baseline, claimed in zip(BASELINES, LARGEST_SAVINGS[part], strict=True):
        saving, weight = max((_saving(wide, "paper", baseline, base), at) for at, wide in costs.items())
        finding = f"at best saves {estimate_text(saving)}, at weight {weight:g}", verdict([saving], claimed)
        claim = f"Saves up to {100 * claimed:.4g}%{of} over {baseline}"
        yield str(FIGURE_OF[part]), claim, "homogeneous", finding


def _rho(table: pd.DataFrame, setting: str) -> Iterator[Row]:
    costs = _by_seed(table, "cost", "rho2")
    savings = {rho: _saving(costs, BEST_RHO, rho) for rho in costs if rho != BEST_RHO}
    closest = _weakest(savings)
    least = costs.mean().idxmin()
    measured = (
        f"the mean is least at {least:g}; {BEST_RHO} saves {estimate_text(savings[closest])} over {closest:g}"
    )
    yield "8", f"The cost is least at rho2 = {BEST_RHO}", setting, (measured, verdict(savings.values()))


def _switches(table: pd.DataFrame, setting: str) -> Iterator[Row]:
    counts = table.groupby(["seed", "weight"])[["hub", "classifiers"]].sum().sum(axis=1).unstack()
    least, most = min(counts), max(counts)
    fewer = mean_interval(counts[least] - counts[most])
    measured = f"{estimate_text(fewer, '.1f')} fewer at weight {most:g} than at {least:g}"
    yield "10", "Dearer start-ups mean fewer switches", setting, (measured, verdict([fewer]))


def _times(table: pd.DataFrame, setting: str) -> Iterator[Row]:
    slowest = table["whole"].max()
    day = SLOTS_A_DAY * table["whole"].mean()
    measured = f"{1000 * slowest:,.0f} ms in the slowest slot; {day:.2f} s for a day's placements"
    claim = f"A slot takes several seconds (read as {SEVERAL_SECONDS} at most)"
    yield "11", claim, setting, (measured, "reproduces" if slowest <= SEVERAL_SECONDS else "not seen")


def _mistakes(table: pd.DataFrame) -> Iterator[Row]:
    for (data, setting), rows in table.groupby(["data", "setting"], sort=False):
        rates, figure = 100 * _by_seed(rows, "rate", "learner"), "12" if setting == "homogeneous" else "13"
        for rival in RIVALS[setting]:
            fewer = mean_interval(rates[rival] - rates["paper"])
            both = f"{rates['paper'].mean():.2f}% against {rates[rival].mean():.2f}%"
            finding = f"{both}: {estimate_text(fewer, '.2f')} points fewer", verdict([fewer])
            yield figure, f"Fewer mistakes than {rival}", data, finding


def _shares(table: pd.DataFrame) -> Iterator[Row]:
    for data, rows in table[table["learner"] == "paper"].groupby("data", sort=False):
        rates = 100 * _by_seed(rows, "rate", "share")
        falls = {(less, more): mean_interval(rates[less] - rates[more]) for less, more in pairwise(rates)}
        less, more = worst = _weakest(falls)
        measured = (
            f"at worst {estimate_text(falls[worst], '.2f')} points fewer, from {less:.0%} to {more:.0%}"
        )
        yield "14", "More features offline mean fewer mistakes", data, (measured, verdict(falls.values()))


def _occupation(table: pd.DataFrame, setting: str) -> Iterator[Row]:
    if setting == "homogeneous":
        most = table["offline"].max()
        finding = f"at most {most}", "reproduces" if most <= MOST_EDGES else "not seen"
        yield "15", f"Offline classifiers occupy at most {MOST_EDGES} edges", setting, finding
    else:
        more = mean_interval((table["online"] - table["offline"]).groupby(table["seed"]).mean())
        finding = f"{estimate_text(more, '.1f')} more", verdict([more])
        yield "15", "Online classifiers occupy more edges than offline ones", setting, finding


def _bounds(table: pd.DataFrame, setting: str) -> Iterator[Row]:
    theorems = {"one slot": (1, "Every slot's ratio"), "published": (3, "The day's placement ratio")}
    for form, (number, subject) in theorems.items():
        rows = table[table["form"] == form]
        broken, kept = rows["ratio_low"] > rows["bound"], rows["ratio_high"] <= rows["bound"]
        worst = rows.loc[(rows["ratio_low"] / rows["bound"]).idxmax()]
        measured = (
            f"at worst {worst['ratio_low']:.2f} against {worst['bound']:,.2f}; "
            f"fails on {broken.sum()} of {len(rows)} days"
        )
        finding = measured, "contradicted" if broken.any() else "reproduces" if kept.all() else "untested"
        theorem = f"Theorem {number if setting == 'homogeneous' else number + 3}"
        yield theorem, f"{subject} is within the bound, on these days", setting, finding
