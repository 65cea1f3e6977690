"""The first paper's placement experiments on one instance, as tidy tables."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...instances.arrays import Ints
from ...instances.instance import Instance
from ...instances.judge import COMPONENTS, edge_loads, judge
from ...instances.schedule import Schedule
from ...online.placement.primal_dual import primal_dual
from ...online.placement.simulate import Controller, simulate
from ...solvers.problems import one_shot_optimum
from ..run.ranking import Ranking, run
from ..theory.bounds import r1, theorem_bounds
from .plan import Plan

BASELINES = ("delay-only", "oc-only", "random", "olsa")  # the paper's
POLICIES = ("paper", *BASELINES, "forecast", "delay-only-greedy", "oc-only-greedy")
# Each of these minimises one part of the cost or none, so no weight changes what it decides.
_BLIND_TO_WEIGHTS = ("delay-only", "oc-only", "random")
HOURS_A_SLOT = 0.25


@dataclass(frozen=True, eq=False)
class Day:
    """One instance's results. docs/reproduce.md lists the tables."""

    ranking: Ranking
    tables: Mapping[str, pd.DataFrame]


def study_day(instance: Instance, seed: int, plan: Plan) -> Day:
    ranking = run(instance, POLICIES, work_limit=plan.work_limit, seed=seed)
    ranking.optimum.uninterrupted()
    paper = ranking.runs["paper"].schedule
    weighted = list(_weighted_schedules(ranking, plan))
    tables = {
        "ratios": ranking.to_frame().drop(columns=["online", "seconds"]),
        "bounds": _bounds(ranking),
        "slots": pd.concat(
            _by_slot(instance, policy=name, cost=ranking.runs[name].bill.by_slot) for name in POLICIES
        ),
        "weights": pd.DataFrame([_weighted_row(instance, *entry) for entry in weighted]),
        "rho": pd.DataFrame({"rho2": rho, "cost": simulate(instance, rho2=rho).cost} for rho in plan.rhos),
        "switches": pd.concat(
            _by_slot(instance, weight=weight, **switches(schedule))
            for part, weight, name, schedule in weighted
            if (part, name) == ("startup", "paper")
        ),
        "times": _times(instance),
        "occupation": _by_slot(instance, **occupation(instance, paper)),
    }
    return Day(ranking, tables)


def switches(schedule: Schedule) -> dict[str, Ints]:
    """For each slot, 1 if the hub or any classifier moved. The first slot has nothing to move from."""
    moved = np.diff(schedule.classifiers, axis=0, prepend=schedule.classifiers[:1]).any(axis=1)
    return {"hub": 1 * (np.diff(schedule.hub, prepend=schedule.hub[0]) != 0), "classifiers": 1 * moved}


def occupation(instance: Instance, schedule: Schedule) -> dict[str, Ints]:
    """For each slot, how many edges host offline and online classifiers."""
    offline, online = np.split(schedule.classifiers, [instance.n_offline], axis=1)
    if instance.setting == "homogeneous":
        online = schedule.hub[:, None]
    groups = {"offline": offline, "online": online}
    return {kind: (edge_loads(edges, instance.n_edges) > 0).sum(axis=1) for kind, edges in groups.items()}


def _weighted_schedules(ranking: Ranking, plan: Plan) -> Iterator[tuple[str, float, str, Schedule]]:
    for part in COMPONENTS:
        for weight in plan.weights:
            instance = ranking.instance.weighted(**{part: weight})
            for name in ("paper", *BASELINES):
                is_known = weight == 1 or name in _BLIND_TO_WEIGHTS
                yield (
                    part,
                    weight,
                    name,
                    (ranking.runs[name] if is_known else simulate(instance, name)).schedule,
                )


def _weighted_row(instance: Instance, part: str, weight: float, policy: str, schedule: Schedule) -> dict:
    """The cost under the weight, and its parts before the weight."""
    cost = judge(instance.weighted(**{part: weight}), schedule).total
    row = {"part": part, "weight": weight, "policy": policy, "cost": cost}
    return row | judge(instance, schedule).by_component


def _bounds(ranking: Ranking) -> pd.DataFrame:
    bounds, guard = theorem_bounds(ranking.instance), ranking.runs["forecast"].policy.guard
    paper, forecast = ranking.ratio("paper"), ranking.ratio("forecast")
    rows = [
        ("paper", "one slot", *_worst_slot(ranking.instance, ranking.runs["paper"].schedule)),
        ("paper", "published", paper.low, paper.high, bounds.placement),
        ("paper", "corrected", paper.low, paper.high, bounds.corrected),
        ("forecast", "guard", forecast.low, forecast.high, guard.beta * bounds.forecast),
    ]
    return pd.DataFrame(rows, columns=["policy", "form", "ratio_low", "ratio_high", "bound"])


def _worst_slot(instance: Instance, schedule: Schedule) -> tuple[float, ...]:
    """Algorithm 1 or 5 around the chosen hub: its ratio and its bound, in the worst slot."""
    slots = []
    for slot, hub in enumerate(schedule.hub.tolist()):
        found, best = primal_dual(instance, hub, slot=slot), one_shot_optimum(instance, hub, slot)
        slots.append((found.cost / best.upper, found.cost / best.lower, r1(found.xi)))
    return max(slots, key=lambda slot: slot[0] / slot[2])


def _times(instance: Instance) -> pd.DataFrame:
    """Seconds in each slot: for the whole decision, and for Algorithm 1 or 5 around the chosen hub."""
    controller, clock = Controller("paper"), []
    for slot in range(instance.n_slots):
        start = time.perf_counter()
        hub = controller.place(instance, slot).hub
        placed = time.perf_counter()
        primal_dual(instance, hub, slot=slot)
        clock.append((placed - start, time.perf_counter() - placed))
    whole, one_shot = np.transpose(clock)
    return _by_slot(instance, whole=whole, one_shot=one_shot)


def _by_slot(instance: Instance, **columns: object) -> pd.DataFrame:
    return pd.DataFrame({"hour": HOURS_A_SLOT * np.arange(instance.n_slots), **columns})
