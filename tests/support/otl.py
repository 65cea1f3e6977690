"""The protocol of Zhao et al.'s code on their books_dvd data."""

import numpy as np
from scipy.io import loadmat
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import normalize

from edgeopt.instances.streams.stream import Stream

BOOKS_DVD_LEARNERS = (
    "pa:width=8",
    "paio:width=4",
    "homotl-fixed:width=8",
    "homotl-1:width=8",
    "homotl-2:width=8",
)


def books_dvd_streams(data):
    """The 20 stored orders. The source is averaged PA-I with a Gaussian kernel of width 4."""
    stored = loadmat(data / "otl" / "books_dvd.mat")
    labels = stored["data"][:, 0].toarray().ravel()
    points = normalize(stored["data"][:, 1:].tocsr(), "max")  # to [0, 1], as every row's least count is 0
    old = stored["ID_old"].ravel().astype(int) - 1
    gram, steps = rbf_kernel(points, points[old], gamma=1 / 32), np.zeros(len(old))
    for t, row in enumerate(old):
        steps[t] = labels[row] * np.clip(1 - labels[row] * gram[row] @ steps, 0, 5)
    source = gram @ (steps * np.arange(len(old), 0, -1) / len(old))
    for rows in stored["ID_new"].astype(int) - 1:
        yield Stream(points[rows], labels[rows], source[rows, None])


def mistakes_with_ties_as_positive(run):
    return int((np.where(run.predictions >= 0, 1, -1) != run.labels).sum())
