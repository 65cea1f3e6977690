"""Where the relaxation's iteration stands: a fractional placement, and a price on each relaxed row."""

from typing import NamedTuple

import numpy as np

from .pool import Singles
from .problem import Problem


class Point(NamedTuple):
    """Arrays of length T + 1 have one row for each boundary between slots, and zeros at both ends."""

    x: Singles  # T x I x N, how much of classifier k is on edge i
    assign: Singles  # T x N, on: the x of a classifier add up to 1
    link: Singles  # T x I x N, on: x <= takes offline classifiers, or labelled for an online one
    load: Singles  # T x 2 x I, on: all the x fit the layout's load, and the online ones its room for them
    seat: Singles  # T x S x I, how much of edge i's seat s is taken; its classifiers take the first ones
    seat_link: Singles  # T x S x I, on: the first seat = open, the others <= open, the last <= open - shared
    seating: Singles  # T x I, of either sign, on: the x of an edge add up to its seats
    hub_move: Singles  # (T + 1) x I, on: the hub's start-up >= the rise of its share
    rebate: Singles  # (T + 1) x I, on: the classifiers start up at least as often as the seats

    @staticmethod
    def first(problem: Problem, unit: float) -> "Point":
        slots, edges, n = problem.host.shape
        seats = problem.seat.shape[1]
        inside = [(edges, n), (n,), (edges, n), (2, edges), (seats, edges), (seats, edges), (edges,)]
        point = Point(
            *(np.zeros((slots, *shape), dtype=np.float32) for shape in inside),
            *np.zeros((2, slots + 1, edges), dtype=np.float32),
        )
        # A rebate grows slowly, since a fraction can dodge it by moving a slot earlier: give it a start.
        point.rebate[1:-1] = np.minimum(problem.host_startup.min(axis=1) / 2, 50 * unit) * (seats > 0)
        return point

    def window(self, start: int, stop: int) -> "Point":
        *inside, hub_move, rebate = self
        inside = [array[start:stop].copy() for array in inside]
        between = [array[start : stop + 1].copy() for array in (hub_move, rebate)]
        for array in between:
            array[0] = array[-1] = 0
        return Point(*inside, *between)
