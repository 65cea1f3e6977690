"""How far a cost is from an optimum that is known only as an interval."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..solvers.optimum import Optimum

if TYPE_CHECKING:
    from ..online.placement.simulate import Simulation


@dataclass(frozen=True, repr=False)
class Ratio:
    """The competitive ratio lies in [low, high]. Both are None unless the optimum is proved positive."""

    low: float | None
    high: float | None
    difference: tuple[float, float]  # the interval of cost - optimum, which always has a meaning

    @classmethod
    def between(cls, cost: float, lower: float, upper: float) -> "Ratio":
        """Of the cost of a feasible schedule, to an optimum in [lower, upper]."""
        upper = min(upper, cost)  # the schedule itself bounds the optimum
        if math.isclose(lower, upper, rel_tol=1e-12):
            lower = upper
        difference = (cost - upper, cost - lower)
        return cls(cost / upper, cost / lower, difference) if lower > 0 else cls(None, None, difference)

    @property
    def interval(self) -> tuple[float, float] | None:
        return None if self.low is None or self.high is None else (self.low, self.high)

    def to_json(self) -> dict[str, Any]:
        return {"ratio": self.interval and list(self.interval), "difference": list(self.difference)}

    def __format__(self, _: str) -> str:
        """The interval alone, for a table."""
        if self.interval is None:
            return "optimum + [{:.6g}, {:.6g}]".format(*self.difference)
        return "[{:.4f}, {:.4f}]".format(*self.interval)

    def __repr__(self) -> str:
        return (
            f"ratio in {self}"
            if self.interval
            else f"cost in {self}; no ratio without a positive lower bound"
        )


def ratio(run: "Simulation | float", optimum: Optimum) -> Ratio:
    """[cost/upper, cost/lower] where the lower bound is positive, and otherwise only the difference."""
    return Ratio.between(float(getattr(run, "cost", run)), optimum.lower, optimum.upper)  # type: ignore[arg-type]
