"""Theorems 3 and 6, and the ratio of the policy `forecast`: the claims about a whole run."""

import math

import numpy as np

from ...instances.instance import Instance
from ...online.placement.simulate import Simulation
from .bounds import Bounds, dearest_startups, gated_cost, has_negative_costs
from .mistakes import LITERAL_READING, Mistakes
from .verdicts import Claim, Inequality, Span, not_applicable

NAMES = {"homogeneous": "theorem-3", "heterogeneous": "theorem-6"}
NEGATIVE_COSTS = "it assumes costs of at least 0, and the instance has a negative one"
VOID = "the constant is infinite, so the claim says nothing"
_READING = (
    "our reading: slot 0 pays its start-ups, every hub is tried from the same state, "
    "and the gates are waived where nothing that passes them fits"
)


def horizon_claims(
    instance: Instance, run: Simulation, optimum: Span, bounds: Bounds, counted: dict[str, Mistakes] | None
) -> list[Claim]:
    """`run` is of the policy `paper`. Without mistakes counted, the claims cover the placement part."""
    name = NAMES[instance.setting]
    if has_negative_costs(instance.costs):
        return not_applicable(name, NEGATIVE_COSTS)
    whole = optimum.scaled(bounds.corrected)
    if counted is None:
        headlines = [Inequality("cost <= (UP/LOW) optimum", run.cost, whole)]
    else:
        headlines = [
            Inequality(
                f"{each.ties} ties: cost + mistakes <= (UP/LOW) optimum + their corrected bound",
                run.cost + instance.mistake_weight * each.made,
                whole.plus(instance.mistake_weight * each.bound),
            )
            for each in counted.values()
        ]
    steps = (
        Inequality("cost <= what the gates allow this run", run.cost, Span.at(_allowed_by_gates(run))),
        Inequality("cost <= UP", run.cost, Span.at(bounds.ceiling)),
        Inequality("LOW <= optimum", bounds.floor, optimum),
    )
    return [
        _published(instance, run.cost, optimum, bounds, counted["literal"] if counted else None),
        Claim(name, "corrected", (*headlines, *steps), _void(bounds.corrected)),
    ]


def forecast_claim(instance: Instance, run: Simulation, optimum: Span, bounds: Bounds) -> Claim:
    """`run` is of a policy that keeps the spending guard."""
    guard = run.policy.guard
    budget, ratio = sum(guard.allowances), guard.beta * bounds.forecast
    restarts = instance.n_slots * sum(dearest_startups(instance.costs))
    unproved = budget - sum(guard.lower_bounds)
    parts = (
        Inequality("cost <= beta (1 + lambda) optimum", run.cost, optimum.scaled(ratio)),
        Inequality("cost <= the guard's budget", run.cost, Span.at(budget)),
        Inequality(
            "cost <= optimum + T max C + the solves' gaps", run.cost, optimum.plus(restarts + unproved)
        ),
    )
    constants = f"lambda = {bounds.forecast - 1:.4g}, beta = {guard.beta:.4g}"
    return Claim("forecast", "corrected", parts, (constants, *_void(ratio)))


def _published(
    instance: Instance, cost: float, optimum: Span, bounds: Bounds, mistakes: Mistakes | None
) -> Claim:
    is_homogeneous, weight = instance.setting == "homogeneous", instance.mistake_weight
    whole, part = ("r", "r3") if is_homogeneous else ("R", "r6")
    if mistakes is None:
        factor, notes = bounds.placement, ["no stream, so the placement part only"]
        claimed = Inequality(f"cost <= {part} optimum", cost, optimum.scaled(factor))
        if claimed.verdict == "violated":
            outright = Inequality("", cost, optimum.scaled(bounds.published)).verdict
            notes.append(f"with {whole} = {bounds.published:.4g} for {part}: {outright}")
    else:
        factor, notes = bounds.published, [LITERAL_READING]
        claimed = Inequality(
            f"cost + mistakes <= {whole} (optimum + fewest mistakes)",
            cost + weight * mistakes.made,
            optimum.plus(weight * mistakes.optimal).scaled(factor),
        )
        notes += ["r2 has the factor 2 of its proof"] * is_homogeneous
        notes += [f"a mistake weighs {weight:g}, where the paper has 1"] * (weight != 1)
    return Claim(NAMES[instance.setting], "published", (claimed,), (*_void(factor), *notes, _READING))


def _allowed_by_gates(run: Simulation) -> float:
    bill, waived = run.bill, np.array(run.policy.waived)
    running = bill.by_slot - bill.classifier_startup - bill.hub_startup
    return gated_cost(
        run.policy, running, bill.classifier_startup[waived].sum(), bill.hub_startup[waived].sum()
    )


def _void(constant: float) -> tuple[str, ...]:
    return (VOID,) if constant == math.inf else ()
