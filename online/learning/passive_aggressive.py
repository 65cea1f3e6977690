"""PA-I (Crammer et al. 2006), for several models at once, each on its own features."""

from collections.abc import Sequence

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ...instances.arrays import Bools, Floats
from .block import Block

KERNELS = ("linear", "gaussian")

# A model's kernel is the sum of one kernel for each of its parts. A part marks features.
Parts = Sequence[Bools]


class LinearModels:
    """One weight for each feature and model, however long the stream."""

    def __init__(self, models: Sequence[Parts], cap: float) -> None:
        self._sees = np.column_stack([np.any(parts, axis=0) for parts in models])
        self._weights: Floats = np.zeros(self._sees.shape)
        self._cap = float(cap)

    def __call__(self, block: Block, offsets: Floats | float = 0.0) -> Floats:
        """Samples x models: each score before its label is learnt. The models learn on top of `offsets`."""
        scores = np.full((len(block.labels), self._weights.shape[1]), offsets, dtype=np.float64)
        _learn_linear(*row_arrays(block), self._sees, self._weights, self._cap, scores)
        return scores


class GaussianModels:
    """The kernel exp(-|x - x'|^2 / (2 width^2)). Every sample with a loss is kept as a support vector."""

    def __init__(self, models: Sequence[Parts], cap: float, width: float) -> None:
        self._models, self._cap, self._gamma = models, float(cap), 0.5 / width**2
        self._supports: list[list[tuple[list, Floats]]] = [[] for _ in models]

    def __call__(self, block: Block, offsets: Floats | float = 0.0) -> Floats:
        scores = np.full((len(block.labels), len(self._models)), offsets, dtype=np.float64)
        if not scores.size:
            return scores
        for model, (parts, supports) in enumerate(zip(self._models, self._supports, strict=True)):
            points = [block.features[:, part] for part in parts if part.any()]
            if not points:
                continue
            own = scores[:, model] + sum(self._gram(points, kept) @ steps for kept, steps in supports)
            steps = _learn_dual(self._gram(points, points), block.labels.astype(np.float64), self._cap, own)
            scores[:, model] = own
            if steps.any():
                supports.append(([part[steps != 0] for part in points], steps[steps != 0]))
        return scores

    def _gram(self, left: list, right: list) -> Floats:
        from sklearn.metrics.pairwise import rbf_kernel

        return np.sum(
            [rbf_kernel(*pair, gamma=self._gamma) for pair in zip(left, right, strict=True)], axis=0
        )


def row_arrays(block: Block) -> tuple[NDArray, NDArray, Floats, Floats]:
    """Row starts, columns, values and labels, always of the same types, so that a kernel compiles once."""
    rows = block.features
    starts, columns = rows.indptr.astype(np.int64), rows.indices.astype(np.int64)
    return starts, columns, rows.data.copy(), block.labels.astype(np.float64)


@njit(cache=True)
def _step(label: float, score: float, squared_norm: float, cap: float) -> float:
    """The multiple of k(x, .) to add: label * min(C, hinge loss / k(x, x)), and 0 if k(x, x) = 0."""
    loss = 1.0 - label * score
    if loss <= 0.0 or squared_norm == 0.0:
        return 0.0
    return label * min(cap, loss / squared_norm)


@njit(cache=True)
def _learn_linear(
    starts: NDArray,
    columns: NDArray,
    values: Floats,
    labels: Floats,
    sees: Bools,
    weights: Floats,
    cap: float,
    scores: Floats,
) -> None:
    """For each sample and model: score += w . x, then w += step * x on the features that the model sees."""
    n_models = weights.shape[1]
    norms, steps = np.empty(n_models), np.empty(n_models)
    for sample in range(len(labels)):
        for model in range(n_models):
            norms[model] = 0.0
        for entry in range(starts[sample], starts[sample + 1]):
            column, value = columns[entry], values[entry]
            for model in range(n_models):
                scores[sample, model] += weights[column, model] * value
                norms[model] += sees[column, model] * value * value
        for model in range(n_models):
            steps[model] = _step(labels[sample], scores[sample, model], norms[model], cap)
        for entry in range(starts[sample], starts[sample + 1]):
            column, value = columns[entry], values[entry]
            for model in range(n_models):
                weights[column, model] += sees[column, model] * steps[model] * value


@njit(cache=True)
def _learn_dual(gram: Floats, labels: Floats, cap: float, scores: Floats) -> Floats:
    """Each sample's step, which adds step * k(x, x') to the score of every later sample x'."""
    steps = np.empty(len(labels))
    for sample in range(len(labels)):
        steps[sample] = _step(labels[sample], scores[sample], gram[sample, sample], cap)
        for later in range(sample + 1, len(labels)):
            scores[later] += steps[sample] * gram[sample, later]
    return steps
