"""What a sweep found: every run, what is missing, and the means over independent draws."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from ...instances.errors import known
from ...instances.storage import atomic_path
from ..report import write_report
from ..report.summaries import SPREAD, means, paired_savings
from ..tables import save_csv
from .grid import Grid
from .inputs import File

_MEASURES = {"policy": ["cost", "ratio_low", "ratio_high"], "learner": ["mistake_rate"]}


@dataclass(frozen=True, eq=False, repr=False)
class Sweep:
    grid: Grid
    table: pd.DataFrame  # one row for each instance, seed, policy and learner
    missing: pd.DataFrame  # runs that `failed`, and runs that do not apply
    computed: int  # runs of this call: optima, policies and learners
    reused: int  # runs that were stored already

    @property
    def failures(self) -> pd.DataFrame:
        return self.missing[self.missing["failed"]].drop(columns="failed")

    @property
    def skipped(self) -> pd.DataFrame:
        return self.missing[~self.missing["failed"]].drop(columns="failed")

    @cached_property
    def files(self) -> dict[str, str]:
        """The checksum of each instance that is a file."""
        sources = {case.label: case.instance.source for case in self.grid.cases}
        return {label: source.checksum for label, source in sources.items() if isinstance(source, File)}

    def to_frame(self) -> pd.DataFrame:
        return self.table.copy()

    def runs(self, kind: str = "policy") -> pd.DataFrame:
        """Each run of a policy or a learner once, with the `draw` that it belongs to.

        Instances made from one seed share their random numbers, and a file is the same under every seed, so
        only draws are independent. With nothing but one file, the seeds stand in.
        """
        runs = self.table.drop_duplicates(["instance", "seed", kind]).dropna(subset=_MEASURES[kind][0])
        seeds = "seed " + runs["seed"].astype(str)
        draws = runs["instance"].map(self.files).astype(object).fillna(seeds)
        return runs.assign(draw=draws if draws.nunique() > 1 else seeds)

    def ranking(self, kind: str = "policy") -> pd.DataFrame:
        """One row a policy or a learner, best first. Those that lack runs come last: their means differ."""
        runs = self.runs(kind)
        draws = by_draw(runs, kind, [kind])
        measure = self.measure(kind)
        summary = draws.groupby(kind, sort=False)[_MEASURES[kind]].mean()
        summary = summary.join(means(draws, measure, [kind]).set_index(kind)[list(SPREAD)])
        summary["runs"] = runs.groupby(kind).size()
        if kind == "policy":
            summary["online"] = runs.groupby(kind)["online"].first().astype(bool)
            if measure == "cost":
                summary = summary.drop(columns=["ratio_low", "ratio_high"])
        return summary.sort_values(["runs", measure], ascending=[False, True], kind="stable").reset_index()

    def savings(self, method: str, kind: str = "policy") -> pd.DataFrame:
        """What `method` saves over each other one, as a share of that one's cost or mistakes."""
        runs, value = self.runs(kind), _MEASURES[kind][0]
        method = known(method, runs[kind].unique(), kind)
        saved = paired_savings(runs, method, pair=["instance", "seed"], by=kind, value=value, draw="draw")
        return saved.rename(columns={"pairs": "draws"})

    def measure(self, kind: str) -> str:
        """The column to rank by. A ratio needs a positive lower bound, and in every row."""
        if kind == "learner":
            return "mistake_rate"
        return "ratio_high" if self.table["ratio_high"].notna().all() else "cost"

    @property
    def rankings(self) -> dict[str, pd.DataFrame]:
        kinds = [kind for kind in _MEASURES if kind in self.table and len(self.runs(kind))]
        return {kind: self.ranking(kind) for kind in kinds}

    def to_json(self) -> dict[str, Any]:
        document: dict[str, Any] = {"rows": len(self.table), "computed": self.computed, "reused": self.reused}
        rankings = self.rankings
        for kind, key in (("policy", "policies"), ("learner", "learners")):
            document[key] = rankings[kind].set_index(kind).to_dict("index") if kind in rankings else {}
        return document | {name: getattr(self, name).to_dict("records") for name in ("failures", "skipped")}

    def save(self, folder: str | Path, *, report: bool = True) -> None:
        """Write results.csv, results.parquet, failures.csv and report.html."""
        from .report import build_report

        folder = Path(folder)
        save_csv(self.table, folder / "results.csv")
        with atomic_path(folder / "results.parquet") as draft:
            self.table.to_parquet(draft, index=False)
        save_csv(self.failures, folder / "failures.csv")
        if report:
            write_report(build_report(self), folder)

    def __repr__(self) -> str:
        counts = f"{self.computed:,} runs computed, {self.reused:,} reused, {len(self.failures):,} failed"
        return f"sweep of {len(self.table):,} rows: {counts}"


def by_draw(runs: pd.DataFrame, kind: str, by: Sequence[str]) -> pd.DataFrame:
    """One independent row for each draw and each value of `by`: the mean over everything else."""
    return runs.groupby([*by, "draw"], sort=False)[_MEASURES[kind]].mean().reset_index()
