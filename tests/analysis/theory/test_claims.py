"""Corrected bounds hold, published ones hold where they can be proved, and broken algorithms are caught."""

import math
from dataclasses import replace

import numpy as np
import pytest

import edgeopt as eo
from edgeopt.analysis.theory.bounds import bounds_of
from edgeopt.analysis.theory.horizon import forecast_claim, horizon_claims
from edgeopt.analysis.theory.mistakes import count_mistakes, mistake_claims, stacked_claim
from edgeopt.analysis.theory.one_shot import one_shot_claims
from edgeopt.analysis.theory.parameters import Parameters
from edgeopt.analysis.theory.verdicts import Span
from edgeopt.online.learning.learn import strong_votes
from edgeopt.online.learning.vote import WeightedVote
from edgeopt.online.placement import guard, paper, primal_dual
from edgeopt.online.placement.baselines import Random
from support.brute_force import brute_force
from support.tiny import seeds, tiny_instance

DEFAULTS = Parameters.of({})


def one_shots(count, change=lambda instance: instance):
    """The lemma and then the theorem, each as published and as corrected."""
    for seed in seeds(count):
        instance = change(tiny_instance(seed, negative=False, slots=1))
        hub = int(np.random.default_rng(seed).choice(np.flatnonzero(instance.capacity[0])))
        xi = (None, 1.5, 30)[seed % 3]
        yield eo.primal_dual(instance, hub, xi=xi), one_shot_claims(instance, {0: hub}, xi)


def horizons(count):
    for seed in seeds(count):
        instance = tiny_instance(seed, negative=False)
        rho1, rho2 = np.random.default_rng(seed).choice([0, 0.3, 1, 1, 10, 10], 2)
        parameters = Parameters.of({"rho1": rho1, "rho2": rho2})
        run, optimum = eo.simulate(instance, parameters.policy), Span.at(brute_force(instance))
        yield horizon_claims(instance, run, optimum, bounds_of(instance, parameters), None)[1]


def forecasts(count, policy="forecast", startup=1):
    for seed in seeds(count):
        instance = tiny_instance(seed, negative=False).weighted(startup=startup)
        run, optimum = eo.simulate(instance, policy), Span.at(brute_force(instance))
        yield forecast_claim(instance, run, optimum, bounds_of(instance, DEFAULTS))


def random_votes(seed, groups, zeros):
    """Poor classifiers, of which one is nearly always right: the best of them matters."""
    rng = np.random.default_rng(seed)
    shape = (
        (rng.integers(1, 80), rng.integers(1, 5), 3) if groups else (rng.integers(1, 80), rng.integers(2, 9))
    )
    agreement = rng.choice([-1, 1], shape, p=[0.8, 0.2])
    agreement.reshape(shape[0], -1)[:, -1] = rng.choice([-1, 1], shape[0], p=[0.03, 0.97])
    agreement *= rng.random(shape) >= zeros
    labels = rng.choice([-1, 1], shape[0])
    return eo.Votes((agreement.T * labels).T, labels)


def judged(votes, **settings):
    parameters = Parameters.of(settings)
    return mistake_claims(votes, count_mistakes(votes, parameters), parameters)


def learnings(count):
    for seed in seeds(count):
        theta, beta1, beta2 = np.random.default_rng(seed).choice([0.05, 0.2, 0.5, 0.5, 0.9], 3)
        votes = random_votes(seed, groups=seed % 2, zeros=(0, 0.05, 0.5)[seed % 3])
        yield judged(votes, theta=theta, beta1=beta1, beta2=beta2)[1]


def stackings(count):
    for seed in seeds(count):
        stream = eo.generate_stream(300, 5, ("homogeneous", "heterogeneous")[seed % 2], drift=0, seed=seed)
        scores = -np.outer(stream.labels, [1, 1, 1, 1, -1]).astype(float)
        yield stacked_claim(replace(stream, offline_scores=scores), DEFAULTS)


def verdicts(claims):
    return {claim.verdict for claim in claims}


def test_corrected_one_shot_claims_hold():
    assert verdicts(claim for _, claims in one_shots(60) for claim in claims[1::2]) == {"holds"}


@pytest.mark.parametrize(
    ("claims", "count"), [(horizons, 100), (forecasts, 16), (learnings, 200), (stackings, 4)]
)
def test_corrected_claims_hold(claims, count):
    assert verdicts(claims(count)) == {"holds"}


def test_lemmas_hold_without_a_skip_and_theorems_1_and_4_without_delays_too():
    found = one_shots(80, lambda instance: instance.weighted(delay=0))
    assert verdicts(claim for run, claims in found if not run.skipped_full_edge for claim in claims) == {
        "holds"
    }


def test_lemmas_hold_where_no_edge_can_fill():
    found = one_shots(40, lambda each: replace(each, capacity=(each.capacity > 0) * (each.n_classifiers + 1)))
    assert verdicts(claims[0] for _, claims in found) == {"holds"}


@pytest.mark.parametrize("theta", [0.065, 0.2, 0.213])
def test_theorem_2_holds_without_zero_votes_for_a_small_theta(theta):
    assert verdicts(judged(random_votes(seed, False, 0), theta=theta)[0] for seed in seeds(80)) == {"holds"}


def test_theorem_2_holds_without_zero_votes_for_the_theta_of_hindsight():
    claims = []
    for votes in (random_votes(seed, False, 0) for seed in seeds(150)):
        if best := votes.classifier_mistakes().min():
            claims.append(judged(votes, theta=1 / (1 + math.sqrt(math.log(votes.n_offline + 1) / best)))[0])
    assert verdicts(claims) == {"holds"}
    assert not any("hindsight" in claim.note for claim in claims)


@pytest.mark.parametrize("beta", [0.2, 0.75])
def test_theorem_5_holds_if_every_classifier_errs_and_none_abstains(beta):
    claims = []
    for votes in (random_votes(seed, True, 0) for seed in seeds(100)):
        assert strong_votes(votes, beta2=beta, ties="literal").all()
        if votes.classifier_mistakes().min():
            claims.append(judged(votes, beta1=beta, beta2=beta)[0])
    assert verdicts(claims) == {"holds"}


def test_a_greedy_that_takes_the_dearest_edge_is_caught(monkeypatch):
    monkeypatch.setattr(primal_dual, "first_least", lambda x: np.where(x < np.inf, x, -1).argmax(axis=-1))
    monkeypatch.setattr(primal_dual.Filling, "skipped", lambda _: [False])
    assert any(claim.is_bug for _, claims in one_shots(20) for claim in claims)


def test_duals_that_are_never_raised_are_caught(monkeypatch):
    class Unpriced(primal_dual.Filling):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            self.delta *= 0

    monkeypatch.setattr(primal_dual, "Filling", Unpriced)
    assert "violated" in verdicts(claims[3] for _, claims in one_shots(5))


def test_a_policy_without_gates_is_caught(monkeypatch):
    monkeypatch.setattr(paper, "at_most", lambda values, _: np.ones(len(values), dtype=bool))
    assert "violated" in verdicts(horizons(60))


def test_a_vote_that_never_learns_is_caught(monkeypatch):
    monkeypatch.setattr(WeightedVote, "_record", lambda _, losses: np.zeros(losses.shape, dtype=np.int64))
    assert "violated" in verdicts(learnings(10)) & verdicts(stackings(1))


def test_the_guard_alone_keeps_a_random_proposer_within_the_ratio(monkeypatch):
    class Reckless:
        def __init__(self):
            self.guard = guard.Guard()

        def place(self, slot):
            return self.guard.approve(slot, Random().place(slot))

    assert verdicts(forecasts(12, Reckless, startup=0.1)) == {"holds"}
    monkeypatch.setattr(guard, "at_most", lambda *_: True)
    assert "violated" in verdicts(forecasts(12, Reckless, startup=0.1))
