"""The learners as their definitions read, one sample at a time, to check the fast ones against."""

from fractions import Fraction

import numpy as np


def pa_scores(points, labels, cap=5, offsets=None, kernel=np.dot):
    supports, scores = [], []
    for index, (point, label) in enumerate(zip(points, labels, strict=True)):
        score = sum(step * kernel(support, point) for step, support in supports)
        scores.append(score + (0 if offsets is None else offsets[index]))
        loss = 1 - label * scores[-1]
        if loss > 0 and kernel(point, point) > 0:
            supports.append((label * min(cap, loss / kernel(point, point)), point))
    return np.array(scores, dtype=float)


def majority(votes, labels, discount, ties="strict"):
    """Weighted majority in exact fractions."""
    weights, predictions = [Fraction(1)] * len(votes[0]), []
    for row, label in zip(np.asarray(votes, dtype=int).tolist(), np.asarray(labels).tolist(), strict=True):
        total = sum(weight * vote for weight, vote in zip(weights, row, strict=True))
        predictions.append((total > 0) - (total < 0))
        for expert, vote in enumerate(row):
            if vote == -label or (vote == 0 and ties == "strict"):
                weights[expert] *= Fraction(discount)
    return predictions
