"""An optimum is an interval, closed when it is proved."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from ..instances.schedule import Schedule

if TYPE_CHECKING:
    import pandas as pd

    from .decomposition.certificate import Certificate

OPTIMAL_GAP = 1e-6


def relative_gap(lower: float, upper: float) -> float:
    """(upper - lower) / |lower|: 0 where they agree, and infinite where that has no value."""
    if lower == upper:
        return 0.0
    return (upper - lower) / abs(lower) if lower and math.isfinite(lower) else math.inf


class Progress(NamedTuple):
    """The interval at one moment of a solve."""

    seconds: float
    lower: float
    upper: float

    @property
    def gap(self) -> float:
        return relative_gap(self.lower, self.upper)


@dataclass(frozen=True, eq=False, repr=False)
class Optimum:
    """The optimum lies in [lower, upper]. `upper` is the judge's price of `schedule`."""

    lower: float  # minus infinity without a bound
    upper: float  # infinity without a schedule
    schedule: Schedule | None
    seconds: float
    history: tuple[Progress, ...] = ()  # every change of the interval
    interrupted: bool = False  # by Ctrl-C
    timings: dict[str, float] = field(default_factory=dict)  # seconds by named stage, such as "build"
    certificate: "Certificate | None" = None  # from `auto`: the prices behind the root bound

    @property
    def gap(self) -> float:
        return relative_gap(self.lower, self.upper)

    @property
    def status(self) -> str:
        """`optimal` (a gap of at most 1e-6), `feasible` or `unknown`. Never a solver's word for it."""
        if self.gap <= OPTIMAL_GAP:
            return "optimal"
        return "unknown" if self.schedule is None else "feasible"

    def uninterrupted(self) -> "Optimum":
        """For a solve that is one step of a longer job: the Ctrl-C that ended it ends that job too."""
        if self.interrupted:
            raise KeyboardInterrupt
        return self

    def to_json(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "lower": self.lower,
            "upper": self.upper,
            "gap": self.gap,
            "seconds": self.seconds,
            "interrupted": self.interrupted,
            "schedule": None if self.schedule is None else self.schedule.to_json(),
        }

    def to_frame(self) -> "pd.DataFrame":
        """Both bounds over time."""
        import pandas as pd

        return pd.DataFrame([(*row, row.gap) for row in self.history], columns=[*Progress._fields, "gap"])

    def __repr__(self) -> str:
        return (
            f"optimum in [{self.lower:.8g}, {self.upper:.8g}]: {self.status}, "
            f"gap {100 * self.gap:.2g}%, {self.seconds:.2f} s"
        )
