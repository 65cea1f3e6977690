"""Problems (1) to (3) and (5) to (7) as the paper prints them. Constraint (1f) is the component `c1f`.

Indices are t for slots, k for classifiers, i and j for edges, and m for samples. Samples are numbered
through the whole horizon, so m implies its t. In the heterogeneous setting, x[t, iota * K + k, i] is the
paper's X and y is its Y. Each constraint is written once, beside every number that it has in the paper.
"""

from collections.abc import Sequence

import numpy as np
import pyomo.core as pyo
from pyomo.core.expr import Expr_if

from ..instances.arrays import Floats, Ints
from ..instances.costs import Costs
from ..instances.instance import Instance
from ..instances.votes import Votes
from .algebra import Checkpoint, Linear, collector_paused
from .mistakes import add_mistakes
from .numbered import Numbered, refuse_oversized, sample_delays


@collector_paused()
def full_model(
    instance: Instance, votes: Votes | None = None, ties: str = "strict", checkpoint: Checkpoint | None = None
) -> pyo.ConcreteModel:
    """Problem (1) or (5). Without votes, the weights and the mistakes are left out.

    `cost` is the exact linearisation of `printed_cost`, the nonlinear objective, which is inactive.
    """
    costs, (slots, placed, edges) = instance.costs, instance.classifier_cost.shape
    per_sample = placed + costs.n_online + 1 + (0 if votes is None else placed + instance.n_offline)
    refuse_oversized(edges * (instance.n_samples * per_sample + slots * (2 * placed + edges + 2)))
    paper = Numbered(1 if costs.hub_needs_samples else 5, checkpoint)
    slot, d_mi = sample_delays(instance, range(slots))

    y = paper.variables("y", (slots, edges))
    v = paper.variables("v", (slots, edges, edges))
    x, u = _place(paper, costs, y, v.sum(2), slot)
    paper.constraint("1c 5c", y.sum(1) == 1)
    paper.constraint("1h 5i", v <= y[:, None])
    running = [costs.classifier * x, costs.hub * y, d_mi * (u + 2 * y[slot]), costs.delay * v]
    if costs.hub_needs_samples:
        paper.constraint("1j", u >= y[slot])
    else:
        labels = paper.variables("U", d_mi.shape)
        paper.constraint("5k", labels[:, None] >= x[slot, costs.first_online :])
        running.append(d_mi * labels)

    starts = [_startups(paper, "x", x, costs.classifier_startup), _startups(paper, "y", y, costs.hub_startup)]
    linear = paper.expression(*running, *starts)
    printed = paper.expression(*running) + _printed_startups(paper, x, costs.classifier_startup)
    printed += _printed_startups(paper, y, costs.hub_startup)
    if votes is not None:
        mistakes, printed_mistakes = add_mistakes(paper, y[slot], votes, ties)
        linear += paper.expression(instance.mistake_weight * mistakes)
        printed += instance.mistake_weight * printed_mistakes
    paper.model.cost = pyo.Objective(expr=linear)
    paper.model.printed_cost = pyo.Objective(expr=printed)
    paper.model.printed_cost.deactivate()
    return paper.model


@collector_paused()
def given_hub_model(
    instance: Instance, number: int, slots: range, hubs: Ints, checkpoint: Checkpoint | None = None
) -> pyo.ConcreteModel:
    """Problem (2) or (6) over the horizon, or the one-shot (3) or (7), whose only slot gets the index 0."""
    costs, one_shot = instance.costs.window(slots.start, slots.stop), number in (3, 7)
    n_slots, placed, edges = costs.classifier.shape
    samples = int(instance.arrivals[slots].sum())
    refuse_oversized(edges * placed * (samples * (2 if costs.n_online else 1) + 2 * n_slots))
    paper = Numbered(number, checkpoint)
    slot, d_mi = sample_delays(instance, slots)

    y = paper.variables("y", np.arange(edges) == hubs[:, None])
    paper.model.y.fix(1)  # so D - y is the paper's Q, or E
    v = paper.variables("v", (n_slots, edges))
    x, u = _place(paper, costs, y, v, slot)
    terms = [costs.classifier * x, d_mi * u, costs.delay[np.arange(n_slots), :, hubs] * v]
    if costs.n_online:
        labels = paper.variables("U", (len(slot), 2, edges))  # [m, 0, i] serves offline classifiers, for free
        is_online = (np.arange(placed) >= costs.first_online).astype(int)
        paper.constraint("6f 7e", labels[:, is_online] >= x[slot])
        terms.append(d_mi * labels[:, 1])
    if not one_shot:
        terms.append(_startups(paper, "x", x, costs.classifier_startup))
    paper.model.cost = pyo.Objective(expr=paper.expression(*terms))
    return paper.model


def _place(paper: Numbered, costs: Costs, y: Linear, sent: Linear, slot: Ints) -> Sequence[Linear]:
    """The variables x and u, with the constraints that all six problems share."""
    x = paper.variables("x", costs.classifier.shape)
    u = paper.variables("u", (len(slot), costs.n_edges))
    paper.constraint("1d 2a 3a 5d 6a 7a", x.sum(2) == 1)
    paper.constraint("1f 2b 3b 5g 6b 7b", x.sum(1) + y <= costs.capacity)
    paper.constraint("1g 2c 3c 5h 6c 7c", sent[:, None] >= x)
    paper.constraint("1i 2d 3d 5j 6d 7d", u[:, None] >= x[slot])
    return x, u


def _change(placed: Linear) -> Linear:
    """placed_t - placed_t-1, where nothing runs before slot 0."""
    has_past = np.ones(placed.shape)
    has_past[0] = 0
    return placed - has_past * placed[np.arange(len(has_past)) - 1]


def _startups(paper: Numbered, name: str, placed: Linear, price: Floats) -> Linear:
    """c [placed_t - placed_t-1]^+, with a variable for the bracket."""
    start = paper.variables(f"{name}_start", placed.shape, pyo.UnitInterval)
    paper.require(f"{name}_starts", start >= _change(placed))
    return price * start


def _printed_startups(paper: Numbered, placed: Linear, price: Floats) -> object:
    return sum(Expr_if(change >= 0, change, 0) for change in paper.each(price * _change(placed)))
