"""The second paper's claims beside what is measured. Every verdict is computed from the tables."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from ..claims import Finding, Row, claims_frame, estimate_text, verdict
from ..intervals import mean_interval
from .recorded import RECORDED_BETA
from .synthetic import DOMAIN_PRICES, OFFLOAD_PRICES, PAPER_BETA, READINGS

NEAR_PERFECT = 0.99


def claims_table(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    checks = {
        "offloading": _offloading,
        "static_mean": _static_optimum,
        "static": _prices,
        "drift": _drift,
        "recall": _recall,
        "windows": _windows,
    }
    rows = [row for name, check in checks.items() if name in tables for row in check(tables[name])]
    rows.append(("3, 12-14", "The results on UNITE", "private data", ("nothing", "untested")))
    return claims_frame(rows)


def _where(table: pd.DataFrame, **values: Any) -> pd.DataFrame:
    return table[(table[list(values)] == pd.Series(values)).all(axis=1)]


def _exceeds(table: pd.DataFrame, value: str, factor: str, more: object, less: object) -> Finding:
    """Whether `value` is larger where `factor` is `more` than where it is `less`, replicate by replicate."""
    paired = table.pivot(index="seed" if "seed" in table else "replicate", columns=factor, values=value)
    differences = (paired[more] - paired[less]).dropna()
    if len(differences) < 2:
        return f"{value} {differences.mean():+.5f}, with no interval", "untested"
    estimate = mean_interval(differences)
    return f"{value} {estimate_text(estimate, '+.5f')}", verdict([estimate])


def _offloading(table: pd.DataFrame) -> Iterator[Row]:
    shared = _where(table, beta=PAPER_BETA)
    for reading, (maxacc, _, _) in READINGS.items():
        yield (
            "2",
            "MaxAcc beats random",
            reading,
            _exceeds(shared, "accuracy", "offloading", maxacc, "random"),
        )
    yield "2", "Random beats none", "either", _exceeds(shared, "accuracy", "offloading", "random", "none")
    for reading, (maxacc, _, _) in READINGS.items():
        accuracy = _where(shared, offloading=maxacc)["accuracy"].mean()
        finding = f"accuracy {accuracy:.4f}", "reproduces" if accuracy >= NEAR_PERFECT else "not seen"
        yield "2", f"Near-perfect ({NEAR_PERFECT}) at beta = {PAPER_BETA}", reading, finding


def _static_optimum(table: pd.DataFrame) -> Iterator[Row]:
    for best in _where(table, offload_price=OFFLOAD_PRICES[0], domain_price=DOMAIN_PRICES[0]).itertuples():
        is_met = (best.beta, best.domains) == (PAPER_BETA, 10)
        finding = f"({best.beta:g}, {best.domains})", "reproduces" if is_met else "not seen"
        yield "8, 9", f"The best (beta, n_c) is ({PAPER_BETA}, 10)", f"{best.reading}, {best.scored}", finding


def _prices(table: pd.DataFrame) -> Iterator[Row]:
    for reading, rows in _where(table, scored="in-sample", domain_price=DOMAIN_PRICES[0]).groupby("reading"):
        finding = _exceeds(rows, "reward", "offload_price", OFFLOAD_PRICES[0], OFFLOAD_PRICES[-1])
        yield "7", "A lower price earns more (by construction)", reading, finding


def _drift(table: pd.DataFrame) -> Iterator[Row]:
    noisiest = table["sigma"].max()
    for reading, rows in table.groupby("reading"):
        steady, late = _where(rows, speed=1, sigma=0), _where(rows, period=11)
        noise, speeds = _where(late, speed=1), _where(late, sigma=0)
        yield "10", "Period 1 earns more than 11", reading, _exceeds(steady, "reward", "period", 1, 11)
        yield "11", "Period 11 offloads more than 1", reading, _exceeds(steady, "beta", "period", 11, 1)
        yield "10", "Less noise earns more", reading, _exceeds(noise, "reward", "sigma", 0, noisiest)
        yield "11", "More noise offloads more", reading, _exceeds(noise, "beta", "sigma", noisiest, 0)
        yield (
            "10",
            "Slower drift earns more (speed 1 against 4)",
            reading,
            _exceeds(speeds, "reward", "speed", 1, 4),
        )


def _recall(table: pd.DataFrame) -> Iterator[Row]:
    for data, rows in _where(table, beta=RECORDED_BETA).groupby("data"):
        for reading, (maxacc, _, _) in READINGS.items():
            finding = _exceeds(rows, "recall", "offloading", maxacc, "random")
            yield "3", "MaxAcc beats random", f"{data}, {reading}", finding


def _windows(table: pd.DataFrame) -> Iterator[Row]:
    for (data, reading), rows in table.groupby(["data", "reading"]):
        case, fast, late = f"{data}, {reading}", _where(rows, speed=1.0), _where(rows, period=5)
        yield "12", "Period 1 recalls more than 5", case, _exceeds(fast, "recall", "period", 1, 5)
        yield "13", "Period 5 offloads more than 1", case, _exceeds(fast, "beta", "period", 5, 1)
        yield "14", "Period 1 earns more than 5", case, _exceeds(fast, "reward", "period", 1, 5)
        yield "12", "A slower window recalls more", case, _exceeds(late, "recall", "speed", 0.2, 1.0)
        yield "13", "A faster window offloads more", case, _exceeds(late, "beta", "speed", 1.0, 0.2)
        yield "14", "A slower window earns more", case, _exceeds(late, "reward", "speed", 0.2, 1.0)
