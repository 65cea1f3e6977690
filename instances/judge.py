"""The one function that checks and prices a schedule. No other figure is shown to users."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from .arrays import Floats, Ints, describe_shape
from .costs import Costs
from .errors import InputError
from .instance import Instance
from .schedule import Schedule

if TYPE_CHECKING:
    import pandas as pd

COMPONENTS = {
    "operating": ("classifier_operating", "hub_operating"),
    "delay": ("sample_delay", "vote_delay", "label_delay", "hub_delay"),
    "startup": ("classifier_startup", "hub_startup"),
}


class InfeasibleError(InputError):
    """A schedule or a placement breaks the instance's constraints."""


@dataclass(frozen=True, eq=False, repr=False)
class Bill:
    """What a schedule costs. Each term has one entry a slot."""

    classifier_operating: Floats
    hub_operating: Floats
    sample_delay: Floats  # samples to the edges that need them (u)
    vote_delay: Floats  # votes to the hub (v)
    label_delay: Floats  # true labels to the heterogeneous online classifiers (U)
    hub_delay: Floats  # answers from the hub, and true labels to it
    classifier_startup: Floats
    hub_startup: Floats

    @property
    def by_slot(self) -> Floats:
        return np.sum(list(vars(self).values()), axis=0)

    @property
    def total(self) -> float:
        return float(self.by_slot.sum())

    @property
    def by_component(self) -> dict[str, float]:
        """Totals of operating cost, delay and start-ups."""
        return {
            component: float(sum(getattr(self, term).sum() for term in terms))
            for component, terms in COMPONENTS.items()
        }

    def to_frame(self) -> "pd.DataFrame":
        """One row a slot, one column a term."""
        import pandas as pd

        by_slot = self.by_slot
        return pd.DataFrame({"slot": np.arange(len(by_slot)), **vars(self), "total": by_slot})

    def __repr__(self) -> str:
        parts = ", ".join(f"{name} {cost:.7g}" for name, cost in self.by_component.items())
        return f"cost {self.total:.7g} ({parts})"


def judge(problem: Instance | Costs, schedule: Schedule) -> Bill:
    """Price `schedule`, or raise `InfeasibleError` with the slot and the cause."""
    costs = problem.costs
    check_feasible(costs, schedule)
    first_classifiers, first_hub = _previous_edges(costs)
    return _price(
        costs,
        np.arange(costs.n_slots),
        schedule.classifiers,
        schedule.hub,
        np.vstack([first_classifiers, schedule.classifiers[:-1]]),
        np.append(first_hub, schedule.hub[:-1]),
    )


def price_options(costs: Costs, classifiers: Ints, hubs: Ints) -> Bill:
    """Price many candidates for slot 0, one a row, each entered from `costs.previous`. Checks nothing."""
    return _price(costs, np.zeros(len(hubs), dtype=np.int64), classifiers, hubs, *_previous_edges(costs))


def check_feasible(costs: Costs, schedule: Schedule, first_slot: int = 0) -> None:
    """Raise `InfeasibleError` unless the schedule fits. Messages number the slots from `first_slot`."""
    expected = (costs.n_slots, costs.n_classifiers)
    if schedule.classifiers.shape != expected:
        raise InfeasibleError(
            f"the schedule places {describe_shape(schedule.classifiers.shape)} (slots x classifiers), "
            f"but the instance has {describe_shape(expected)}"
        )
    edges = np.column_stack([schedule.classifiers, schedule.hub])
    for slot, column in np.argwhere(edges >= costs.n_edges):
        guest = "the hub" if column == costs.n_classifiers else f"classifier {column}"
        raise InfeasibleError(
            f"slot {first_slot + slot}: {guest} is on edge {edges[slot, column]}, "
            f"but the edges are 0 to {costs.n_edges - 1}"
        )
    load = edge_loads(edges, costs.n_edges)
    for slot, edge in np.argwhere(load > costs.capacity):
        raise InfeasibleError(
            f"slot {first_slot + slot}: edge {edge} hosts {load[slot, edge]}, the hub included if it is "
            f"there, but its capacity is {costs.capacity[slot, edge]}"
        )


def edge_loads(edges: Ints, n_edges: int) -> Ints:
    """For each row of `edges`, how often it names each edge."""
    rows = len(edges)
    cells = edges + n_edges * np.arange(rows)[:, None]
    return np.bincount(cells.ravel(), minlength=rows * n_edges).reshape(rows, n_edges)


def _previous_edges(costs: Costs) -> tuple[Ints, Ints]:
    if costs.previous is None:  # -1 is no edge, so everything starts up
        return np.full(costs.n_classifiers, -1), np.array([-1])
    return costs.previous.classifiers, np.array([costs.previous.hub])


def _price(
    costs: Costs, slots: Ints, classifiers: Ints, hubs: Ints, classifiers_before: Ints, hubs_before: Ints
) -> Bill:
    each = np.arange(costs.n_classifiers)
    dispatch = costs.dispatch[slots]
    voting = edge_loads(classifiers, costs.n_edges) > 0
    learning = edge_loads(classifiers[:, costs.first_online :], costs.n_edges) > 0
    sampled = voting | (costs.hub_needs_samples & (np.arange(costs.n_edges) == hubs[:, None]))
    moved = classifiers != classifiers_before
    return Bill(
        classifier_operating=costs.classifier[slots[:, None], each, classifiers].sum(axis=1),
        hub_operating=costs.hub[slots, hubs],
        sample_delay=(dispatch * sampled).sum(axis=1),
        vote_delay=(costs.delay[slots, :, hubs] * voting).sum(axis=1),
        label_delay=(dispatch * learning).sum(axis=1),
        hub_delay=2 * costs.dispatch[slots, hubs],
        classifier_startup=(costs.classifier_startup[each, classifiers] * moved).sum(axis=1),
        hub_startup=costs.hub_startup[hubs] * (hubs != hubs_before),
    )
