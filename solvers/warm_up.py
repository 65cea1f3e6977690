"""Load the kernels of `auto` ahead of time, so that no time limit or timing pays for compiling them."""

import numpy as np

from ..instances.importers.orlib import facility_location
from .solve import solve


def load_kernels() -> None:
    """The relaxation of this problem gives 2.25 and its optimum is 3, so it takes every kernel."""
    solve(facility_location([1.5] * 3, 9 * np.eye(3)), work_limit=1).uninterrupted()
