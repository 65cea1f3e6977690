"""Any of the paper's eight problems, in any formulation, as a Pyomo model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from ..instances.arrays import Ints, checked_array
from ..instances.costs import Costs
from ..instances.errors import InputError, check_number, known
from ..instances.instance import Instance
from ..instances.votes import TIES, Votes
from . import FORMULATIONS

if TYPE_CHECKING:
    from pyomo.core import ConcreteModel

    from .algebra import Checkpoint

Hubs = int | Sequence[int] | Ints
_KINDS = ("full", "given hubs", "one-shot", "dual")  # (1) to (4), and again (5) to (8)


@dataclass(frozen=True, eq=False)
class Problem:
    """One of (1) to (8) on an instance, with exactly the inputs that it needs. `of` checks them."""

    instance: Instance
    number: int
    slots: range
    hubs: Ints  # one for each of `slots`; empty in (1) and (5)
    votes: Votes | None
    ties: str

    @classmethod
    def of(
        cls,
        instance: Instance,
        number: int | None = None,
        *,
        slot: int | None = None,
        hub: Hubs | None = None,
        votes: Votes | None = None,
        ties: str = "strict",
    ) -> "Problem":
        if not isinstance(instance, Instance):
            raise InputError(f"the paper's problems need an Instance, not a {type(instance).__name__}")
        first = 1 if instance.setting == "homogeneous" else 5
        number = first if number is None else number
        check_number("the problem", number, 1, 8, whole=True)
        place = (number - 1) % 4
        if number != first + place:
            raise InputError(
                f"the instance is {instance.setting}, so it has no problem {number}: use {first + place}"
            )
        for name, value, is_needed in (("slot", slot, place >= 2), ("hub", hub, place >= 1)):
            if (value is not None) != is_needed:
                raise InputError(f"problem {number} {'needs a' if is_needed else 'takes no'} {name}")
        if votes is not None:
            _check_votes(instance, number, votes)
        slots = range(instance.n_slots) if slot is None else one_slot(instance.costs, slot)
        hubs = np.zeros(0, dtype=np.int64) if hub is None else checked_hubs(instance.costs, slots, hub)
        return cls(instance, number, slots, hubs, votes, known(ties, TIES, "rule for ties"))

    @property
    def kind(self) -> str:
        return _KINDS[(self.number - 1) % 4]

    @property
    def costs(self) -> Costs:
        """The view whose price of a schedule, by the judge, is this problem's placement cost."""
        if self.kind == "full":
            return self.instance.costs
        return given_hub_costs(
            self.instance.costs, self.slots, startups=self.kind == "given hubs", hubs=self.hubs
        )

    @property
    def mistakes(self) -> int | None:
        """The optimum of the mistake term, in closed form."""
        return None if self.votes is None else self.votes.optimal_mistakes(self.ties)

    def model(self, formulation: str = "tight", checkpoint: "Checkpoint | None" = None) -> "ConcreteModel":
        """The duals have only their literal form."""
        from .compact import compact_model
        from .duals import dual_model
        from .literal import full_model, given_hub_model

        formulation, costs = known(formulation, FORMULATIONS, "formulation"), self.costs
        mistake_cost = self.instance.mistake_weight * (self.mistakes or 0)
        if self.kind == "dual":
            model = dual_model(self.instance, self.slots.start, self.hubs[0], checkpoint)
        elif formulation != "literal":
            model = compact_model(costs, tight=formulation == "tight", checkpoint=checkpoint)
            model.cost.expr += mistake_cost
        elif self.kind == "full":
            model = full_model(self.instance, self.votes, self.ties, checkpoint)
        else:
            model = given_hub_model(self.instance, self.number, self.slots, self.hubs, checkpoint)
        model.costs, model.least_mistake_cost = costs, mistake_cost
        model.as_built = (model.cost.expr, model.cost.sense)  # the only objective that the judge can price
        return model


def build_model(
    instance: Instance,
    formulation: str = "tight",
    *,
    problem: int | None = None,
    slot: int | None = None,
    hub: Hubs | None = None,
    votes: Votes | None = None,
    ties: str = "strict",
) -> "ConcreteModel":
    """The Pyomo model of problem (1) or (5), or of the one whose number is given.

    (2) and (6) need `hub`: one edge, or one for each slot. (3), (4), (7) and (8) need `slot` and `hub`.
    With `votes`, (1) and (5) include their mistakes. `x[t,k,i]` and `y[t,i]` are the placement.
    """
    return Problem.of(instance, problem, slot=slot, hub=hub, votes=votes, ties=ties).model(formulation)


def given_hub_costs(costs: Costs, slots: range, *, startups: bool, hubs: Ints | None = None) -> Costs:
    """These slots with a hub that costs nothing, as in H2 and H6; without `startups`, as in H3 and H7.

    With `hubs`, one for each slot, an infinite cost rules out every other hub.
    """
    ruled_out = False if hubs is None else np.arange(costs.n_edges) != hubs[:, None]
    window = costs.window(slots.start, slots.stop)
    return replace(
        window,
        hub=np.where(ruled_out, np.inf, -2 * window.dispatch),
        hub_startup=np.zeros(costs.n_edges),
        classifier_startup=costs.classifier_startup * startups,
        hub_needs_samples=False,
    )


def one_slot(costs: Costs, slot: int) -> range:
    check_number("the slot", slot, 0, costs.n_slots - 1, whole=True)
    return range(slot, slot + 1)


def checked_hubs(costs: Costs, slots: range, hub: Hubs) -> Ints:
    """One hub for each of the slots, each on an edge that has room for it."""
    hubs = checked_array("hub", hub, whole=True)
    if hubs.shape not in ((), (1,), (len(slots),)):
        raise InputError(f"hub must be one edge, or one for each slot ({len(slots)}), but has {hubs.size}")
    hubs = np.broadcast_to(hubs, len(slots))
    for slot, edge in zip(slots, hubs.tolist(), strict=True):
        check_number("the hub", edge, 0, costs.n_edges - 1, whole=True)
        if not costs.capacity[slot, edge]:
            raise InputError(f"slot {slot}: edge {edge} has a capacity of 0, so it cannot be the hub")
    return hubs


def _check_votes(instance: Instance, number: int, votes: Votes) -> None:
    if number not in (1, 5):
        raise InputError(f"problem {number} has no mistake term, so it takes no stream or votes")
    have, need = ((it.setting, it.n_samples, it.n_offline) for it in (votes, instance))
    if have != need:
        words = "{}, with {:,} samples and {} offline classifiers"
        raise InputError(f"the votes are {words.format(*have)}, but the instance is {words.format(*need)}")
