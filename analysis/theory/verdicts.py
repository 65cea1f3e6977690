"""Inequalities whose bound is an interval, and the claims that they make up."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from ...solvers.optimum import OPTIMAL_GAP, Optimum

if TYPE_CHECKING:
    import pandas as pd

TOLERANCE = OPTIMAL_GAP  # relative; anything finer would leave a proved optimum undecided
VERDICTS = ("not-applicable", "holds", "undecided", "violated")  # from the mildest


def quotient(top: float, bottom: float) -> float:
    """A constant that divides by 0, or by less, guarantees nothing."""
    return float(top) / float(bottom) if bottom > 0 else math.inf


def times(factor: float, amount: float) -> float:
    """An infinite factor makes an infinite bound, even of nothing."""
    return math.inf if factor == math.inf else factor * amount if factor else 0.0


class Span(NamedTuple):
    low: float
    high: float

    @classmethod
    def at(cls, value: float) -> "Span":
        return cls(float(value), float(value))

    @classmethod
    def of(cls, optimum: Optimum) -> "Span":
        return cls(optimum.lower, optimum.upper)

    def scaled(self, factor: float) -> "Span":
        return Span(times(factor, self.low), times(factor, self.high))

    def plus(self, amount: float) -> "Span":
        return Span(self.low + amount, self.high + amount)

    def __str__(self) -> str:
        low, high = (f"{end:,.0f}" if 1e5 <= abs(end) < 1e12 else f"{end + 0.0:,.5g}" for end in self)
        return low if low == high else f"[{low}, {high}]"


@dataclass(frozen=True)
class Inequality:
    """measured <= bound, where the bound is an interval if it contains an optimum."""

    statement: str
    measured: float
    bound: Span
    slot: int | None = None
    margin: float = 0.0  # half of the 95% interval, if `measured` is a mean over seeds
    scale: float = 0.0  # the size of the terms, if `measured` is a difference that may cancel

    @property
    def verdict(self) -> str:
        """`holds` at the low end of the bound, `violated` at the high end, or else `undecided`."""
        rounding = TOLERANCE * max(abs(self.measured), self.scale)
        if self.measured + self.margin <= self.bound.low + rounding:
            return "holds"
        return "violated" if self.measured - self.margin > self.bound.high + rounding else "undecided"

    @property
    def slack(self) -> Span:
        ends = (0.0 if math.isclose(end, self.measured) else end - self.measured for end in self.bound)
        return Span(*ends)

    @property
    def load(self) -> float:
        """The least share of the bound that is used up: above 1 is a violation."""
        return quotient(self.measured, self.bound.high) if self.measured > 0 else 0.0

    @property
    def measurement(self) -> str:
        return f"{Span.at(self.measured)}" + (f" +- {self.margin:.3g}" if self.margin else "")

    def to_json(self) -> dict[str, Any]:
        return {
            "statement": self.statement,
            "verdict": self.verdict,
            "measured": float(self.measured),
            "margin": self.margin,
            "bound": list(self.bound),
            "slack": list(self.slack),
            "slot": self.slot,
        }

    def __str__(self) -> str:
        return f"{self.measurement} against a bound of {self.bound}"


def worst(inequalities: Iterable[Inequality]) -> Inequality:
    return max(inequalities, key=lambda each: (VERDICTS.index(each.verdict), each.load))


@dataclass(frozen=True, repr=False)
class Claim:
    """A lemma or a theorem in one form. It holds if all of its parts do; without parts it does not apply."""

    name: str
    form: str  # "published", or "corrected" for a bound that is proved here
    parts: tuple[Inequality, ...] = ()
    notes: tuple[str, ...] = ()  # why it does not apply, or what the verdict rests on

    @property
    def row(self) -> tuple[str, str]:
        return self.name, self.form

    @property
    def shown(self) -> Inequality | None:
        """The part that decides; the first is the claim's headline."""
        return max(self.parts, key=lambda part: VERDICTS.index(part.verdict), default=None)

    @property
    def verdict(self) -> str:
        return "not-applicable" if self.shown is None else self.shown.verdict

    @property
    def note(self) -> str:
        return "; ".join(self.notes)

    @property
    def is_bug(self) -> bool:
        return self.form == "corrected" and self.verdict == "violated"

    def to_json(self) -> dict[str, Any]:
        nothing = dict.fromkeys(("statement", "measured", "margin", "bound", "slack", "slot"))
        return {
            "name": self.name,
            "form": self.form,
            **(nothing if self.shown is None else self.shown.to_json()),
            "verdict": self.verdict,
            "note": self.note,
            "parts": [part.to_json() for part in self.parts],
        }

    def to_row(self) -> dict[str, Any]:
        """As `to_json`, with one number a cell."""
        row = self.to_json()
        del row["parts"]
        for name in ("bound", "slack"):
            row[f"{name}_low"], row[f"{name}_high"] = row.pop(name) or (None, None)
        return row

    def __repr__(self) -> str:
        return f"{self.name}, {self.form}: {self.verdict} ({self.shown or self.note})"


def not_applicable(name: str, reason: str) -> list[Claim]:
    return [Claim(name, form, notes=(reason,)) for form in ("published", "corrected")]


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """Claims, which `findings["theorem-1", "published"]` looks up."""

    claims: tuple[Claim, ...]

    @property
    def bugs(self) -> list[str]:
        """A published bound that fails is a finding. A corrected one that fails is our fault."""
        return [repr(claim) for claim in self.claims if claim.is_bug]

    def __getitem__(self, row: tuple[str, str]) -> Claim:
        return {claim.row: claim for claim in self.claims}[row]

    def to_json(self) -> dict[str, Any]:
        claims = [claim.to_json() for claim in self.claims]
        return {"claims": claims, "tolerance": TOLERANCE, "bugs": self.bugs}

    def to_frame(self) -> "pd.DataFrame":
        """One row a claim and form."""
        import pandas as pd

        return pd.DataFrame([claim.to_row() for claim in self.claims])

    def __repr__(self) -> str:
        return "\n".join(map(repr, [claim for claim in self.claims if claim.parts] or self.claims))
