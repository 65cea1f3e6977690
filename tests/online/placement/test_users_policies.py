import gc
import runpy
from pathlib import Path

import numpy as np
import pytest

import edgeopt as eo
from edgeopt.online.placement.baselines import Random

EXAMPLE = Path(__file__).parents[3] / "examples" / "smoothed.py"
TINY = eo.generate("tiny", slots=4)


class Crowding:
    def place(self, slot):
        return eo.Placement([0] * slot.n_classifiers, 0) if slot.index == 2 else Random().place(slot)


class Stubborn:
    def place(self, slot):
        return slot.previous or Random().place(slot)


class Unseeded:
    rng = np.random.default_rng(0)  # shared by every run

    def place(self, slot):
        places = np.repeat(np.arange(slot.n_edges), np.minimum(slot.capacity, 9))
        edges = self.rng.choice(places, slot.n_classifiers + 1, replace=False)
        return eo.Placement(edges[:-1], edges[-1])


class Recording:
    def __init__(self):
        self.slots = []

    def place(self, slot):
        self.slots.append(slot)
        return Random().place(slot)


def test_a_file_a_class_and_an_object_are_the_same_policy():
    smoothed = runpy.run_path(str(EXAMPLE))["Smoothed"]
    run = eo.simulate(TINY, f"{EXAMPLE}:Smoothed:horizon=9")
    assert run.policy.horizon == 9
    assert run.schedule == eo.simulate(TINY, smoothed, horizon=9).schedule
    assert run.schedule == eo.simulate(TINY, smoothed(horizon=9)).schedule


def test_every_run_gets_a_fresh_copy():
    policy = Recording()
    assert [len(eo.simulate(TINY, policy).policy.slots) for _ in range(2)] == [4, 4]
    assert policy.slots == []


def test_a_slot_holds_only_sealed_copies_of_the_present():
    slot = eo.simulate(TINY, Recording).policy.slots[1]
    arrays, waiting = [], [slot]
    while waiting:
        item = waiting.pop()
        assert not isinstance(item, eo.Instance)
        if isinstance(item, np.ndarray):
            arrays.append(item)
        elif not isinstance(item, type | np.random.Generator):
            waiting += gc.get_referents(item)
    assert len(arrays) >= 9
    assert all(array.base is None and not array.flags.writeable for array in arrays)
    assert not any(TINY.n_slots in array.shape for array in arrays)  # every other size is 3 or 1


def test_an_infeasible_placement_names_the_policy_the_slot_and_the_cause():
    with pytest.raises(eo.InputError, match=r"policy Crowding: slot 2: edge 0 hosts 4.*capacity is 3"):
        eo.simulate(eo.generate("tiny", min_capacity=3, max_capacity=3), Crowding)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return 1 / 0", r"slot 0: ZeroDivisionError.*mine.py, line 4"),
        ("return [0, 0, 0], 1", "slot 0: place must return a Placement, not tuple"),
        ("slot.capacity[0] = 9", "slot 0: ValueError.*read-only"),
        ("return eo.Placement([0, 1, 7], 1)", "slot 0: classifier 2 is on edge 7"),
        ("return eo.Placement([0], 1)", "slot 0: .*1 classifiers?, but there are 3"),
        ("raise SystemExit", "slot 0: SystemExit"),
    ],
)
def test_a_failing_policy_gets_one_message(tmp_path, body, message):
    file = tmp_path / "mine.py"
    file.write_text(f"import edgeopt as eo\nclass Mine:\n    def place(self, slot):\n        {body}\n")
    with pytest.raises(eo.InputError, match=f"policy .*Mine: {message}"):
        eo.simulate(TINY, f"{file}:Mine")


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("papr", "the choices are: forecast, paper"),
        ("paper:rho=1", "unknown parameter 'rho'"),
        ("paper:rho1=-1", "rho1 must be"),
        ("absent.py:Mine", "absent.py: No such file"),
        (str(EXAMPLE), "must name a class"),
        (f"{EXAMPLE}:Other", "the choices are: Smoothed"),
        (object(), "has no method place"),
    ],
)
def test_a_wrong_choice_is_explained(spec, message):
    with pytest.raises(eo.InputError, match=message):
        eo.simulate(TINY, spec)


def test_the_checker_catches_infeasible_and_unrepeatable_policies():
    stubborn, unseeded = eo.check_policy(Stubborn), eo.check_policy(Unseeded)
    assert not stubborn
    assert "vanishing edges" in {finding.check for finding in stubborn.failures}
    assert {finding.check for finding in unseeded.failures} == {"repeatable"}


def test_a_live_controller_decides_as_a_simulation_does():
    controller, run = eo.Controller("forecast"), eo.simulate(TINY, "forecast")
    fixed = {name: getattr(TINY, name) for name in ("delay", "classifier_startup", "hub_startup")}
    for slot in range(TINY.n_slots):
        names = ("capacity", "arrivals", "classifier_cost", "hub_cost")
        now = {name: getattr(TINY, name)[slot] for name in names}
        assert controller.step(**now, **fixed) == run.schedule[slot]
    with pytest.raises(eo.InputError, match="sees the future"):
        eo.Controller("lookahead").step(**now, **fixed)
