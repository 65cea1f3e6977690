"""The Lagrangian relaxation of a problem: its prices, the bound that they prove, and what they rule out."""

from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from ...instances.arrays import Floats
from .certificate import Certificate
from .layouts import Knapsack, bound_openings, price_layouts
from .paths import apply_prices, costs_through, costs_to_go, price_seats
from .point import Point
from .pool import IS_HUB, LOAD, N_FEATURES, Pool, count_type
from .problem import CLOSED, Problem
from .rounds import iterate
from .steps import Stepper
from .stepsizes import inertia, stepper_for, typical_cost

_MAX_LAYOUTS = 80  # for a slot
_CYCLE = 5  # rounds
_WORTH_SHARING = 0.015  # work in a round, past which two threads gain more than their meetings cost
_RULED_OUT = 1e25  # stands for infinity in single precision


class Valuation(NamedTuple):
    """What the subproblems cost under one set of prices."""

    bound: float
    weight: Floats  # T x I x N, the priced cost of hosting
    after: Floats  # T x I x N, each classifier's cost to go
    paths: Floats  # N, each classifier's cheapest path
    prices: Floats  # T x F x I, on the layouts' features
    by_hub: Floats  # T x I, a bound on the layouts with each hub


@dataclass(eq=False)
class Relaxation:
    """After any change to `problem`, call `settle`: it brings `value` up to date."""

    problem: Problem
    point: Point
    pool: Pool
    stepper: Stepper
    unit: float  # a typical cost
    inertia: float  # how many times longer than usual a choice lasts
    offset: Floats  # T x 1 x N, taken off the costs so that single precision is enough
    rates: Floats  # T x 3, the knapsacks' own prices
    sack: Knapsack
    value: Valuation = None  # type: ignore[assignment]
    _recent: tuple[float, ...] = ()  # the bounds of this cycle of rounds
    _total: Point | None = None  # and the sum of its points

    @classmethod
    def of(cls, problem: Problem) -> Self:
        """The relaxation of a copy of `problem`, before any step."""
        slots, edges, n = problem.host.shape
        unit = typical_cost(problem)
        return cls(
            problem.window(slice(None)),
            Point.first(problem, unit),
            Pool.empty(slots, 8, edges, count_type(n)),
            stepper_for(problem, unit),
            unit,
            inertia(problem, unit),
            offset=problem.host.min(axis=1, keepdims=True),
            rates=np.tile([0, 0, unit], (slots, 1)),
            sack=Knapsack.of(problem),
        )

    def copy(self, sack: Knapsack) -> Self:
        """An unsettled copy that works in `sack`, which only one thread may use at a time."""
        return replace(
            self,
            problem=self.problem.window(slice(None)),
            point=self.point.window(0, len(self.rates)),
            pool=self.pool.resized(4),
            rates=self.rates.copy(),
            value=None,  # type: ignore[arg-type]
            sack=sack,
            _total=None,
        )

    def window(self, start: int, stop: int) -> Self:
        """An unsettled and independent copy of some slots."""
        slots = slice(start, stop)
        problem = self.problem.window(slots)
        return type(self)(
            problem,
            self.point.window(start, stop),
            self.pool.resized(4, slots),
            stepper_for(problem, self.unit),
            self.unit,
            self.inertia,
            self.offset[slots],
            self.rates[slots].copy(),
            Knapsack.of(problem),
        )

    @property
    def bound(self) -> float:
        return self.value.bound

    @property
    def size(self) -> int:
        """About how many numbers a copy holds."""
        return 6 * self.problem.host.size + self.pool.features.size

    @property
    def work(self) -> float:
        """About how many seconds a round takes. It is a count, so the machine's load cannot change it."""
        slots, edges, n = self.problem.host.shape
        live = np.count_nonzero(self.problem.highest)
        smoothing = 1e-9 * slots * (edges + 10) * n
        moving = 2.5e-9 * live * (n + 3 * self.problem.seat.shape[1])
        mixing = 9e-8 * int(self.pool.size.sum())
        pricing = (7e-8 if self.problem.n_online else 2e-8) * live * (n + 15)
        return 1.5e-4 + pricing + self.stepper.steps * (smoothing + moving + mixing)

    def settle(self) -> None:
        problem, point = self.problem, self.point
        problem.propagate()
        self._recent, self._total = (), None
        self._load_stepper(self.stepper)
        dead = problem.highest == CLOSED
        point.x[dead] = point.link[dead] = point.seating[dead] = point.rebate[:-1][dead] = 0
        for by_seat in (point.seat, point.seat_link):
            by_seat *= ~dead[:, None]
        self._evaluate()

    def step(self, helper: Executor | None = None) -> None:
        """One round: move the prices against the pooled layouts, then look for better layouts.

        A helper makes a long round faster, and leaves its outcome the same.
        """
        self._recent += (self.bound,)
        helper = helper if helper and self.work > _WORTH_SHARING else None
        iterate(self.stepper, self.point, self.pool, self.value.prices, helper)
        self._total = Point(
            *(map(np.add, self._total, self.point) if self._total else map(np.copy, self.point))
        )
        if len(self._recent) == _CYCLE:
            if list(self._recent) != sorted(self._recent):  # among ties the points circle: go to their centre
                self.point = Point(*(total / np.float32(_CYCLE) for total in self._total))
            self._recent, self._total = (), None
        self._evaluate(helper)

    def hasten(self) -> None:
        """Move the prices ten times as fast from now on."""
        self.unit *= 10
        self.rates[:, 2] = self.unit
        self._load_stepper(stepper_for(self.problem, self.unit))

    def shrink(self, cutoff: float) -> None:
        """Rule out every choice that would lift the bound above `cutoff`."""
        problem, value = self.problem, self.value
        slack = cutoff - value.bound + 1e-9 * (self.unit + abs(cutoff))
        least = value.by_hub.min(axis=1, keepdims=True)
        # The hub's own path, with its real start-ups in place of their prices.
        hub_weight = (value.by_hub - least - value.prices[:, IS_HUB])[:, :, None]
        through = costs_through(hub_weight, problem.hub_startup[:, None].copy(), 0 * self.point.rebate)
        problem.hub[through[:, :, 0] > slack] = np.inf
        # A classifier's path needs its edge to be open, or labelled, in every slot.
        by_level = np.full((*problem.hub.shape, 2), np.inf)
        bound_openings(problem, self.sack, value.prices, self.rates, value.by_hub, by_level)
        opening = np.repeat(by_level - least[:, :, None], [problem.first_online, problem.n_online], axis=2)
        through = costs_through(value.weight + opening, problem.host_startup, self.point.rebate)
        problem.host[through > value.paths + slack] = np.inf
        self.settle()

    def certificate(self) -> Certificate:
        """The current prices. They prove the bound by themselves as long as nothing is ruled out."""
        point = self.point
        return Certificate(
            self.bound,
            link=point.link.transpose(0, 2, 1).astype(float),
            load=point.load[:, 0].astype(float),
            online_load=point.load[:, 1].astype(float),
            hub_move=np.minimum(point.hub_move[:-1], self.problem.hub_startup),
            seat_link=point.seat_link.astype(float),
            seating=point.seating.astype(float),
            rebate=point.rebate[:-1].astype(float),
        )

    def _load_stepper(self, stepper: Stepper) -> None:
        problem = self.problem
        self.stepper = stepper._replace(
            host=np.minimum(problem.host - self.offset, _RULED_OUT).astype(np.float32),
            seat=problem.seat.astype(np.float32),
            capacity=(problem.capacity * (problem.highest > CLOSED)).astype(np.float32),
        )

    def _evaluate(self, helper: Executor | None = None) -> None:
        problem, (slots, edges, _) = self.problem, self.problem.host.shape
        if self.pool.size.max() + 3 > self.pool.cost.shape[1] < _MAX_LAYOUTS:
            self.pool = self.pool.resized(8)
        weight, after = np.empty(problem.host.shape), np.empty(problem.host.shape)
        prices, by_hub = np.empty((slots, N_FEATURES, edges)), np.empty((slots, edges))
        apply_prices(problem, self.point, weight, prices)
        orders = prices[:, LOAD].argsort(axis=1, kind="stable")
        price = partial(price_layouts, problem, self.pool, prices, orders, self.rates, by_hub)
        middle = slots // 2 if helper else 0
        first_half = helper.submit(price, Knapsack.of(problem), 0, middle) if helper else None
        price(self.sack, middle, slots)
        costs_to_go(weight, problem.host_startup, self.point.rebate, after)
        paths = (weight[0] + after[0]).min(axis=0)
        seats = price_seats(problem, self.point, np.empty(problem.seat.shape))
        if first_half:
            first_half.result()
        self.value = Valuation(
            float(by_hub.min(axis=1).sum() + paths.sum() + seats), weight, after, paths, prices, by_hub
        )
