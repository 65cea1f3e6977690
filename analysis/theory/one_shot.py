"""Lemmas 1 and 2 and Theorems 1 and 4: the claims about one slot around a given hub."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from ...instances.instance import Instance
from ...online.placement.primal_dual import PrimalDual, primal_dual
from ...online.placement.rounding import at_most
from ...solvers.problems import one_shot_optimum
from .bounds import r1
from .verdicts import Claim, Inequality, Span, not_applicable, quotient, worst

Check = Callable[[PrimalDual, Span], Iterator[Inequality]]

NAMES = {"homogeneous": ("lemma-1", "theorem-1"), "heterogeneous": ("lemma-2", "theorem-4")}
_DUAL_READING = "our reading: lambda takes delta before its update, and the unset multipliers are even shares"
_UPDATE_READING = "our reading: the update of delta divides by Q xi"


def one_shot_claims(instance: Instance, hubs: Mapping[int, int], xi: float | None = None) -> list[Claim]:
    """Run Algorithm 1 or 5 in each slot of `hubs`, around that slot's hub, and keep the worst."""
    lemma, theorem = NAMES[instance.setting]
    usable = {slot: hub for slot, hub in hubs.items() if instance.classifier_cost[slot].min() >= 0}
    if not usable:
        reason = "it assumes costs of at least 0, and every slot has a negative one"
        return not_applicable(lemma, reason) + not_applicable(theorem, reason)
    runs = {slot: primal_dual(instance, hub, xi=xi, slot=slot) for slot, hub in usable.items()}
    optima = {slot: Span.of(one_shot_optimum(instance, hub, slot)) for slot, hub in usable.items()}
    left_out = len(hubs) - len(usable)

    def claim(name: str, form: str, check: Check, *notes: str) -> Claim:
        by_statement = defaultdict(list)
        for slot, run in runs.items():
            for part in check(run, optima[slot]):
                by_statement[part.statement].append(replace(part, slot=slot))
        if not by_statement:
            return Claim(name, form, notes=("it needs xi above 1",))
        failing = {
            part.slot for parts in by_statement.values() for part in parts if part.verdict == "violated"
        }
        if failing and len(runs) > 1:
            notes = (f"fails in {len(failing)} of {len(runs)} slots", *notes)
        if left_out:
            notes = (*notes, f"slots left out for their negative costs: {left_out}")
        return Claim(name, form, tuple(map(worst, by_statement.values())), notes)

    feasibility = claim(lemma, "published", _own_duals, _DUAL_READING)
    if feasibility.verdict == "violated":
        lost = sum(not _is_repairable(run) for run in runs.values())
        repair = (
            f"no multipliers would do in {lost} of {len(runs)} slots" if lost else "other shares would do"
        )
        feasibility = replace(feasibility, notes=(*feasibility.notes, repair))
    return [
        feasibility,
        claim(lemma, "corrected", _certificate),
        claim(theorem, "published", _published_ratio, _UPDATE_READING),
        claim(theorem, "corrected", _corrected_ratio),
    ]


def _own_duals(run: PrimalDual, _: Span | None = None) -> Iterator[Inequality]:
    """The placement is feasible, or the judge would not have priced it. This is (4a) or (8a)."""
    allowed = run.problem.certificate(run.delta).minus_lambda
    yield worst(
        Inequality("-lambda_k <= min_i (g_ki + delta_i)", paid, Span.at(limit))
        for paid, limit in zip(run.minus_lambda, allowed, strict=True)
    )


def _is_repairable(run: PrimalDual) -> bool:
    """Whether any split of the delays among the classifiers makes the algorithm's own duals feasible."""
    problem = run.problem
    lacking = (run.minus_lambda[:, None] - problem.operating - run.delta).clip(min=0) * (problem.room > 0)
    opening = problem.vote_delay + problem.sample_delay
    offline = lacking[: problem.n_classifiers - problem.n_online].sum(axis=0)
    everyone = at_most(lacking.sum(axis=0), opening + problem.sample_delay * bool(problem.n_online))
    return bool((at_most(offline, opening) & everyone).all())


def _certificate(run: PrimalDual, optimum: Span) -> Iterator[Inequality]:
    yield Inequality("certificate <= optimum", run.certificate.value, optimum, scale=run.cost)
    yield Inequality("B <= optimum", float(run.problem.floor()), optimum)
    if not run.skipped_full_edge:
        yield from (replace(part, statement=f"without a skip: {part.statement}") for part in _own_duals(run))


def _published_ratio(run: PrimalDual, optimum: Span) -> Iterator[Inequality]:
    if run.xi > 1:
        yield Inequality("cost <= xi/(xi - 1) optimum", run.cost, optimum.scaled(r1(run.xi)))


def _corrected_ratio(run: PrimalDual, optimum: Span) -> Iterator[Inequality]:
    problem, cost, ratio = run.problem, run.cost, r1(run.xi)
    if run.xi > 1:
        shares, alone = problem.shares, problem.alone()
        kappa = float(np.divide(alone, shares, out=np.ones_like(alone), where=shares > 0).max())
        paid = float(shares[np.arange(len(shares)), run.placement.classifiers].sum())
        covered = optimum.plus(run.dual_value - problem.certificate(run.delta).value)
        yield Inequality("cost <= kappa r1 (optimum + V)", cost, covered.scaled(kappa * ratio))
        yield Inequality("cost <= r1 (optimum + V) + cost - P", cost, covered.scaled(ratio).plus(cost - paid))
        yield Inequality("|P / r1 - H4| <= 0", abs(paid / ratio - run.dual_value), Span.at(0), scale=paid)
        if not run.skipped_full_edge:
            yield Inequality("without a skip: cost <= kappa r1 optimum", cost, optimum.scaled(kappa * ratio))
    spread = quotient(float(problem.ceiling()), float(problem.floor()))
    yield Inequality("cost <= (U/B) optimum", cost, optimum.scaled(spread))
