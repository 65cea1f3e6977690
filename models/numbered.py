"""What the literal models share: the paper's numbering, a delay for each sample, and a limit on size."""

import numpy as np

from ..instances.arrays import Floats, Ints
from ..instances.errors import InputError
from ..instances.instance import Instance
from .algebra import Builder, Checkpoint, Rows

MAX_LITERAL_SIZE = 1_500_000  # about 1.5 GB in Pyomo


class Numbered(Builder):
    """Builds one of the paper's problems."""

    def __init__(self, number: int, checkpoint: Checkpoint | None = None) -> None:
        super().__init__(f"problem_{number}", checkpoint)
        self._number = str(number)

    def constraint(self, labels: str, rows: Rows) -> None:
        """Add `rows` under the one of its labels, such as "1d 5d", that belongs to this problem."""
        (label,) = (label for label in labels.split() if label.startswith(self._number))
        self.require(f"c{label}", rows)


def sample_delays(instance: Instance, slots: range) -> tuple[Ints, Floats]:
    """Each sample's slot, counted from the first of `slots`, and its delay to each edge: the paper's d_mi."""
    arrivals = instance.arrivals[slots]
    slot, edge = np.divmod(np.repeat(np.arange(arrivals.size), arrivals.ravel()), instance.n_edges)
    return slot, instance.costs.delay[slots.start + slot, edge]


def refuse_oversized(size: int, unit: str = "constraints", instead: str = "the formulation tight") -> None:
    if size > MAX_LITERAL_SIZE:
        raise InputError(
            f"the literal model would have about {size:,} {unit}, and the limit is {MAX_LITERAL_SIZE:,}: "
            f"use {instead}"
        )
