"""What the built-in learners share: their interface, and the parameters of their online classifiers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...instances.errors import InputError, check_number, known
from ...instances.streams.stream import Stream
from ...instances.votes import Signs
from .block import Block
from .passive_aggressive import KERNELS, GaussianModels, LinearModels, Parts


class Answer(NamedTuple):
    scores: NDArray  # one for each sample; the sign is the prediction
    votes: Signs | None = None  # of the classifiers in a weighted majority


Step = Callable[[Block], Answer]


@dataclass(frozen=True, kw_only=True)
class BlockLearner(ABC):
    """A learner's parameters. `start` gives a fresh run: a function to call on each block in turn."""

    C: float = 5.0
    kernel: str = "linear"
    width: float = 4.0  # of the Gaussian kernel

    needs_offline: ClassVar[bool] = False
    is_reconstruction: ClassVar[bool] = False  # of a method that we know only from its abstract

    def __post_init__(self) -> None:
        check_number("C", self.C, 1e-100)
        check_number("width", self.width, 1e-100, 1e100)
        object.__setattr__(self, "kernel", known(self.kernel, KERNELS, "kernel"))

    @abstractmethod
    def start(self, stream: Stream, ties: str) -> Step: ...

    def reserved(self, stream: Stream) -> int:
        """How many of the first samples the learner takes without labels, and is not scored on."""
        return 0

    def online_models(
        self, stream: Stream, models: Sequence[Parts] | None = None, cap: float | None = None
    ) -> LinearModels | GaussianModels:
        """Empty PA-I classifiers; by default a single one, on all features."""
        models = models or [[np.ones(stream.n_features, dtype=bool)]]
        if self.kernel == "linear":
            return LinearModels(models, cap or self.C)
        return GaussianModels(models, cap or self.C, self.width)


def check_fraction(name: str, value: float) -> None:
    if not isinstance(value, Real) or not 0 < value < 1:
        raise InputError(f"{name} must be a number above 0 and below 1, not {value!r}")
