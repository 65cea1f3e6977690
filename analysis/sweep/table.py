"""The stored runs of a grid, joined into one tidy table."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import pandas as pd

from ..ratios import Ratio
from .grid import Case, Cell, Grid
from .inputs import File
from .jobs import Job
from .methods import Method
from .store import Store

_PLACEMENT = "cost lower upper ratio_low ratio_high difference_low difference_high gap status"
_COMPONENTS = "operating delay startup online"
_LEARNING = "mistakes mistake_rate optimal_mistakes stream"
_TOTAL = "total_cost total_ratio_low total_ratio_high"
_TEXT = {"status", "online", "stream", "hardware", "versions"}
_WHOLE = {"mistakes", "optimal_mistakes", "run_seed"}


def results_table(grid: Grid, store: Store) -> pd.DataFrame:
    """One row for each instance, seed, policy and learner, in the order of the file."""
    names = ["instance", "seed", *["policy"] * bool(grid.policies), *["learner"] * bool(grid.learners)]
    measures = [
        *(f"{_PLACEMENT} {_COMPONENTS}".split() if grid.policies else []),
        *(_LEARNING.split() if grid.learners else []),
        *(_TOTAL.split() if grid.policies and grid.learners else []),
        *(["run_seed", "seconds", "solver_seconds"] if grid.policies else []),
        *(["learner_seconds"] if grid.learners else []),
        *("hardware", "versions"),
    ]
    rows = (row for cell in grid.cells() for row in _rows(cell, store))
    table = pd.DataFrame(
        ([row.get(name) for name in names + measures] for row in rows), columns=names + measures
    )
    table = table.astype({name: "Int64" if name in _WHOLE else float for name in set(measures) - _TEXT})
    variants: dict[str, Any] = {"instance": grid.cases, "policy": grid.policies, "learner": grid.learners}
    axes = [_axes(table[kind], variants[kind]) for kind in variants if variants[kind]]
    return pd.concat([table[names + measures[:-2]], *axes, table[measures[-2:]]], axis=1)


def missing_table(grid: Grid, store: Store, causes: dict[str, str]) -> pd.DataFrame:
    """The runs that failed, and those that were skipped because they do not apply."""
    rows = []
    for cell in grid.cells():
        for job in cell.jobs:
            cause = causes.get(job.key) or (store.get(job.key) or {}).get("skipped")
            if cause:
                rows.append(
                    (cell.case.label, cell.seed, job.method.kind, job.method.label, cause, job.key in causes)
                )
    columns = ["instance", "seed", "kind", "name", "cause", "failed"]
    return pd.DataFrame(rows, columns=columns).astype({"failed": bool})


def _rows(cell: Cell, store: Store) -> Iterator[dict[str, Any]]:
    def records(jobs: list[Job]) -> list[dict[str, Any]]:
        return [{job.method.kind: job.method.label} | (store.get(job.key) or {}) for job in jobs] or [{}]

    [optimum] = records([cell.optimum] if cell.optimum else [])
    source = cell.case.stream.source
    shared = {"instance": cell.case.label, "seed": cell.seed}
    shared["stream"] = source.path.name if isinstance(source, File) else "synthetic"
    for placed, learned in product(records(cell.policies), records(cell.learners)):
        row = shared | optimum | learned | placed
        if "cost" in row:
            yield row | _ratios(row, cell.case.mistake_weight)
        elif "mistakes" in row and not cell.policies:
            yield row


def _ratios(row: dict[str, Any], mistake_weight: float) -> dict[str, Any]:
    more = {"total_cost": row["cost"] + mistake_weight * row["mistakes"]} if "mistakes" in row else {}
    if "lower" not in row:
        return more
    ratio = Ratio.between(row["cost"], row["lower"], row["upper"])
    more |= {"ratio_low": ratio.low, "ratio_high": ratio.high}
    more["difference_low"], more["difference_high"] = ratio.difference
    if "optimal_mistakes" in row:
        least = mistake_weight * row["optimal_mistakes"]
        total = Ratio.between(more["total_cost"], row["lower"] + least, row["upper"] + least)
        more |= {"total_ratio_low": total.low, "total_ratio_high": total.high}
    return more


def _axes(labels: pd.Series, variants: list[Case] | list[Method]) -> pd.DataFrame:
    """Columns such as policy_family and policy.rho1, for these labels."""
    kind = labels.name
    rows = {
        each.label: {f"{kind}_family": each.family}
        | {f"{kind}.{name}": value for name, value in each.parameters.items()}
        for each in variants
    }
    columns = pd.DataFrame.from_dict(rows, orient="index")
    for name in columns.columns[columns.dtypes.eq(object)]:  # Parquet wants one type in a column
        columns[name] = columns[name].map(str, na_action="ignore")
    return columns.reindex(labels).set_axis(labels.index)
