"""Problems (4) and (8) as printed: the duals of the LP relaxations of (3) and (7).

(4)          (8)          prices
lambda_[k]   kappa[k]     (3a), (7a): each classifier is placed
delta[i]     varsigma[i]  (3b), (7b): capacity
epsilon[k,i] varrho[k,i]  (3c), (7c): votes
phi[k,i,m]   upsilon      (3d), (7d): samples
             Phi[k,i,m]   (7e): true labels
"""

import numpy as np
import pyomo.core as pyo

from ..instances.instance import Instance
from .algebra import Checkpoint, collector_paused
from .numbered import Numbered, refuse_oversized, sample_delays

_SYMBOLS = {4: ("lambda_", "delta", "epsilon", "phi"), 8: ("kappa", "varsigma", "varrho", "upsilon")}


@collector_paused()
def dual_model(
    instance: Instance, slot: int, hub: int, checkpoint: Checkpoint | None = None
) -> pyo.ConcreteModel:
    """Problem (4) or (8) of one slot, a linear program to maximise."""
    costs, placed, edges = instance.costs, instance.n_classifiers, instance.n_edges
    samples, number = int(instance.arrivals[slot].sum()), 8 if costs.n_online else 4
    size = placed * edges * samples * (2 if costs.n_online else 1)
    refuse_oversized(size, "variables", f"problem {number - 1}, which bounds it, in the formulation tight")
    paper = Numbered(number, checkpoint)
    d_im = sample_delays(instance, range(slot, slot + 1))[1].T
    room = costs.capacity[slot] - (np.arange(edges) == hub)

    names = iter(_SYMBOLS[number])
    placing = paper.variables(next(names), (placed,), pyo.Reals)
    capacity = paper.variables(next(names), (edges,), pyo.NonNegativeReals)
    voting = paper.variables(next(names), (placed, edges), pyo.NonNegativeReals)
    sampling = paper.variables(next(names), (placed, edges, samples), pyo.NonNegativeReals)

    reduced_cost = capacity + placing[:, None] + voting + sampling.sum(2) + costs.classifier[slot]
    paper.constraint("4b 8b", voting.sum(0) <= costs.delay[slot, :, hub])
    paper.constraint("4c 8c", sampling.sum(0) <= d_im)
    if costs.n_online:
        labelling = paper.variables("Phi", (placed, edges, samples), pyo.NonNegativeReals)
        is_online = np.arange(placed) >= costs.first_online
        by_kind = np.array([~is_online, is_online])[:, :, None, None] * labelling
        paper.constraint("8d", by_kind.sum(1) <= np.array([0 * d_im, d_im]))
        reduced_cost += labelling.sum(2)
    paper.constraint("4a 8a", reduced_cost >= 0)
    paper.model.cost = pyo.Objective(
        expr=paper.expression(-room * capacity, -1 * placing), sense=pyo.maximize
    )
    paper.model.multipliers = _SYMBOLS[number][:2]  # these determine the value
    return paper.model
