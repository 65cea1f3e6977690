"""The stored counterexamples, computed afresh and compared with the values that they record."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...instances.cases import stored_cases
from ...instances.files import from_fields
from ...instances.instance import Instance
from ...instances.streams.stream import Stream
from ...instances.votes import Votes
from ...online.placement.primal_dual import primal_dual
from ...online.placement.simulate import simulate
from ...solvers.solve import solve
from .bounds import bounds_of, r2_proved
from .horizon import horizon_claims
from .mistakes import classifier_votes, count_mistakes, mistake_claims
from .one_shot import one_shot_claims
from .parameters import NAMES, Parameters
from .verdicts import TOLERANCE, Claim, Inequality, Span


@dataclass(frozen=True, repr=False)
class Replay:
    name: str
    refutes: str
    inequality: Inequality  # the one that the case is meant to break
    as_stored: bool  # whether it breaks, and at the recorded values
    claims: tuple[Claim, ...]  # all that can be judged on the case

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "refutes": self.refutes,
            "as_stored": self.as_stored,
        } | self.inequality.to_json()

    def __repr__(self) -> str:
        return f"{self.name}: {self.inequality}"


def replay_cases() -> list[Replay]:
    return [replay(name, case) for name, case in stored_cases().items() if "refutes" in case]


def replay(name: str, case: dict[str, Any]) -> Replay:
    parameters = Parameters.of({key: value for key, value in case["params"].items() if key in NAMES})
    instance = from_fields(case["instance"]) if "instance" in case else None
    expected = case["expected"]
    if instance is not None and "hub" in case:
        claims = one_shot_claims(instance, {0: case["hub"]}, parameters.policy.xi)
    else:
        votes = _votes(case, parameters)
        counted = count_mistakes(votes, parameters)
        claims = mistake_claims(votes, counted, parameters)
        if instance is not None:
            run, optimum = simulate(instance, parameters.policy), Span.of(solve(instance).uninterrupted())
            claims += horizon_claims(instance, run, optimum, bounds_of(instance, parameters), counted)

    if instance is not None and "line9" in case["params"]:
        inequality = _rejected_order(instance, case["hub"], parameters)
        paid = expected["minus_lambda"][0]
        stored = paid, paid + expected["slack_4a_edge1"]
    else:
        stored = expected.get("algorithm", expected.get("mistakes")), expected["claimed_bound"]
        inequality = claims[-2].parts[0]  # each family ends with its theorem, published and corrected
        if "proof_bound" in expected:
            bound = r2_proved(votes.n_offline, parameters.learner) / 2 * counted["literal"].best_classifier
            inequality = Inequality(
                "mistakes <= r2 Gamma_min, r2 as stated", inequality.measured, Span.at(bound)
            )
    found = inequality.measured, inequality.bound.high
    agrees = all(math.isclose(*pair, rel_tol=TOLERANCE) for pair in zip(found, stored, strict=True))
    return Replay(
        name, case["refutes"], inequality, agrees and inequality.verdict == "violated", tuple(claims)
    )


def _votes(case: dict[str, Any], parameters: Parameters) -> Votes:
    """Where the case has features, its online classifiers are trained again."""
    stored = Votes(case["votes"], case["labels"])
    shared = case.get("features_shared", case.get("features"))
    if shared is None:
        return stored
    if stored.setting == "homogeneous":
        stream = Stream(shared, stored.labels, stored.votes[:, :-1].astype(float))
    else:
        features = np.hstack([shared, case.get("features_rest", shared)])
        views = np.tile(np.arange(features.shape[1]) < len(shared[0]), (stored.n_offline, 1))
        stream = Stream(features, stored.labels, stored.votes[:, :, 0].astype(float), views)
    return classifier_votes(stream, parameters)


def _rejected_order(instance: Instance, hub: int, parameters: Parameters) -> Inequality:
    """(4a) for a single classifier, if line 9 is read as using the delta that line 8 has just raised."""
    run = primal_dual(instance, hub, xi=parameters.policy.xi)
    offers = run.problem.shares[0] + run.delta
    paid = float(offers[run.placement.classifiers[0]])
    return Inequality("-lambda <= min_i (g_i + delta_i), with the raised delta", paid, Span.at(offers.min()))
