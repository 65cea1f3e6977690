"""Theorems 2 and 5, and the bound of the learner `stacked`: the claims about mistakes."""

import math
from dataclasses import asdict, dataclass

import numpy as np

from ...instances.arrays import Bools
from ...instances.streams.stream import Stream
from ...instances.votes import TIES, Signs, Votes, is_wrong
from ...online.learning.learn import learn, strong_votes, weighted_vote
from ...online.learning.stacked import stacked_bound
from ...online.learning.vote import mistake_bound
from .bounds import r5
from .parameters import Parameters
from .verdicts import Claim, Inequality, Span

NAMES = {"homogeneous": "theorem-2", "heterogeneous": "theorem-5"}
LITERAL_READING = "as printed, a vote or a result of 0 is no mistake"


@dataclass(frozen=True, eq=False)
class Mistakes:
    """Algorithm 4 or 8 on given votes, under one rule for ties."""

    ties: str
    made: int
    best_classifier: int  # Gamma_min or Upsilon_min
    optimal: int  # H_M*
    bound: float  # the corrected one
    zero_votes: int  # samples with a vote of 0, at either level

    @classmethod
    def of(cls, votes: Votes, parameters: Parameters, ties: str) -> "Mistakes":
        learner = parameters.learner
        discounts = {name: getattr(learner, name) for name in ("theta", "beta1", "beta2")}
        wrong = weighted_vote(votes, **discounts, ties=ties).wrong
        counts = votes.classifier_mistakes(ties)
        if votes.setting == "homogeneous":
            voters, best, discount = votes.votes, counts.min(), learner.theta
            has_zero = _has_zero(voters)
        else:
            voters, discount = strong_votes(votes, beta2=learner.beta2, ties=ties), learner.beta1
            inner = [
                math.floor(mistake_bound(least, 3, learner.beta2) + 1e-9) for least in counts.min(axis=1)
            ]
            best = (inner + _unpenalised(is_wrong(voters, votes.labels, ties), votes.votes, ties)).min()
            has_zero = _has_zero(voters) | _has_zero(votes.votes).any(axis=1)
        bound = mistake_bound(best, voters.shape[1], discount) + _unpenalised(wrong, voters, ties)
        made, fewest = int(wrong.sum()), int(counts.min())
        return cls(ties, made, fewest, votes.optimal_mistakes(ties), float(bound), int(has_zero.sum()))


def classifier_votes(stream: Stream, parameters: Parameters) -> Votes:
    """They depend on neither the weights nor the rule for ties."""
    votes = learn(stream, "paper", **asdict(parameters.learner)).votes
    assert votes is not None
    return votes


def count_mistakes(votes: Votes, parameters: Parameters) -> dict[str, Mistakes]:
    """By rule for ties, the chosen one first."""
    order = sorted(TIES, key=lambda ties: ties != parameters.ties)
    return {ties: Mistakes.of(votes, parameters, ties) for ties in order}


def mistake_claims(votes: Votes, counted: dict[str, Mistakes], parameters: Parameters) -> list[Claim]:
    name, literal, k = NAMES[votes.setting], counted["literal"], votes.n_offline
    best, notes = literal.best_classifier, [LITERAL_READING]
    corrected = [
        Inequality(_corrected_statement(votes.setting, each.ties), each.made, Span.at(each.bound))
        for each in counted.values()
    ]
    if votes.setting == "homogeneous":
        log, theta = math.log(k + 1), parameters.learner.theta
        statement = "mistakes <= (2 + 2 sqrt(2 ln(K+1))) Gamma_min + 2 ln(K+1)"
        bound = (2 + 2 * math.sqrt(2 * log)) * best + 2 * log
        hindsight = math.sqrt(best) / (math.sqrt(best) + math.sqrt(log)) if best else 0.0
        if not math.isclose(theta, hindsight):
            notes.append(f"theta is {theta:g}, where the proof picks {hindsight:.3g} in hindsight")
    else:
        statement, bound = "mistakes <= r5 Upsilon_min", r5(k, parameters.learner) * best
        if not literal.zero_votes:
            limit = Span.at(r5(k, parameters.learner) * max(1, best))
            corrected.append(
                Inequality("no zero votes: mistakes <= r5 max(1, Upsilon_min)", literal.made, limit)
            )
    if literal.zero_votes:
        notes.append(f"samples with a zero vote: {literal.zero_votes:,}")
    return [
        Claim(name, "published", (Inequality(statement, literal.made, Span.at(bound)),), tuple(notes)),
        Claim(name, "corrected", tuple(corrected)),
    ]


def stacked_claim(stream: Stream, parameters: Parameters) -> Claim:
    shared = {name: getattr(parameters.learner, name) for name in ("theta", "C", "kernel", "width")}
    run = learn(stream, "stacked", **shared)
    assert run.votes is not None
    bound = Span.at(stacked_bound(run.votes, shared["theta"]))
    statement = "strict ties: mistakes <= WM(Gamma_min, K + 2, theta)"
    return Claim("stacked", "corrected", (Inequality(statement, run.mistakes, bound),))


def _corrected_statement(setting: str, ties: str) -> str:
    is_strict = ties == "strict"
    if setting == "homogeneous":
        bound = "WM(Gamma_min, K + 1, theta)"
    else:
        bound = f"WM({'floor(WM(Upsilon_min, 3, beta2))' if is_strict else 'Lbar'}, K, beta1)"
    return f"{ties} ties: mistakes <= {bound}{'' if is_strict else ' + Z'}"


def _has_zero(voters: Signs) -> Bools:
    return (voters == 0).any(axis=-1)


def _unpenalised(wrong: Bools, voters: Signs, ties: str) -> np.ndarray:
    """Z: the mistakes at which an abstainer keeps its weight, so that the total need not fall enough."""
    return (wrong & _has_zero(voters) & (ties == "literal")).sum(axis=0)
