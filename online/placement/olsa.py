"""OLSA, the lazy baseline. A reconstruction: the paper does not say how it solves a slot."""

from ...instances.errors import check_number
from ...instances.schedule import Placement
from .one_slot import greedy_placement, only, prices
from .primal_dual import check_xi
from .rounding import at_most
from .slot import Slot


class Olsa:
    """Look for a better placement once the running cost since the last switch is rho times that switch's."""

    def __init__(self, rho: float = 10, xi: float | None = None) -> None:
        check_number("rho", rho)
        check_xi(xi)
        self.rho, self.xi = rho, xi
        self._last_switch = 0.0
        self._since_switch = 0.0

    def place(self, slot: Slot) -> Placement:
        running = only(slot.costs, operating=True, delay=True)
        placement = slot.previous
        if (
            placement is None
            or at_most(self.rho * self._last_switch, self._since_switch)
            or not slot.fits(placement)
        ):
            placement = greedy_placement(running, self.xi)
        running_cost = prices(running, placement)[0]
        if placement != slot.previous:
            self._last_switch, self._since_switch = prices(slot.costs, placement)[0] - running_cost, 0.0
        self._since_switch += running_cost
        return placement
