"""The compact and tight models of the placement part of (1) and (5). docs/formulations.md proves them exact.

min  sum a x + sum (b + 2L) y + sum L (open + labelled) + sum d v + start-ups

x[t,k,i]       classifier k runs on edge i        open[t,i]      edge i receives the slot's samples
y[t,i]         edge i is the hub                  labelled[t,i]  edge i receives their true labels
v[t,i,j]       edge i sends its votes to hub j    x_start, y_start  the start-ups
"""

from typing import NamedTuple

import numpy as np
import pyomo.core as pyo

from ..instances.arrays import Bools, Floats, Ints
from ..instances.costs import Costs
from ..instances.errors import InputError
from .algebra import Builder, Checkpoint, Linear, collector_paused
from .allowed import Allowed

MAX_VARIABLES = 3_000_000  # about 4 GB in Pyomo; the paper's size has 160,000, or 340,000 if heterogeneous


class _Decisions(NamedTuple):
    x: Linear
    y: Linear
    v: Linear
    open: Linear
    labelled: Linear


@collector_paused()
def compact_model(
    costs: Costs, allowed: Allowed | None = None, *, tight: bool = False, checkpoint: Checkpoint | None = None
) -> pyo.ConcreteModel:
    """The compact model, or with `tight` the same with cuts. It has variables only for what is allowed."""
    allowed = (allowed or Allowed.everything(costs)).consistent(costs)
    routes = allowed.open[:, :, None] & allowed.hub[:, None, :]
    size = 2 * allowed.classifier.sum() + routes.sum()
    if size > MAX_VARIABLES:
        raise InputError(
            f"the model would have about {size:,} variables, and the limit is {MAX_VARIABLES:,}: "
            "use the solver auto, which needs no model of the whole horizon"
        )
    build = Builder("tight" if tight else "compact", checkpoint)
    x = build.variables("x", allowed.classifier)
    y = build.variables("y", allowed.hub)
    is_open = build.variables("open", allowed.open)
    labelled = build.variables("labelled", allowed.labelled)
    v = build.variables("v", routes, pyo.UnitInterval)

    online = (np.arange(costs.n_classifiers) >= costs.first_online)[:, None]
    capacity = np.minimum(costs.capacity, costs.n_classifiers + 1)
    build.require("one_edge", x.sum(2) == 1)
    build.require("one_hub", y.sum(1) == 1)
    build.require("samples", x <= is_open[:, None], allowed.classifier & ~online)
    build.require("labels", x <= labelled[:, None], allowed.classifier & online)
    build.require("labels_need_samples", labelled <= is_open, allowed.labelled)
    build.require("votes_leave", v.sum(2) == is_open)
    build.require("votes_reach_hub", v <= y[:, None], routes)
    if not (tight and costs.hub_needs_samples):  # the cuts of that setting imply these two
        build.require("capacity", x.sum(1) + y <= capacity)
        build.require("hub_samples", y <= is_open, allowed.hub & costs.hub_needs_samples)
    if tight:
        _add_cuts(build, costs, allowed, capacity, _Decisions(x, y, v, is_open, labelled))

    first_x, first_y = costs.first_startups()
    build.model.cost = pyo.Objective(
        expr=build.expression(
            costs.classifier * x,
            np.where(allowed.hub, costs.hub + 2 * costs.dispatch, 0) * y,
            costs.dispatch * (is_open + labelled),
            costs.delay * v,
            _startups(build, "x", x, allowed.classifier, costs.classifier_startup, first_x),
            _startups(build, "y", y, allowed.hub, costs.hub_startup, first_y),
        )
    )
    build.model.costs = costs
    return build.model


def _startups(
    build: Builder, name: str, placed: Linear, allowed: Bools, price: Floats, first: Floats
) -> Linear:
    """The cost c [placed_t - placed_t-1]^+. It needs a variable only where staying is possible."""
    before = np.arange(len(allowed)) - 1
    may_stay = allowed & allowed[before] & (price > 0)
    may_stay[0] = False
    start = build.variables(f"{name}_start", may_stay, pyo.UnitInterval)
    build.require(f"{name}_starts", start >= placed - placed[before], may_stay)
    always_paid = price * ~may_stay
    always_paid[0] = first
    return price * start + always_paid * placed


def _add_cuts(build: Builder, costs: Costs, allowed: Allowed, capacity: Ints, decisions: _Decisions) -> None:
    x, y, v, is_open, labelled = decisions
    edges = np.arange(costs.n_edges)
    hub_is_open = v[:, edges, edges]
    if costs.hub_needs_samples:
        build.require("open_capacity", x.sum(1) + y <= capacity * is_open)
        build.require("hub_is_open", hub_is_open == y)
    else:
        build.require("open_capacity", x.sum(1) + hub_is_open <= capacity * is_open)
        build.require("hub_is_open", hub_is_open >= is_open + y - 1, allowed.open & allowed.hub)

    # The edges that vote to hub j have room for all that must run on an open edge.
    hub_takes = int(not costs.hub_needs_samples)
    need = costs.n_classifiers + 1 - hub_takes
    room = np.maximum(capacity[:, :, None] - hub_takes * np.eye(costs.n_edges, dtype=int), 0)
    rooms = np.hstack([capacity, room[:, edges, edges]]) * np.tile(allowed.open, 2)
    for number, (divisor, useful) in enumerate(_divisors(rooms, need)):
        shares, parts = _rounded(room, need, divisor[:, None, None])
        build.require(f"cover_{number}", (shares * v).sum(1) >= parts[:, 0] * y, useful[:, None])

    if costs.n_online:
        room = np.minimum(capacity, costs.n_online) * allowed.labelled
        build.require("labelled_capacity", x[:, costs.first_online :].sum(1) <= room * labelled)
        for number, (divisor, useful) in enumerate(_divisors(room, costs.n_online)):
            shares, parts = _rounded(room, costs.n_online, divisor[:, None])
            build.require(f"labelled_cover_{number}", (shares * labelled).sum(1) >= parts[:, 0], useful)


def _rounded(room: Ints, need: int, divisor: Ints) -> tuple[Ints, Ints]:
    """Both sides of `sum room * open >= need`, divided and rounded up."""
    parts = -(-need // divisor)
    return np.minimum(-(-room // divisor), parts), parts


def _divisors(room: Ints, need: int) -> list[tuple[Ints, Bools]]:
    """For each family of cover cuts, each slot's divisor and whether no other cut there implies this one."""
    every = np.arange(1, need + 1)
    parts = -(-need // every)
    largest_for_their_parts = every[np.append(parts[:-1] != parts[1:], True)]
    divisors = np.minimum(largest_for_their_parts[:, None], np.maximum(room.max(axis=1), 1))
    strength = np.divide(*_rounded(room, need, divisors[:, :, None]))
    implies = np.array([(cut <= strength).all(axis=2) for cut in strength])
    earlier = np.triu(np.ones(implies.shape[:2], dtype=bool), 1)[:, :, None]
    useful = ~(implies & (earlier | ~implies.swapaxes(0, 1))).any(axis=0)
    return [(divisor, slots) for divisor, slots in zip(divisors, useful, strict=True) if slots.any()]
