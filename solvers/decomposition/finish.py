"""The exact finish: what the prices could not rule out goes to HiGHS as a tight Pyomo model."""

from collections.abc import Callable

import numpy as np

from ..tracker import Tracker
from .problem import LABELLED, OPEN, Problem


def finish(
    tracker: Tracker, problem: Problem, node_limit: int | None, cancelled: Callable[[], bool] = lambda: False
) -> None:
    from ...models.allowed import Allowed
    from ..bridge import solve_with

    hub = problem.hub < np.inf
    allowed = Allowed(
        classifier=problem.host.transpose(0, 2, 1) < np.inf,
        hub=hub,
        open=(problem.highest >= OPEN) | (hub & problem.hub_needs_samples),
        labelled=problem.highest == LABELLED,
    )
    if not solve_with(
        tracker, allowed=allowed, start=tracker.schedule, node_limit=node_limit, cancelled=cancelled
    ):
        tracker.raise_lower(tracker.upper)


def finishing_work(problem: Problem) -> float:
    """A guess at what the finish takes: the search goes on alone until it has spent as much."""
    choices = np.count_nonzero(problem.host < np.inf)
    return 0.3 + 2e-4 * choices * len(problem.hub) ** 0.5
