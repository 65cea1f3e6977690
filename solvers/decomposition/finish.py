"""The exact finish: what the prices could not rule out goes to HiGHS as a tight Pyomo model."""

import numpy as np

from ..tracker import Tracker
from .problem import LABELLED, OPEN, Problem


def finish(tracker: Tracker, problem: Problem, node_limit: int | None = None) -> None:
    """`problem` must still allow every plan that beats the tracker's best."""
    from ...models.allowed import Allowed
    from ..bridge import solve_with

    hub = problem.hub < np.inf
    allowed = Allowed(
        classifier=problem.host.transpose(0, 2, 1) < np.inf,
        hub=hub,
        open=(problem.highest >= OPEN) | (hub & problem.hub_needs_samples),
        labelled=problem.highest == LABELLED,
    )
    if not solve_with(tracker, allowed=allowed, start=tracker.schedule, node_limit=node_limit):
        tracker.raise_lower(tracker.upper)


def finishing_work(problem: Problem) -> float:
    """A rough guess at the seconds that the finish takes."""
    return 0.3 + 1e-4 * int(np.count_nonzero(problem.host < np.inf)) * len(problem.hub)
