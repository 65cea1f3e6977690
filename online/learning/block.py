"""Consecutive samples, as the built-in learners receive them."""

from collections.abc import Iterator
from typing import NamedTuple

from scipy import sparse

from ...instances.arrays import Floats
from ...instances.streams.stream import Stream
from ...instances.votes import Signs

BLOCK_SIZE = 1024  # bounds the working memory; no result depends on it


class Block(NamedTuple):
    """Whatever is computed for a sample may depend on the labels before it, and never on its own."""

    features: sparse.csr_array
    labels: Signs
    offline_scores: Floats


def block_rows(n_samples: int, first: int = 0) -> Iterator[slice]:
    """At least one slice, so that an empty stream gives empty results of the right shape."""
    return (slice(start, start + BLOCK_SIZE) for start in range(first, max(n_samples, first + 1), BLOCK_SIZE))


def blocks(stream: Stream, first: int = 0) -> Iterator[Block]:
    for rows in block_rows(stream.n_samples, first):
        yield Block(sparse.csr_array(stream.features[rows]), stream.labels[rows], stream.offline_scores[rows])
