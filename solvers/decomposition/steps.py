"""Kernels that look for good prices: primal-dual hybrid gradient steps on the linear relaxation.

Each step moves the primal variables against their reduced costs, doubles that move into a *guess*, and
raises each price by its rate times the guess's violation of its row. Start-ups have no prices: a step
weighs them exactly, along the whole horizon. All of it is in single precision: the bound is worked out
apart, exactly, and holds for any prices.
"""

from typing import NamedTuple

import numpy as np

from ...instances.arrays import Ints
from .compiled import fast_kernel
from .point import Point
from .pool import IS_HUB, IS_LABELLED, IS_OPEN, IS_SHARED, LOAD, ONLINE_ROOM, TAKES_OFFLINE, Singles

_GUESTS, _STARTS = range(2)  # an edge's tally: its classifiers and their start-ups, less the seats' own
NEVER = -1e25  # the aim of a variable that must stay at zero


class Stepper(NamedTuple):
    """The problem in single precision, and the rate at which each kind of variable and price moves."""

    host: Singles  # T x I x N, less each classifier's least cost in the slot
    seat: Singles  # T x S x I
    capacity: Singles  # T x I, zero where an edge may not host
    startup: Singles  # I x N
    by_startup: Ints  # I x N, the classifiers in the order of their start-ups
    hub_startup: Singles  # I
    is_online: Singles  # N
    stiffness: Singles  # T x F x I, the cost of moving the layouts' mixture: it keeps the steps stable
    load_rate: Singles  # T x 2 x I
    assign_rate: np.float32
    link_rate: np.float32
    hub_rate: np.float32
    seat_link_rate: np.float32
    seating_rate: np.float32
    rebate_rate: np.float32
    x_rate: np.float32
    seat_rate: np.float32
    steps: int  # in a round


@fast_kernel
def smooth(aim: Singles, friction: Singles, out: Singles) -> None:
    """For each column, the x in [0, 1] that minimises (x - aim)^2 / 2 + friction [rise of x]^+ over time.

    Nearly all of x is zero. A quick pass finds where it is not, from the slope at zero of the cost so far.
    """
    slots, columns = len(aim), aim.size // len(aim)
    flat = (slots, columns)
    aim, friction, out = aim.reshape(flat), friction.reshape(flat), out.reshape(flat)
    if slots == 1:
        for c in range(columns):
            out[0, c] = min(max(aim[0, c], np.float32(0)), np.float32(1))
        return
    zero, slope, last = np.float32(0), np.zeros(columns, np.float32), np.full(columns, -1, np.int32)
    for t in range(slots):
        for c in range(columns):
            slope[c] = min(max(slope[c], zero), friction[t, c]) - aim[t, c]
            last[c] = np.int32(t) if slope[c] < 0 else last[c]
            out[t, c] = -slope[c]  # kept here until a stretch or the last pass overwrites it
    for c in range(columns):
        start = last[c]
        while start >= 0:
            # A stretch ends where x wants to be positive, and begins after a slot that is surely zero.
            stop = start + 1
            while start > 0 and -out[start - 1, c] < friction[start, c]:
                start -= 1
            _pull_taut(aim, friction, out, c, start, stop)
            start -= 1
            while start >= 0 and out[start, c] <= 0:
                start -= 1
    for t in range(slots):
        for c in range(columns):
            out[t, c] = min(max(out[t, c], zero), np.float32(1))


@fast_kernel
def _pull_taut(aim: Singles, friction: Singles, out: Singles, c: int, start: int, stop: int) -> None:
    """Smooth a stretch of one column by the taut string method: each level runs for as long as it can.

    The tension, a running sum of x - aim, must stay between 0 and the friction. It is at the top where x
    rises, and 0 where x falls.
    """
    tension = friction[start, c]
    while start < stop:
        total, count = -tension, np.float32(0)
        low, high, rises = np.float32(-1e30), np.float32(1e30), False
        low_end = high_end = start + 1  # so that even an overflow moves on
        for t in range(start, stop):
            total, count = total + aim[t, c], count + np.float32(1)
            least = total / count
            most = (total + friction[t + 1, c]) / count if t + 1 < stop else least
            if least > high or most < low:
                rises = least > high
                break
            if least >= low:
                low, low_end = least, t + 1
            if most <= high:
                high, high_end = most, t + 1
        level, end = (high, high_end) if rises else (low, low_end)
        for t in range(start, end):
            out[t, c] = level
        start, tension = end, friction[end, c] if rises and end < stop else np.float32(0)


@fast_kernel
def aim_classifiers(stepper: Stepper, point: Point, aim: Singles, friction: Singles) -> None:
    """Where the reduced costs push each x, and what its rise costs, both in units of the step."""
    host, startup, is_online, rate = stepper.host, stepper.startup, stepper.is_online, stepper.x_rate
    x, assign, link, load = point.x, point.assign, point.link, point.load
    slots, edges, n = host.shape
    for t in range(slots):
        for i in range(edges):
            if not stepper.capacity[t, i]:
                continue
            per_load, per_online = load[t, 0, i] + point.seating[t, i], load[t, 1, i]
            rebate, entering = point.rebate[t, i], rate if t else np.float32(0)
            for k in range(n):
                own = startup[i, k] - rebate  # below zero, it pays to start up again in every slot
                slope = host[t, i, k] + link[t, i, k] + per_load + per_online * is_online[k] - assign[t, k]
                aim[t, i, k] = x[t, i, k] - rate * (slope + min(own, np.float32(0)))
                friction[t, i, k] = entering * max(own, np.float32(0))


@fast_kernel
def aim_seats(stepper: Stepper, point: Point, aim: Singles, friction: Singles) -> None:
    fee, capacity, rate = stepper.seat, stepper.capacity, stepper.seat_rate
    seat, link, seating, rebate = point.seat, point.seat_link, point.seating, point.rebate
    slots, seats, edges = seat.shape
    for t in range(slots):
        for s in range(seats):
            for i in range(edges):
                pushed = seat[t, s, i] - rate * (fee[t, s, i] + link[t, s, i] - seating[t, i])
                aim[t, s, i] = pushed if np.float32(s) < capacity[t, i] else np.float32(NEVER)
                friction[t, s, i] = rate * rebate[t, i]


@fast_kernel
def step_classifiers(
    stepper: Stepper,
    point: Point,
    new: Singles,
    supply: Singles,
    price: Singles,
    tally: Singles,
    overshoot: np.float32,
) -> None:
    """Move x to `new`, and the prices of its rows. Tally each edge's classifiers and their start-ups."""
    x, assign, link, load = point.x, point.assign, point.link, point.load
    is_online, link_rate, load_rate = stepper.is_online, stepper.link_rate, stepper.load_rate
    slots, edges, n = x.shape
    zero, placed = np.float32(0), np.zeros(n, np.float32)
    for t in range(slots - 1, -1, -1):  # backwards, so that the slot before still has its old x
        before = max(0, t - 1)
        for i in range(edges):
            used = used_online = links = links_online = started = zero
            if not stepper.capacity[t, i]:
                tally[t, _GUESTS, i] = tally[t, _STARTS, i] = zero
                continue
            opened = supply[t, TAKES_OFFLINE, i]
            unlabelled = opened - supply[t, IS_LABELLED, i]
            for k in range(n):
                rise = max(zero, new[t, i, k] - new[before, i, k])
                started += rise + rise - max(zero, x[t, i, k] - x[before, i, k])
                change = new[t, i, k] - x[t, i, k]
                guess = new[t, i, k] + change
                x[t, i, k] += overshoot * change
                placed[k] += guess
                used += guess
                used_online += guess * is_online[k]

                excess = guess - opened + unlabelled * is_online[k]
                linked = link[t, i, k] + overshoot * max(-link[t, i, k], link_rate * excess)
                link[t, i, k] = linked
                links += linked
                links_online += linked * is_online[k]
            tally[t, _GUESTS, i], tally[t, _STARTS, i] = used, started
            used, used_online = used - supply[t, LOAD, i], used_online - supply[t, ONLINE_ROOM, i]
            load[t, 0, i] += overshoot * max(-load[t, 0, i], load_rate[t, 0, i] * used)
            load[t, 1, i] += overshoot * max(-load[t, 1, i], load_rate[t, 1, i] * used_online)
            price[t, TAKES_OFFLINE, i], price[t, IS_LABELLED, i] = links_online - links, -links_online
            price[t, LOAD, i], price[t, ONLINE_ROOM, i] = -load[t, 0, i], -load[t, 1, i]
        for k in range(n):
            assign[t, k] += overshoot * stepper.assign_rate * (np.float32(1) - placed[k])
            placed[k] = zero


@fast_kernel
def step_seats(
    stepper: Stepper,
    point: Point,
    x: Singles,
    new: Singles,
    supply: Singles,
    price: Singles,
    tally: Singles,
    overshoot: np.float32,
) -> None:
    """Move the seats to `new`, and the prices that tie them to the layouts and to the classifiers' tally."""
    seat, link, seating, rebate = point.seat, point.seat_link, point.seating, point.rebate
    capacity, link_rate, startup = stepper.capacity, stepper.seat_link_rate, stepper.startup
    slots, seats, edges = seat.shape
    zero = np.float32(0)
    if not seats:
        return
    old = seat[0].copy()  # the slot before, as it was until this step
    for t in range(slots):
        before = max(0, t - 1)
        for i in range(edges):
            price[t, IS_OPEN, i] = price[t, IS_SHARED, i] = zero
        for s in range(seats):
            floor = zero if s else np.float32(-1e25)  # an open edge's first seat is always taken
            for i in range(edges):
                rise = max(zero, new[t, s, i] - new[before, s, i])
                tally[t, _STARTS, i] -= rise + rise - max(zero, seat[t, s, i] - old[s, i])
                old[s, i] = seat[t, s, i]
            for i in range(edges):
                change = new[t, s, i] - seat[t, s, i]
                guess = new[t, s, i] + change
                seat[t, s, i] += overshoot * change
                tally[t, _GUESTS, i] -= guess

                is_last = np.float32(np.float32(s + 1) == capacity[t, i])
                excess = guess - supply[t, IS_OPEN, i] + is_last * supply[t, IS_SHARED, i]
                linked = link[t, s, i] + overshoot * max(floor - link[t, s, i], link_rate * excess)
                link[t, s, i] = linked
                price[t, IS_OPEN, i] -= linked
                price[t, IS_SHARED, i] += linked * is_last
        for i in range(edges):
            seating[t, i] += overshoot * stepper.seating_rate * tally[t, _GUESTS, i]
            wanted = max(zero, rebate[t, i] - stepper.rebate_rate * tally[t, _STARTS, i])
            for rank in range(x.shape[2]):  # past its start-up, a classifier that stays counts as a start
                k = stepper.by_startup[i, rank]
                if wanted <= startup[i, k]:
                    break
                wanted = max(startup[i, k], wanted - stepper.rebate_rate * min(x[t, i, k], x[before, i, k]))
            rebate[t, i] = wanted


@fast_kernel
def step_hubs(stepper: Stepper, point: Point, supply: Singles, price: Singles, overshoot: np.float32) -> None:
    """Move the prices of the hub's start-ups."""
    move, limit = point.hub_move, stepper.hub_startup
    slots, _, edges = supply.shape
    for t in range(1, slots):
        for i in range(edges):
            rise = stepper.hub_rate * (supply[t, IS_HUB, i] - supply[t - 1, IS_HUB, i])
            move[t, i] += overshoot * min(limit[i] - move[t, i], max(-move[t, i], rise))
    for t in range(slots):
        for i in range(edges):
            price[t, IS_HUB, i] = move[t, i] - move[t + 1, i]
