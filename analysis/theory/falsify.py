"""Search small instances for the worst ratio of a policy, and shrink what is found."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...instances.errors import InputError, check_number, known
from ...instances.files import save, to_fields
from ...instances.instance import SETTINGS, Instance
from ...online.placement.one_slot import solve_slot
from ...online.placement.references import NoFixedPlacementError
from ...online.plugins import label
from .guarantee import Guarantee, Reading
from .small import Space, simplifications

if TYPE_CHECKING:
    import pandas as pd

TIME_LIMIT = 30.0
_SEARCH_SHARE = 0.75  # of the time; the rest is for shrinking
_PATIENCE = 120  # steps without progress before a fresh start
_PROGRESS = 1.002
_STEPS_PAST_VIOLATION = 100
_CLIMBING_SEEDS = 8
_PROBED_STARTS = 8
_KEPT = 0.99  # of the worst load, when an instance that refutes nothing is shrunk


@dataclass(frozen=True, eq=False, repr=False)
class Falsification:
    """A counterexample if `refuted`, and otherwise the instance that came closest. That proves nothing."""

    guarantee: Guarantee
    instance: Instance
    reading: Reading  # of `instance`
    worst_ratio: float  # before shrinking
    seeds: int  # behind each mean; 1 for a deterministic policy
    trials: int
    seconds: float

    @property
    def refuted(self) -> bool:
        return self.reading.inequality.verdict == "violated"

    @property
    def cost(self) -> float:
        return self.reading.inequality.measured

    @property
    def ratio(self) -> float:
        return self.reading.ratio

    def save(self, path: str | Path) -> None:
        save(self.instance, path)

    def to_json(self) -> dict[str, Any]:
        names = ("refuted", "cost", "ratio", "worst_ratio", "seeds", "trials", "seconds")
        return {
            "policy": label(self.guarantee.policy),
            "claim": self.guarantee.name,
            **{name: getattr(self, name) for name in names},
            **self.reading.inequality.to_json(),
            "optimum": list(self.reading.optimum),
            "instance": {name: np.asarray(item).tolist() for name, item in to_fields(self.instance).items()},
        }

    def to_frame(self) -> "pd.DataFrame":
        """One row."""
        import pandas as pd

        return pd.DataFrame([self.to_json()]).drop(columns="instance")

    def __repr__(self) -> str:
        outcome = "refuted" if self.refuted else "not refuted, which proves nothing"
        cost = f"mean cost over {self.seeds} seeds" if self.seeds > 1 else "cost"
        return (
            f"{label(self.guarantee.policy)}, {self.guarantee.statement}: {outcome} "
            f"({self.trials:,} instances, {self.seconds:.1f} s)\n{self.instance}\n"
            f"{cost} {self.reading.inequality}; optimum {self.reading.optimum}, ratio {self.ratio:.5g} "
            f"({self.worst_ratio:.5g} before shrinking)"
        )


def falsify(
    policy: Any,
    claim: Any,
    *,
    additive: float = 0,
    setting: str | None = None,
    edges: int = 3,
    classifiers: int = 3,
    slots: int = 4,
    largest: int = 10_000,
    seeds: int = 100,
    seed: int = 0,
    time_limit: float | None = None,
    trials: int | None = None,
    settings: Mapping[str, Any] | None = None,
    on_progress: Callable[[str], None] = lambda _: None,
    **parameters: Any,
) -> Falsification:
    """Look for an instance on which `policy` costs more than `claim` x optimum + `additive`.

    `claim` is a number, "theorem-1", -3, -4 or -6, "forecast", or a function from an instance to a ratio.
    The sizes are the most that is tried. A randomised policy is judged by its mean over `seeds` runs.
    The search gets 30 s unless it has a number of `trials`, under which the result is repeatable.
    """
    guarantee = Guarantee.of(policy, claim, additive, {**(settings or {}), **parameters})
    setting = known(setting or guarantee.setting or "homogeneous", SETTINGS, "setting")
    if guarantee.setting not in (None, setting):
        raise InputError(f"{guarantee.name} is about the {guarantee.setting} setting")
    check_number("seed", seed, whole=True)
    check_number("seeds", seeds, 2, 100_000, whole=True)
    check_number("the time limit", time_limit or 0)
    check_number("trials", 1 if trials is None else trials, 1, whole=True)
    if time_limit is None:
        time_limit = TIME_LIMIT if trials is None else math.inf
    space = Space(setting, edges, classifiers, slots, largest)
    space = replace(space, slots=1) if guarantee.is_one_shot else space
    return _Search(guarantee, space, seed, seeds, time_limit, trials or math.inf, on_progress).run()


class _Find(NamedTuple):
    instance: Instance
    reading: Reading

    @property
    def load(self) -> float:
        return self.reading.inequality.load

    @property
    def refutes(self) -> bool:
        """With twice the margin of a mean, so that fresh seeds are likely to agree."""
        inequality = self.reading.inequality
        return replace(inequality, margin=2 * inequality.margin).verdict == "violated"


class _Search:
    """Hill climbing from random starts. Seeds that have steered the search never judge its result."""

    def __init__(
        self,
        guarantee: Guarantee,
        space: Space,
        seed: int,
        seeds: int,
        time_limit: float,
        most_trials: float,
        on_progress: Callable[[str], None],
    ) -> None:
        self.guarantee, self.space, self.seeds, self.on_progress = guarantee, space, seeds, on_progress
        self.time_limit, self.most_trials = time_limit, most_trials
        self.rng, self.unused_seeds, self.trials = np.random.default_rng(seed), count(), 0
        self.is_random = any(guarantee.is_random(self._start([0]).instance) for _ in range(_PROBED_STARTS))
        self.started = time.perf_counter()  # after the solver's first call, which may compile it

    def run(self) -> Falsification:
        best = self._confirm(self._climb())
        while not best.refutes and self._may_search():
            self.on_progress(f"{self.trials:,} instances, {best.load:.1%} of the bound")
            found = self._climb()
            if found.load > best.load:
                best = max(best, self._confirm(found), key=lambda each: (each.refutes, each.load))
        self.on_progress(f"shrinking an instance of ratio {best.reading.ratio:.5g}")
        trail = self._shrink(best)
        small = self._confirm(trail[-1])
        while best.refutes and len(trail) > 1 and small.reading.inequality.verdict != "violated":
            trail = trail[: -max(1, len(trail) // 4)]
            small = self._confirm(trail[-1])
        origin = f"found by falsify: {label(self.guarantee.policy)} against {self.guarantee.statement}"
        return Falsification(
            self.guarantee,
            replace(small.instance, origin=origin),
            small.reading,
            worst_ratio=best.reading.ratio,
            seeds=self.seeds if self.is_random else 1,
            trials=self.trials,
            seconds=self._seconds,
        )

    def _climb(self) -> _Find:
        seeds = self._fresh_seeds(_CLIMBING_SEEDS)
        here, patience, steps_left = self._start(seeds), _PATIENCE, _STEPS_PAST_VIOLATION
        while patience and steps_left and self._may_search():
            there = self._try(self.space.neighbour(here.instance, self.rng), seeds)
            patience, steps_left = patience - 1, steps_left - here.refutes
            if there and there.load >= here.load:
                patience = _PATIENCE if there.load > _PROGRESS * here.load else patience
                here = there
        return here

    def _shrink(self, find: _Find) -> list[_Find]:
        """Ever simpler instances that still refute the claim, or that still come as close."""
        trail, seeds = [find], self._fresh_seeds(self.seeds if find.refutes else _CLIMBING_SEEDS)
        passed = 0  # steps that have failed are tried again only after all the others
        while True:
            for index, instance in islice(enumerate(simplifications(trail[-1].instance)), passed, None):
                if self._seconds > self.time_limit:
                    return trail
                simpler = self._try(instance, seeds)
                if simpler and (simpler.refutes if find.refutes else simpler.load >= _KEPT * find.load):
                    trail.append(simpler)
                    passed = index
                    break
            else:
                if not passed:
                    return trail
                passed = 0

    def _confirm(self, find: _Find) -> _Find:
        """On fresh seeds. A refutation gets them all, in case the policy is only seldom random."""
        if not (self.is_random or find.refutes):
            return find
        reading = self._read(find.instance, list(islice(self.unused_seeds, self.seeds)))
        self.is_random |= reading.inequality.margin > 0
        return _Find(find.instance, reading)

    def _start(self, seeds: Sequence[int]) -> _Find:
        while not (find := self._try(self.space.draw(self.rng), seeds)):
            pass
        return find

    def _try(self, instance: Instance, seeds: Sequence[int]) -> _Find | None:
        self.trials += 1
        try:
            return _Find(instance, self._read(instance, seeds))
        except NoFixedPlacementError:
            return None

    def _read(self, instance: Instance, seeds: Sequence[int]) -> Reading:
        return self.guarantee.read(instance, seeds, lambda each: solve_slot(each.costs))

    def _fresh_seeds(self, wanted: int) -> list[int]:
        return list(islice(self.unused_seeds, wanted if self.is_random else 1))

    def _may_search(self) -> bool:
        return self.trials < self.most_trials and self._seconds < _SEARCH_SHARE * self.time_limit

    @property
    def _seconds(self) -> float:
        return time.perf_counter() - self.started
