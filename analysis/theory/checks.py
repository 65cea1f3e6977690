"""Every claim on one instance: run the algorithms, bound the optimum, and gather the verdicts."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

from ...instances.instance import Instance
from ...instances.streams.stream import Stream
from ...online.placement.simulate import simulate
from ...solvers.optimum import Optimum
from . import horizon, mistakes
from .bounds import Bounds, bounds_of, has_negative_costs, known_optimum
from .one_shot import one_shot_claims
from .parameters import Parameters
from .verdicts import Claim, Findings, Span, not_applicable

Stage = Callable[[str], AbstractContextManager]

PAPERS_CLAIMS = (
    "lemma-1",
    "theorem-1",
    "theorem-2",
    "theorem-3",
    "lemma-2",
    "theorem-4",
    "theorem-5",
    "theorem-6",
)
ROWS = (
    *((name, form) for name in PAPERS_CLAIMS for form in ("published", "corrected")),
    ("forecast", "corrected"),
    ("stacked", "corrected"),
)
_NO_STREAM = "it is about mistakes, and there is no stream"


@dataclass(frozen=True, eq=False, repr=False)
class Verification(Findings):
    instance: Instance
    bounds: Bounds
    optimum: Span  # of the placement cost; of the worst slot for a user's one-shot claim
    parameters: Parameters

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {
            "constants": self.bounds.to_json(),
            "optimum": list(self.optimum),
            "parameters": self.parameters.to_json(),
        }


def check_claims(
    instance: Instance,
    stream: Stream | None,
    parameters: Parameters,
    solved: Callable[[Instance], Optimum],
    stage: Stage = nullcontext,
) -> Verification:
    """One claim for each of `ROWS`."""
    counted, has_ratio = None, not has_negative_costs(instance.costs)
    if stream is None:
        claims = not_applicable(mistakes.NAMES[instance.setting], _NO_STREAM)
        claims.append(Claim("stacked", "corrected", notes=(_NO_STREAM,)))
    else:
        stream.check_matches(instance)
        claims, counted = _learn(stream, parameters, stage)
    with stage("Running the policies"):
        paper = simulate(instance, parameters.policy)
        forecast = simulate(instance, "forecast") if has_ratio else None
    with stage(f"Solving each of {instance.n_slots:,} slots around its hub"):
        claims += one_shot_claims(
            instance, dict(enumerate(paper.schedule.hub.tolist())), parameters.policy.xi
        )

    bounds = bounds_of(instance, parameters)
    optimum = known_optimum(instance, solved(instance), [run.cost for run in (paper, forecast) if run])
    claims += horizon.horizon_claims(instance, paper, optimum, bounds, counted)
    if forecast is None:
        claims.append(Claim("forecast", "corrected", notes=(horizon.NEGATIVE_COSTS,)))
    else:
        claims.append(horizon.forecast_claim(instance, forecast, optimum, bounds))
    return Verification(_every_row(claims, other_setting(instance)), instance, bounds, optimum, parameters)


def check_stream(stream: Stream, parameters: Parameters, stage: Stage = nullcontext) -> Findings:
    """The claims about mistakes, which need no instance."""
    claims, _ = _learn(stream, parameters, stage)
    return Findings(_every_row(claims, "it needs an instance, or a stream of the other setting"))


def other_setting(instance: Instance) -> str:
    return f"it is about the other setting, and the instance is {instance.setting}"


def _learn(
    stream: Stream, parameters: Parameters, stage: Stage
) -> tuple[list[Claim], dict[str, mistakes.Mistakes]]:
    with stage(f"Learning from {stream.n_samples:,} samples"):
        votes = mistakes.classifier_votes(stream, parameters)
        counted = mistakes.count_mistakes(votes, parameters)
        claims = mistakes.mistake_claims(votes, counted, parameters)
        return [*claims, mistakes.stacked_claim(stream, parameters)], counted


def _every_row(claims: list[Claim], why_missing: str) -> tuple[Claim, ...]:
    by_row = {claim.row: claim for claim in claims}
    return tuple(by_row.get(row) or Claim(*row, notes=(why_missing,)) for row in ROWS)
