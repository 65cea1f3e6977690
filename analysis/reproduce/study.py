"""Run the experiments of both papers."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from ...instances.errors import InputError, check_number
from ...instances.instance import SETTINGS
from ..adaptation.study import AdaptationStudy, run_adaptation
from ..claims import VERDICTS
from ..report import write_report
from ..run.ranking import Ranking
from .claims import claims_table
from .mistakes import study_mistakes
from .placement import Day, study_day
from .plan import FULL, QUICK, Plan
from .sources import Sources

PAPERS = (1, 2)
MAX_SEEDS = 100
_KEYS = ["setting", "seed"]


@dataclass(frozen=True, eq=False, repr=False)
class Reproduction:
    sources: Sources
    plan: Plan
    quick: bool
    protocol: str
    tables: Mapping[str, pd.DataFrame]  # the first paper's, by name; empty if it was left out
    examples: Mapping[str, Ranking]  # for each setting, the first seed's runs and optimum
    adaptation: AdaptationStudy | None  # the second paper

    @cached_property
    def claims(self) -> dict[int, pd.DataFrame]:
        """For each paper that was run, its claims beside the measurements."""
        first = {1: claims_table(self.tables)} if self.tables else {}
        return first | ({2: self.adaptation.to_frame()} if self.adaptation else {})

    def to_frame(self) -> pd.DataFrame:
        """One row a claim."""
        return pd.concat(self.claims, names=["paper"]).reset_index("paper").reset_index(drop=True)

    def tally(self) -> pd.DataFrame:
        """For each paper, how many claims got each verdict."""
        claims = self.to_frame()
        counts = pd.crosstab(claims["paper"], claims["verdict"])
        return counts.reindex(columns=list(VERDICTS), fill_value=0).rename_axis(columns=None).reset_index()

    def to_json(self) -> dict[str, Any]:
        tables = {"tally": self.tally(), "claims": self.to_frame()}
        tables |= {name: self.tables[name] for name in ("ratios", "bounds") if name in self.tables}
        sources = {name: path and str(path) for name, path in vars(self.sources).items()}
        records = {name: table.to_dict("records") for name, table in tables.items()}
        return {"quick": self.quick, "sources": sources} | records

    def save(self, folder: str | Path) -> Path:
        """Write the report, and return the path of its page."""
        from .report import reproduction_report

        return write_report(reproduction_report(self), folder)

    def __repr__(self) -> str:
        return self.tally().to_string(index=False)


def reproduce(
    sources: Sources | str | Path | None = None,
    *,
    quick: bool = False,
    papers: Iterable[int] = PAPERS,
    seeds: int | None = None,
    protocol: str = "held-out",
    progress: Callable[[str], None] = lambda _: None,
) -> Reproduction:
    """Rerun the papers' experiments, on synthetic data wherever `sources` has no real data.

    A path stands for `Sources.within` that folder. `seeds` is the number of placement instances in each
    setting, and `protocol` is that of 20 Newsgroups.
    """
    if isinstance(sources, str | Path):
        sources = Sources.within(sources)
    sources, plan, papers = sources or Sources(), QUICK if quick else FULL, set(papers)
    if not papers or not papers <= set(PAPERS):
        raise InputError(f"the papers are 1 and 2, not {sorted(papers)}")
    if seeds is not None:
        check_number("seeds", seeds, 2, MAX_SEEDS, whole=True)
        plan = replace(plan, seeds=seeds)

    # Every file is read before the long part, so that a bad one costs seconds.
    if 1 in papers:
        progress("reading the data")
        streams = sources.streams(protocol)
        days = {key: sources.day(*key, plan.slots) for key in product(SETTINGS, range(plan.seeds))}
    adaptation = None
    if 2 in papers:
        adaptation = run_adaptation(
            quick, wesad=sources.wesad, elec=sources.elec, progress=lambda step: progress(f"paper 2, {step}")
        )
    if 1 not in papers:
        return Reproduction(sources, plan, quick, protocol, {}, {}, adaptation)

    progress("paper 1, learning")
    tables = study_mistakes(streams, plan)
    studies: dict[tuple[str, int], Day] = {}
    for (setting, seed), day in days.items():
        progress(f"paper 1, placement {len(studies) + 1} of {len(days)}: {setting}, seed {seed}")
        studies[setting, seed] = study_day(day, seed, plan)
    for name in studies[SETTINGS[0], 0].tables:
        stacked = pd.concat({key: study.tables[name] for key, study in studies.items()}, names=_KEYS)
        tables[name] = stacked.reset_index(_KEYS).reset_index(drop=True)
    examples = {setting: studies[setting, 0].ranking for setting in SETTINGS}
    return Reproduction(sources, plan, quick, protocol, tables, examples, adaptation)
