"""The first paper's learning experiments, as tidy tables with a row for each order of a stream."""

from collections.abc import Mapping

import pandas as pd

from ...instances.instance import SETTINGS
from ..learning.comparison import LearnerComparison, compare_learners
from .plan import Plan
from .sources import StreamMaker

RIVALS = {
    "homogeneous": ("homotl-1", "homotl-fixed", "homotl-2", "omtl-mc"),
    "heterogeneous": ("hetotl", "ohkt"),
}


def study_mistakes(streams: Mapping[str, StreamMaker], plan: Plan) -> dict[str, pd.DataFrame]:
    """`curves` for Figures 12 and 13, their last points as `mistakes`, and `shares` for Figure 14."""
    curves, shares = [], []
    for data, make in streams.items():
        for setting in SETTINGS:
            learners = ("paper", *RIVALS[setting], "stacked")
            comparison = compare_learners(make(setting=setting), learners, plan.orders)
            curves.append(_by_order(comparison, data=data, setting=setting))
        for share in plan.shares:
            stream = make(setting="heterogeneous", share=share)
            comparison = compare_learners(stream, ("paper", "stacked"), plan.orders)
            shares.append(_at_the_end(_by_order(comparison, data=data, share=share)))
    tables = {"curves": curves, "mistakes": map(_at_the_end, curves), "shares": shares}
    return {name: pd.concat(parts, ignore_index=True) for name, parts in tables.items()}


def _by_order(comparison: LearnerComparison, **keys: object) -> pd.DataFrame:
    samples = comparison.checkpoints
    return pd.concat(
        pd.DataFrame(keys | {"learner": name, "seed": order, "samples": samples, "rate": counts / samples})
        for name, orders in comparison.mistakes.items()
        for order, counts in enumerate(orders)
    )


def _at_the_end(curves: pd.DataFrame) -> pd.DataFrame:
    return curves[curves["samples"] == curves["samples"].max()]
