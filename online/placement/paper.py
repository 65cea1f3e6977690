"""The paper's policy: Algorithms 2 and 3, which on heterogeneous data are Algorithms 6 and 7."""

import numpy as np

from ...instances.arrays import Ints
from ...instances.errors import check_number
from ...instances.judge import edge_loads, price_options
from ...instances.schedule import Placement
from .primal_dual import Filling, check_xi
from .rounding import at_most, first_least
from .slot import Slot


class Paper:
    """Move only when the cost run up since the last move is rho times the move's start-up.

    rho1 gates the hub and rho2 the classifiers. Both gates are waived where nothing that passes them fits.
    """

    def __init__(self, rho1: float = 10, rho2: float = 10, xi: float | None = None) -> None:
        check_number("rho1", rho1)
        check_number("rho2", rho2)
        check_xi(xi)
        self.rho1, self.rho2, self.xi = rho1, rho2, xi
        self.waived: list[bool] = []  # for each slot so far
        self._since_classifiers_moved = 0.0  # the paper's Delta X_-SC
        self._since_hub_moved = 0.0  # Delta Y_-SC

    def place(self, slot: Slot) -> Placement:
        classifiers, hubs = self._pass_gates(slot)
        waived = not len(hubs)
        if waived:
            hubs = _usable_hubs(slot)
            classifiers = Filling(slot.costs, hubs, self.xi).classifiers
        bill = price_options(slot.costs, classifiers, hubs)
        best = int(first_least(bill.by_slot))

        before = None if waived else slot.previous
        if before is None or (classifiers[best] != before.classifiers).any():
            self._since_classifiers_moved = 0.0
        if before is None or hubs[best] != before.hub:
            self._since_hub_moved = 0.0
        serving = (bill.classifier_operating + bill.sample_delay + bill.vote_delay + bill.label_delay)[best]
        self._since_classifiers_moved += serving
        self._since_hub_moved += (
            serving + (bill.hub_operating + bill.hub_delay + bill.classifier_startup)[best]
        )
        self.waived.append(waived)
        return Placement(classifiers[best], hubs[best])

    def _pass_gates(self, slot: Slot) -> tuple[Ints, Ints]:
        """Each hub that passes its gate, with new classifiers if they pass theirs; only those that fit."""
        if slot.previous is None:
            return np.empty((0, slot.n_classifiers), np.int64), np.empty(0, np.int64)
        hubs = _usable_hubs(slot)
        hubs = hubs[
            (hubs == slot.previous.hub) | at_most(self.rho1 * slot.hub_startup[hubs], self._since_hub_moved)
        ]
        classifiers = Filling(slot.costs, hubs, self.xi).classifiers
        startup = price_options(slot.costs, classifiers, hubs).classifier_startup
        classifiers[~at_most(self.rho2 * startup, self._since_classifiers_moved)] = slot.previous.classifiers
        fits = (edge_loads(np.column_stack([classifiers, hubs]), slot.n_edges) <= slot.capacity).all(axis=1)
        return classifiers[fits], hubs[fits]


def _usable_hubs(slot: Slot) -> Ints:
    """In the order that breaks ties: the present hub, then by index."""
    hubs = np.flatnonzero(slot.capacity)
    return hubs if slot.previous is None else hubs[np.argsort(hubs != slot.previous.hub, kind="stable")]
