"""The competitive ratios that are claimed for an instance, computed without running or solving anything."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ...instances.arrays import Floats
from ...instances.costs import Costs
from ...instances.instance import Instance
from ...online.learning.paper import Paper as Learner
from ...online.placement.certificate import OneShot
from ...online.placement.guard import startup_ratio
from ...online.placement.paper import Paper as Policy
from ...online.placement.primal_dual import default_xi
from ...solvers.optimum import Optimum
from .parameters import Parameters
from .verdicts import Span, quotient, times

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Bounds:
    """A constant is infinite where it guarantees nothing: after a division by 0, or with negative costs."""

    setting: str
    xi: float  # the smallest over slots and hubs
    sigma: float  # or sigma1
    d_max: float
    one_shot: float  # r1 or r4
    mistakes: float  # r2 as Appendix C proves it, or r5
    placement: float  # r3 or r6
    ceiling: float  # UP: the most that the policy `paper` can pay
    floor: float  # LOW: the least that any schedule can pay
    forecast: float  # 1 + lambda, the ratio of the policy `forecast` with exact one-slot solves

    @property
    def published(self) -> float:
        """r or R."""
        return max(self.mistakes, self.placement)

    @property
    def corrected(self) -> float:
        """UP / LOW, a ratio that the policy `paper` does keep."""
        return quotient(self.ceiling, self.floor)

    def to_json(self) -> dict[str, float]:
        """By the paper's symbols."""
        if self.setting == "homogeneous":
            symbols = {"sigma": self.sigma, "r1": self.one_shot, "r2_stated": self.mistakes / 2}
            symbols |= {"r2_proved": self.mistakes, "r3": self.placement, "r": self.published}
        else:
            symbols = {"sigma1": self.sigma, "r4": self.one_shot, "r5": self.mistakes}
            symbols |= {"r6": self.placement, "R": self.published}
        ours = {"corrected": self.corrected, "forecast": self.forecast}
        return {"xi": self.xi, "D_max": self.d_max} | symbols | ours

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.to_json().items(), columns=["constant", "value"])

    def __repr__(self) -> str:
        return ", ".join(f"{name} = {value:.4g}" for name, value in self.to_json().items())


def theorem_bounds(instance: Instance, **parameters: Any) -> Bounds:
    """The published constants and the corrected ratios, under parameters such as rho1 and theta."""
    return bounds_of(instance, Parameters.of(parameters))


def bounds_of(instance: Instance, parameters: Parameters) -> Bounds:
    costs, policy = instance.costs, parameters.policy
    xi, sigma, d_max = policy.xi or _least_xi(costs), _sigma(costs), _d_max(costs)
    placement = (1 + quotient(1, policy.rho1)) * (1 + quotient(1, policy.rho2) + d_max) * r1(xi) * sigma
    floor, ceiling = _total_range(costs, policy)
    is_void = has_negative_costs(costs)
    return Bounds(
        setting=instance.setting,
        xi=xi,
        sigma=sigma,
        d_max=d_max,
        one_shot=r1(xi),
        mistakes=(r5 if costs.n_online else r2_proved)(instance.n_offline, parameters.learner),
        placement=math.inf if is_void else placement,
        ceiling=math.inf if is_void else ceiling,
        floor=floor,
        forecast=1 + startup_ratio(costs),
    )


def has_negative_costs(costs: Costs) -> bool:
    return bool(costs.classifier.min() < 0 or costs.hub.min() < 0)


def known_optimum(instance: Instance, optimum: Optimum, achieved: Iterable[float]) -> Span:
    """The solver's interval, narrowed by what policies achieved, and by 0 if nothing is negative."""
    upper = min(optimum.upper, *achieved)
    lower = optimum.lower if has_negative_costs(instance.costs) else max(optimum.lower, 0.0)
    return Span(min(lower, upper), upper)


def r1(xi: float) -> float:
    """And r4."""
    return quotient(xi, xi - 1)


def r2_proved(n_offline: int, learner: Learner) -> float:
    """Theorem 3 states half of this."""
    return 2 * (math.log(1 / learner.theta) + math.log(n_offline + 1)) / (1 - learner.theta)


def r5(n_offline: int, learner: Learner) -> float:
    def level(beta: float, experts: int) -> float:
        return (1 + beta) / beta + 2 * math.log(experts) / (1 - beta)

    return level(learner.beta2, 3) * level(learner.beta1, n_offline)


def gated_cost(policy: Policy, running: Floats, waived_classifiers: float, waived_hub: float) -> float:
    """The most that a run pays in all, given each slot's running cost and the start-ups of waived slots."""
    hub_gate, classifier_gate = quotient(1, policy.rho1), quotient(1, policy.rho2)
    saved_up = float(running[:-1].sum())  # the last slot's cost pays for no move
    classifier_startups = times(classifier_gate, saved_up) + waived_classifiers
    hub_startups = times(hub_gate, saved_up + classifier_startups) + waived_hub
    return float(running.sum()) + classifier_startups + hub_startups


def dearest_startups(costs: Costs) -> tuple[float, float]:
    """Of all the classifiers, and of the hub."""
    return float(costs.classifier_startup.max(axis=1).sum()), float(costs.hub_startup.max())


def _least_xi(costs: Costs) -> float:
    """The hub on the roomiest edge leaves the least max Q."""
    room = costs.capacity - (np.arange(costs.n_edges) == costs.capacity.argmax(axis=1)[:, None])
    return float(default_xi(room).min())


def _sigma(costs: Costs) -> float:
    together = costs.classifier.sum(axis=1)
    dearest = together + costs.delay.sum(axis=2) + costs.dispatch * (2 if costs.n_online else 1)
    return max(map(quotient, dearest.max(axis=1), together.min(axis=1)))


def _d_max(costs: Costs) -> float:
    cheapest = costs.classifier.min(axis=1)
    if cheapest.min() <= 0:
        return math.inf
    return max(2.0, float((costs.hub / (cheapest * costs.n_classifiers)).max()))


def _total_range(costs: Costs, policy: Policy) -> tuple[float, float]:
    """LOW and UP."""
    least, most = np.transpose([_running_range(costs, slot) for slot in range(costs.n_slots)])
    needed = np.minimum(costs.capacity[:-1], costs.n_classifiers + 1)
    most_waived = 1 + int((costs.capacity[1:] < needed).any(axis=1).sum())
    classifiers, hub = dearest_startups(costs)
    floor = least.sum() + costs.classifier_startup.min(axis=1).sum() + costs.hub_startup.min()
    return float(floor), gated_cost(policy, most, most_waived * classifiers, most_waived * hub)


def _running_range(costs: Costs, slot: int) -> tuple[float, float]:
    """B_t and U_t: what any placement pays in the slot, start-ups aside."""
    hubs = np.flatnonzero(costs.capacity[slot])
    problem = OneShot.of(costs, hubs, slot)
    hub_costs = costs.hub[slot, hubs] + (2 + costs.hub_needs_samples) * costs.dispatch[slot, hubs]
    if costs.hub_needs_samples:  # they reach the hub's edge anyway
        is_elsewhere = np.arange(costs.n_edges) != hubs[:, None]
        problem = replace(problem, sample_delay=problem.sample_delay * is_elsewhere)
    return (hub_costs + problem.floor()).min(), (hub_costs + problem.ceiling()).max()
