"""How much of each experiment to run."""

from dataclasses import dataclass

from ...instances.generators import SLOTS_A_DAY


@dataclass(frozen=True)
class Plan:
    """The paper prints its grids only on the axes of its figures, so these are our own."""

    seeds: int = 5
    slots: int = SLOTS_A_DAY
    weights: tuple[float, ...] = (0.1, 0.3, 1, 3, 10)  # factors on one part of the cost; 1 must be among them
    rhos: tuple[float, ...] = (0.1, 1, 3, 10, 30, 100)  # the paper's 10 must be among them
    shares: tuple[float, ...] = (0.05, 0.1, 0.2, 0.4, 0.6, 0.8)
    orders: int = 10
    work_limit: float = 2.0


FULL = Plan()
QUICK = Plan(3, 12, (0.1, 1, 10), (1, 10, 100), (0.05, 0.3, 0.8), orders=3, work_limit=0.3)
