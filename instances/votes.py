"""What each classifier said about each sample, and the fewest mistakes that any weights could make."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import Bools, Ints, describe_shape
from .errors import InputError, known

Signs = NDArray[np.int8]

TIES = ("strict", "literal")


def is_wrong(scores: NDArray, labels: NDArray, ties: str = "strict") -> Bools:
    """The one rule for mistakes, with a row of `scores` for each label.

    A score of 0 is wrong under `strict` ties. Under `literal` ones, the paper's, it is not.
    """
    agreement = (scores.T * labels).T
    return agreement <= 0 if known(ties, TIES, "rule for ties") == "strict" else agreement < 0


def signs(scores: NDArray) -> Signs:
    return np.sign(scores).astype(np.int8)


@dataclass(frozen=True, eq=False, repr=False)
class Votes:
    """Votes of -1, 0 or +1, beside labels of -1 or +1.

    Homogeneous: samples x (K + 1), the online classifier last. Heterogeneous: samples x K x 3, for each
    offline classifier, the online one on the same features and the online one on the rest.
    """

    votes: Signs
    labels: Signs

    def __post_init__(self) -> None:
        object.__setattr__(self, "votes", _checked_signs("votes", self.votes, "-1, 0 or +1", zero=True))
        object.__setattr__(self, "labels", _checked_signs("labels", self.labels, "-1 or +1", zero=False))
        shape = self.votes.shape
        if len(shape) < 2 or shape[2:] not in ((), (3,)) or not shape[1] or self.labels.shape != shape[:1]:
            raise InputError(
                f"votes is {describe_shape(shape)} and labels is {describe_shape(self.labels.shape)}, but "
                "votes must be samples x classifiers or samples x K x 3, with one label for each sample"
            )

    @property
    def setting(self) -> str:
        return "heterogeneous" if self.votes.ndim == 3 else "homogeneous"

    @property
    def n_samples(self) -> int:
        return len(self.labels)

    @property
    def n_offline(self) -> int:
        """The paper's K."""
        return self.votes.shape[1] - (self.setting == "homogeneous")

    def classifier_mistakes(self, ties: str = "strict") -> Ints:
        """Each classifier's mistakes: the paper's Gamma (K + 1 of them) or Lambda (K x 3)."""
        return is_wrong(self.votes, self.labels, ties).sum(axis=0)

    def optimal_mistakes(self, ties: str = "strict") -> int:
        """The offline optimum H_M*.

        Weights are free for each sample, so all can go to a classifier that is not wrong, if there is one.
        """
        wrong = is_wrong(self.votes, self.labels, ties)
        return int(wrong.all(axis=tuple(range(1, wrong.ndim))).sum())

    def __repr__(self) -> str:
        return (
            f"{self.setting} votes: {self.n_samples:,} samples, {describe_shape(self.votes.shape[1:])} each"
        )


def _checked_signs(name: str, values: ArrayLike, allowed: str, *, zero: bool) -> Signs:
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{name} has rows of different lengths") from None
    if array.dtype.kind not in "iuf" or not (np.array_equal(array, np.sign(array)) and (zero or array.all())):
        raise InputError(f"{name} must hold only {allowed}")
    array = array.astype(np.int8)
    array.flags.writeable = False
    return array
