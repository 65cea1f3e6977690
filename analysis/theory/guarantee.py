"""A ratio that someone claims for a policy: cost <= ratio(instance) x optimum + additive."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...instances.errors import InputError, check_number, known
from ...instances.instance import Instance
from ...online.placement.catalogue import POLICIES
from ...online.placement.certificate import OneShot
from ...online.placement.guard import startup_ratio
from ...online.placement.paper import Paper
from ...online.placement.primal_dual import default_xi, one_shot_cost
from ...online.placement.simulate import simulate
from ...online.plugins import Configured, label, load_module, running_user_code
from ...solvers.optimum import Optimum
from ...solvers.problems import one_shot_optimum
from ..intervals import mean_interval
from .bounds import bounds_of, known_optimum, r1
from .parameters import NAMES, Parameters
from .small import take
from .verdicts import Inequality, Span, worst

_SETTING_OF = {
    "theorem-1": "homogeneous",
    "theorem-3": "homogeneous",
    "theorem-4": "heterogeneous",
    "theorem-6": "heterogeneous",
}
_SYMBOLS = {
    "theorem-1": "r1",
    "theorem-3": "r",
    "theorem-4": "r4",
    "theorem-6": "R",
    "forecast": "(1 + lambda)",
}
_ONE_SHOT = ("theorem-1", "theorem-4")
_CHOICES = f"a number above 0, {', '.join(_SETTING_OF)}, forecast or FILE.py:FUNCTION"
_PROBES = 4  # runs that must agree before a policy that leaves slot.rng alone counts as deterministic


class Reading(NamedTuple):
    """A guarantee on one instance."""

    inequality: Inequality
    optimum: Span

    @property
    def ratio(self) -> float:
        return self.inequality.measured / self.optimum.high if self.optimum.high > 0 else math.nan


@dataclass(frozen=True, eq=False)
class Guarantee:
    name: str
    policy: Configured
    ratio: Callable[[Instance], float] | None  # None for a one-shot theorem, whose ratio depends on the hub
    additive: float
    parameters: Parameters

    @classmethod
    def of(cls, policy: Any, claim: Any, additive: float, settings: Mapping[str, Any]) -> "Guarantee":
        """Each of `settings` goes to the policy if it takes it, and to the constants of a theorem."""
        check_number("the additive constant", additive)
        configured = Configured(policy, POLICIES.accepted(policy, settings))
        name = _claim_name(claim)
        constants = {key: value for key, value in settings.items() if key.lower() in map(str.lower, NAMES)}
        constants = constants if name in _SETTING_OF else {}
        for key in sorted(set(settings).difference(configured.parameters, constants)):
            raise InputError(f"the setting {key!r} is no free parameter of {label(policy)} or of the claim")
        parameters, built = Parameters.of(constants), POLICIES.build(configured)
        if isinstance(built, Paper):  # its spec may set rho and xi
            parameters = replace(parameters, policy=built)
        if name in _ONE_SHOT and (parameters.policy.xi or 2) <= 1:
            raise InputError(f"{name} needs xi above 1")
        return cls(name, configured, _ratio_function(claim, name, parameters), additive, parameters)

    @property
    def setting(self) -> str | None:
        """The only one that the claim speaks of, if it is a theorem."""
        return _SETTING_OF.get(self.name)

    @property
    def is_one_shot(self) -> bool:
        return self.ratio is None

    @property
    def statement(self) -> str:
        ratio = _SYMBOLS.get(self.name, self.name)
        return f"cost <= {ratio} x optimum" + (f" + {self.additive:g}" if self.additive else "")

    def is_random(self, instance: Instance) -> bool:
        costs = set()
        for seed in range(_PROBES):
            run = simulate(instance, self.policy, seed=seed)
            costs.add(run.cost)
            if run.randomised or len(costs) > 1:
                return True
        return False

    def read(self, instance: Instance, seeds: Sequence[int], solve: Callable[[Instance], Optimum]) -> Reading:
        """By the mean over `seeds`. A one-shot claim takes each slot as an instance, and keeps the worst."""
        if self.ratio is None:
            readings = [self._read_slot(instance, slot, seeds) for slot in range(instance.n_slots)]
            deciding = worst(reading.inequality for reading in readings)
            return next(reading for reading in readings if reading.inequality is deciding)
        costs = [simulate(instance, self.policy, seed=seed).cost for seed in seeds]
        ratio = self.ratio(instance)
        optimum = known_optimum(instance, solve(instance).uninterrupted(), costs)
        return self._mean(costs, [optimum], [optimum.scaled(ratio)])

    def _read_slot(self, instance: Instance, slot: int, seeds: Sequence[int]) -> Reading:
        alone = take(instance, "t", [slot])
        placements = [simulate(alone, self.policy, seed=seed).schedule[0] for seed in seeds]

        @cache
        def at_hub(hub: int) -> tuple[Span, Span]:
            xi = self.parameters.policy.xi or float(default_xi(OneShot.of(alone.costs, hub).room))
            optimum = Span.of(one_shot_optimum(alone, hub))
            return optimum, optimum.scaled(r1(xi))

        optima, bounds = zip(*(at_hub(placement.hub) for placement in placements), strict=True)
        return self._mean([one_shot_cost(alone.costs, each) for each in placements], optima, bounds, slot)

    def _mean(
        self, costs: list[float], optima: Sequence[Span], bounds: Sequence[Span], slot: int | None = None
    ) -> Reading:
        """There is one optimum and bound for all of the costs, or one for each."""
        bound, optimum = (Span(*np.mean(spans, axis=0).tolist()) for spans in (bounds, optima))
        excess = np.subtract(costs, [each.high for each in bounds] if len(bounds) > 1 else 0)
        estimate = mean_interval(excess) if np.ptp(excess) else None
        margin = estimate.high - estimate.mean if estimate else 0.0
        mean = float(np.mean(costs))
        return Reading(Inequality(self.statement, mean, bound.plus(self.additive), slot, margin), optimum)


def _claim_name(claim: Any) -> str:
    if callable(claim):
        return label(claim)
    with suppress(TypeError, ValueError):
        if 0 < float(claim) < math.inf:
            return f"{float(claim):.12g}"
    text = str(claim).strip()
    if ".py:" in text.lower():
        return text
    spelling = text.lower().replace(" ", "-").replace("_", "-")
    if spelling in ("theorem-2", "theorem-5", "lemma-1", "lemma-2"):
        raise InputError(
            f"{spelling} is no ratio of a placement policy; verify checks it, and needs no claim"
        )
    if spelling not in (*_SETTING_OF, "forecast"):
        raise InputError(f"unknown claim {claim!r}; a claim is {_CHOICES}")
    return spelling


def _ratio_function(claim: Any, name: str, parameters: Parameters) -> Callable[[Instance], float] | None:
    if callable(claim) or ".py:" in name.lower():
        return _guarded(claim if callable(claim) else _load_function(name), name)
    if name in _SETTING_OF:
        return None if name in _ONE_SHOT else lambda instance: bounds_of(instance, parameters).published
    if name == "forecast":
        return lambda instance: 1 + startup_ratio(instance)
    return lambda _: float(claim)


def _load_function(spec: str) -> Callable[[Instance], Any]:
    file, _, name = spec.rpartition(":")
    module = load_module(Path(file).expanduser())
    functions = {key: item for key, item in vars(module).items() if callable(item)}
    own = [key for key, item in functions.items() if getattr(item, "__module__", None) == module.__name__]
    return functions[name if name in functions else known(name, own, f"function in {file},")]


def _guarded(function: Callable[[Instance], Any], name: str) -> Callable[[Instance], float]:
    def ratio(instance: Instance) -> float:
        with running_user_code(f"claim {name}"):
            value = function(instance)
            if isinstance(value, bool) or not isinstance(value, Real) or not float(value) >= 0:
                raise InputError(f"it must return a ratio, a number of at least 0, not {value!r}")
        return float(value)

    return ratio
