from itertools import product

import numpy as np
import pytest

import edgeopt as eo
from edgeopt.instances.cases import stored_cases
from edgeopt.instances.files import from_fields
from support.tiny import seeds, tiny_instance

CASES = {name: case for name, case in stored_cases().items() if "repaired_dual" in case["expected"]}


def slot_inputs(instance, hub):
    delay = instance.delay[0] if instance.delay.ndim == 3 else instance.delay
    room = instance.capacity[0] - (np.arange(instance.n_edges) == hub)
    return instance.classifier_cost[0], delay[:, hub], instance.arrivals[0] @ delay, room


def every_cost(instance, hub):
    """H3 or H7 of each placement that fits."""
    operating, to_hub, to_edge, room = slot_inputs(instance, hub)
    return {
        edges: sum(operating[k, i] for k, i in enumerate(edges))
        + sum(to_hub[i] + to_edge[i] for i in set(edges))
        + sum(to_edge[i] for i in set(edges[instance.n_offline :]))
        for edges in product(range(instance.n_edges), repeat=instance.n_classifiers)
        if all(edges.count(i) <= room[i] for i in edges)
    }


def problems(count):
    for seed in seeds(count):
        instance = tiny_instance(seed, slots=1)
        yield from ((instance, int(hub)) for hub in np.flatnonzero(instance.capacity[0]))


@pytest.mark.parametrize("name", CASES)
def test_stored_duals(name):
    case = CASES[name]
    run = eo.primal_dual(from_fields(case["instance"]), case["hub"], xi=case["params"]["xi"])
    assert run.cost == case["expected"]["algorithm"]
    assert run.dual_value == pytest.approx(case["expected"]["paper_dual_value"])
    assert run.certificate.value == pytest.approx(case["expected"]["repaired_dual"])


def test_the_certificate_meets_every_constraint_of_the_dual():
    for instance, hub in problems(150):
        operating, to_hub, to_edge, room = slot_inputs(instance, hub)
        point = eo.primal_dual(instance, hub).certificate
        prices = point.votes + point.samples + point.labels
        assert (operating + point.delta - point.minus_lambda[:, None] + prices >= -1e-9).all()
        assert min(part.min() for part in (point.delta, point.votes, point.samples, point.labels)) >= 0
        assert (point.votes.sum(axis=0) <= to_hub + 1e-9).all()
        assert (point.samples.sum(axis=0) <= to_edge + 1e-9).all()
        assert (point.labels.sum(axis=0) <= to_edge + 1e-9).all()
        assert not point.labels[: instance.n_offline].any()
        assert point.value == pytest.approx(point.minus_lambda.sum() - room @ point.delta)


def test_the_bounds_enclose_every_placement():
    for instance, hub in problems(150):
        run, costs = eo.primal_dual(instance, hub), every_cost(instance, hub)
        assert run.cost == pytest.approx(costs[tuple(run.placement.classifiers)])
        assert run.lower_bound <= min(costs.values()) + 1e-9
        assert run.problem.ceiling() >= max(costs.values()) - 1e-9
