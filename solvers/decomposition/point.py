"""Where the relaxation's iteration stands: a fractional placement, and a price on each relaxed row."""

from typing import NamedTuple

import numpy as np

from .pool import Singles
from .problem import Problem


class Point(NamedTuple):
    """Arrays of length T + 1 have one row for each boundary between slots, and zeros at both ends."""

    x: Singles  # T x I x N, how much of classifier k is on edge i
    assign: Singles  # T x N, on: the x of a classifier add up to 1
    link: Singles  # T x I x N, on: x <= open, or labelled if the classifier is online
    load: Singles  # T x 2 x I, on: all the x fit the layout's load, and the online ones its room for them
    move: Singles  # (T + 1) x I x N, on: a classifier's start-up >= the rise of its x
    hub_move: Singles  # (T + 1) x I, the same for the hub
    toll: Singles  # (T + 1) x I, on: those who stay on an edge <= the smaller of its two capacities x open

    @staticmethod
    def zero(slots: int, edges: int, n: int) -> "Point":
        inside = [(slots, edges, n), (slots, n), (slots, edges, n), (slots, 2, edges)]
        between = [(slots + 1, edges, n), (slots + 1, edges), (slots + 1, edges)]
        return Point(*(np.zeros(shape, dtype=np.float32) for shape in inside + between))

    def window(self, start: int, stop: int) -> "Point":
        inside = [array[start:stop].copy() for array in self[:4]]
        between = [array[start : stop + 1].copy() for array in self[4:]]
        for array in between:
            array[0] = array[-1] = 0
        return Point(*inside, *between)


def stayers(problem: Problem) -> Singles:
    """How many classifiers can stay on an edge whose capacity changes: (T + 1) x 2 x I.

    The limit stands on the roomier side of the boundary, before (0) or after (1), where it says something
    that the capacity row does not. Everywhere else there is a zero, and no toll.
    """
    room = np.minimum(problem.capacity, problem.host.shape[2])
    limit = np.zeros((len(room) + 1, 2, room.shape[1]), dtype=np.float32)
    limit[1:-1, 0] = room[1:] * (room[1:] < room[:-1])
    limit[1:-1, 1] = room[:-1] * (room[:-1] < room[1:])
    return limit
