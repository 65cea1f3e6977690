"""The live display of a solve: the bound and the incumbent, on standard error."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from .output import number, status

if TYPE_CHECKING:
    from ..solvers.optimum import Progress


@contextmanager
def solve_progress(solver: str = "auto") -> Iterator[Callable[["Progress"], None]]:
    """Say what the command is waiting for, and yield the `on_progress` callback of `solve`."""
    is_auto = solver.strip().lower() == "auto"
    waiting = "the first run also compiles kernels" if is_auto else "the model is built first"
    with status(f"Solving with {solver} ({waiting})") as show:
        yield lambda progress: show(_describe(progress))


def _describe(progress: "Progress") -> str:
    lower, upper = (number(end) if math.isfinite(end) else "none yet" for end in progress[1:])
    gap = f", gap {100 * progress.gap:.3g}%" if math.isfinite(progress.gap) else ""
    return f"{progress.seconds:.1f} s, bound {lower}, best schedule {upper}{gap}"
