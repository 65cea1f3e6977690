"""How a paper's experimental claim is judged from measurements. Both papers get the same rule."""

from collections.abc import Iterable

import pandas as pd

from .intervals import Estimate

Finding = tuple[str, str]  # what was measured, and the verdict
Row = tuple[str, str, str, Finding]  # the figure, the claim, the case

VERDICTS = {
    "reproduces": "the paired 95% interval lies on the claimed side of 0, and the mean is at least "
    "nine tenths of any figure claimed",
    "smaller": "it lies on the claimed side, but the mean is less than that",
    "not seen": "it holds 0, or an exact claim is not met",
    "contradicted": "it lies on the other side",
    "untested": "there is no data, or too little",
}
_NEAR = 0.9  # judged by the mean, or a wide interval would confirm any figure


def verdict(estimates: Iterable[Estimate], claimed: float = 0) -> str:
    """Of the claim that each of these quantities is positive, and as large as `claimed`."""
    means, lows, highs = map(pd.Series, zip(*estimates, strict=True))
    if lows.isna().any():
        return "untested"
    if (highs < 0).any():
        return "contradicted"
    if (lows <= 0).any():
        return "not seen"
    return "smaller" if (means < _NEAR * claimed).any() else "reproduces"


def estimate_text(estimate: Estimate, form: str = ".1%") -> str:
    mean, low, high = (format(value, form) for value in estimate)
    return mean if pd.isna(estimate.low) else f"{mean} [{low}, {high}]"


def claims_frame(rows: Iterable[Row]) -> pd.DataFrame:
    flat = [(*row[:3], *row[3]) for row in rows]
    return pd.DataFrame(flat, columns=["figure", "claim", "case", "measured", "verdict"])
