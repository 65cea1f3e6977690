"""The second paper's experiments together, and their result."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ...instances.errors import check_number
from ...online.adaptation.offloading import METRICS, OFFLOADING
from ...online.adaptation.windows import Windows, turning_series
from ..intervals import mean_interval
from ..style import save_figure
from ..tables import save_csv
from .claims import claims_table
from .clusters import cluster_optimum_table, cluster_training_table
from .controllers import controller_table, drifting_episodes
from .figures import figures
from .recorded import RECORDED_BETA, SPEEDS, recall_table, stand_ins, window_table
from .synthetic import (
    PAPER_BETA,
    SIGMAS,
    Setup,
    drift_table,
    offloading_table,
    static_tables,
    training_table,
)

QUICK_SEEDS = range(3)


@dataclass(frozen=True, eq=False, repr=False)
class AdaptationStudy:
    """Tidy tables by name; docs/adaptation.md lists them. The summary compares offloading at `beta`."""

    tables: Mapping[str, pd.DataFrame]
    beta: float

    def __repr__(self) -> str:
        return f"AdaptationStudy({', '.join(self.tables)})"

    def to_frame(self) -> pd.DataFrame:
        """The paper's claims beside the measurements."""
        return claims_table(self.tables)

    def to_json(self) -> dict[str, Any]:
        """Means over the replicates: of the circle data if the study has it, and else of the recording."""
        shares = self.tables["offloading" if "offloading" in self.tables else "recall"]
        shares, runs = shares[shares["beta"] == self.beta], self.tables["controllers"]
        runs = runs[runs["seed"].notna()] if "offloading" in self.tables else runs
        metrics = [metric for metric in METRICS if metric in shares]
        offloading = {name: _estimates(shares[shares["offloading"] == name], metrics) for name in OFFLOADING}
        controllers = {}
        for name, rows in runs.groupby("controller"):
            by_seed = rows.groupby("seed", dropna=False).mean(numeric_only=True)
            others = by_seed.drop(columns="reward").mean().dropna().to_dict()
            controllers[name] = _estimates(by_seed, ["reward"]) | {"ratio": None} | others
        metric = runs["metric"].iloc[0]
        summary = {"beta": self.beta, "offloading": offloading, "metric": metric, "controllers": controllers}
        if "training" in self.tables:
            summary["training"] = {
                source: _estimates(rows, ["accuracy"]) | rows[["up", "down"]].mean().to_dict()
                for source, rows in self.tables["training"].groupby("trained_on")
            }
        if "optimum" in self.tables:
            summary["static"] = self.tables["optimum"].to_dict("records")
        return summary

    def save(self, folder: str | Path) -> None:
        """Write each table and the claims as CSV, and each figure as PDF and PNG."""
        for name, table in {**self.tables, "claims": self.to_frame()}.items():
            save_csv(table, Path(folder, f"{name}.csv"))
        for name, figure in figures(self.tables):
            for suffix in ("pdf", "png"):
                save_figure(figure, Path(folder, f"{name}.{suffix}"))


def _estimates(rows: pd.DataFrame, columns: Sequence[str]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for column in columns:
        found[column], *found[f"{column}_interval"] = mean_interval(rows[column].dropna())
    return found


def summarise_adaptation(
    setup: Setup | None = None, beta: float = PAPER_BETA, *, static: bool = False
) -> AdaptationStudy:
    """Training, offloading and the controllers on the circle data, on three seeds by default."""
    check_number("beta", beta, 0, 1)
    setup = setup or Setup(QUICK_SEEDS)
    tables = {
        "training": training_table(setup),
        "offloading": offloading_table(setup, beta),
        "controllers": controller_table(drifting_episodes(setup), setup.prices),
    }
    return AdaptationStudy(tables | (static_tables(setup) if static else {}), beta)


def study_recording(
    windows: Windows,
    name: str = "recording",
    setup: Setup | None = None,
    beta: float = RECORDED_BETA,
    metric: str = "recall",
    speeds: Sequence[float] = SPEEDS,
    *,
    clusters: bool = False,
    static: bool = False,
) -> AdaptationStudy:
    """The policies, the controllers and, at each of `speeds`, Figures 12-14 on one recorded series.

    `clusters` adds the training of local domains, and `static` the optimum of reward (2) over them.
    """
    check_number("beta", beta, 0, 1)
    setup = setup or Setup()
    prices = setup.prices
    tables = {
        "controllers": controller_table({(name, None): windows.episode(metric=metric)}, prices),
        "recall": recall_table(name, [windows], beta),
    }
    if clusters:
        tables["training"] = cluster_training_table(windows.series, setup)
    if static:
        tables["optimum"] = cluster_optimum_table(windows.series, setup)
    if speeds:
        tables["windows"] = window_table(name, [windows], prices, speeds)
    return AdaptationStudy(tables, beta)


def run_adaptation(
    quick: bool = False,
    *,
    wesad: str | Path | None = None,
    elec: str | Path | None = None,
    setup: Setup | None = None,
    beta: float = PAPER_BETA,
    progress: Callable[[str], None] = lambda _: None,
) -> AdaptationStudy:
    """Every experiment of the paper, on ten seeds, or on three seeds and coarser grids if `quick`.

    UNITE is private. The files `wesad` and `elec` stand in for it, or a synthetic stream if neither is given.
    """
    setup = setup or (Setup(QUICK_SEEDS) if quick else Setup())
    recordings, speeds = stand_ins(wesad, elec, setup.learner), SPEEDS[::2] if quick else SPEEDS
    progress("training, offloading, the controllers and the static grid")
    tables = dict(summarise_adaptation(setup, beta, static=True).tables)
    progress("the drift grid")
    tables["drift"] = drift_table(setup, SIGMAS[::10] if quick else SIGMAS)
    for name, windows in recordings.items():
        progress(name)
        for key, table in study_recording(windows, f"{name} (stand-in)", setup, speeds=speeds).tables.items():
            tables[key] = pd.concat([tables[key], table], ignore_index=True) if key in tables else table
    if not recordings:
        progress(name := "synthetic stream")
        series = (turning_series(seed, minutes=40 if quick else 120) for seed in setup.seeds)
        streams = [Windows(stream, radius=5, learner=setup.learner) for stream in series]
        tables["recall"] = recall_table(name, streams)
        tables["windows"] = window_table(name, streams, setup.prices, speeds)
    return AdaptationStudy(tables, beta)
