import numpy as np
import pytest

import edgeopt as eo
from edgeopt.instances.cases import stored_cases
from edgeopt.instances.files import from_fields
from edgeopt.instances.judge import InfeasibleError, price_options
from support.brute_force import brute_force, feasible_states, running_cost
from support.tiny import seeds, tiny_instance

HORIZON_CASES = {name: case for name, case in stored_cases().items() if "classifiers" in case["expected"]}


def two_edges(setting):
    return eo.Instance(
        setting=setting,
        capacity=[[2, 3], [2, 3]],
        delay=[[0, 1], [10, 0]],
        arrivals=[[2, 3], [0, 0]],
        classifier_cost=np.arange(12).reshape(2, 3, 2),
        hub_cost=[[100, 200], [300, 400]],
        classifier_startup=[[1, 2], [3, 4], [5, 6]],
        hub_startup=[7, 8],
    )


@pytest.mark.parametrize(
    ("setting", "sample_delay", "label_delay"), [("homogeneous", 32, 0), ("heterogeneous", 2, 2)]
)
def test_each_term_matches_a_hand_calculation(setting, sample_delay, label_delay):
    """Slot 0's samples cost 30 to edge 0 and 2 to edge 1; only a homogeneous hub needs them."""
    bill = eo.judge(two_edges(setting), eo.Schedule([[1, 1, 1], [0, 1, 1]], [0, 1]))
    assert {term: list(values) for term, values in vars(bill).items()} == {
        "classifier_operating": [1 + 3 + 5, 6 + 9 + 11],
        "hub_operating": [100, 400],
        "sample_delay": [sample_delay, 0],
        "vote_delay": [10, 1],
        "label_delay": [label_delay, 0],
        "hub_delay": [60, 0],
        "classifier_startup": [2 + 4 + 6, 1],
        "hub_startup": [7, 8],
    }
    assert bill.by_component == {"operating": 535, "delay": 71 + sample_delay + label_delay, "startup": 28}


@pytest.mark.parametrize(
    ("classifiers", "hub", "message"),
    [
        ([[1, 1, 1], [0, 0, 1]], [0, 0], "slot 1: edge 0 hosts 3.*capacity is 2"),
        ([[1, 1, 2], [1, 1, 1]], [0, 0], "slot 0: classifier 2 is on edge 2"),
        ([[1, 1, 1], [1, 1, 1]], [0, 5], "slot 1: the hub is on edge 5"),
        ([[1, 1, 1]], [0], "places 1 x 3"),
    ],
)
def test_an_infeasible_schedule_is_refused_with_its_cause(classifiers, hub, message):
    with pytest.raises(InfeasibleError, match=message):
        eo.judge(two_edges("homogeneous"), eo.Schedule(classifiers, hub))


@pytest.mark.parametrize("name", HORIZON_CASES)
def test_judge_and_brute_force_give_the_stored_costs(name):
    instance, expected = from_fields(HORIZON_CASES[name]["instance"]), HORIZON_CASES[name]["expected"]
    schedule = eo.Schedule(expected["classifiers"], expected["hub"])
    assert eo.judge(instance, schedule).total == expected["algorithm"]
    assert brute_force(instance) == expected["optimum"]


def test_windows_and_options_add_up_to_the_whole():
    for seed in seeds(60):
        instance, rng = tiny_instance(seed), np.random.default_rng(seed)
        states = np.array([rng.choice(feasible_states(instance, slot)) for slot in range(instance.n_slots)])
        schedule = eo.Schedule(states[:, :-1], states[:, -1])
        bill = eo.judge(instance, schedule)
        for slot, state in enumerate(states):
            window = instance.costs.window(slot, slot + 1, schedule[slot - 1] if slot else None)
            option = price_options(window, state[None, :-1], state[-1:])
            assert option.total == pytest.approx(bill.by_slot[slot])
            running = option.total - option.by_component["startup"]
            assert running == pytest.approx(running_cost(instance, slot, list(state[:-1]), state[-1]))
