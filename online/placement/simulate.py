"""The loop that reveals slots to a policy: live with a `Controller`, or over an instance with `simulate`."""

import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ...instances.errors import InputError, blaming, check_number
from ...instances.instance import Instance
from ...instances.judge import Bill, check_feasible, judge
from ...instances.schedule import Placement, Schedule
from ..plugins import label, running_user_code
from .catalogue import POLICIES
from .references import Reference
from .slot import Slot

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Simulation:
    """What a policy did on an instance, and what the judge charges for it."""

    name: str
    schedule: Schedule
    bill: Bill
    seconds: float
    online: bool  # false for a reference that sees the future
    policy: Any  # the run's own copy, as the last slot left it
    randomised: bool = False  # whether it drew from its generator, so that another seed may differ

    @property
    def cost(self) -> float:
        return self.bill.total

    @property
    def caveat(self) -> str:
        """What follows the name wherever it is shown."""
        return "" if self.online else " (not online)"

    def to_json(self) -> dict[str, Any]:
        return {
            "policy": self.name,
            "online": self.online,
            "cost": self.cost,
            "components": self.bill.by_component,
            "seconds": self.seconds,
            "schedule": self.schedule.to_json(),
        }

    def to_frame(self) -> "pd.DataFrame":
        """One row a slot: the terms of its cost, and the placement."""
        return self.bill.to_frame().merge(self.schedule.to_frame(), on="slot")

    def __repr__(self) -> str:
        return f"{self.name}{self.caveat}: {self.bill}, {self.seconds:.2f} s"


class Controller:
    """Serves a fresh copy of a policy, one call a slot, and checks every placement."""

    def __init__(self, policy: Any = "paper", *, seed: int = 0, **parameters: Any) -> None:
        check_number("seed", seed, whole=True)
        self.name = label(policy)
        self.policy = POLICIES.build(policy, **parameters)
        self.rng = np.random.default_rng(seed)
        self.previous: Placement | None = None
        self._index = 0
        self._problem: tuple[str, int, int] | None = None

    def step(
        self,
        *,
        capacity: ArrayLike,
        delay: ArrayLike,
        arrivals: ArrayLike,
        classifier_cost: ArrayLike,
        hub_cost: ArrayLike,
        classifier_startup: ArrayLike,
        hub_startup: ArrayLike,
        setting: str = "homogeneous",
    ) -> Placement:
        """Place the next slot, given as the fields of an `Instance` without their axis of slots."""
        fields: dict[str, Any] = {
            "capacity": [capacity],
            "delay": delay,
            "arrivals": [arrivals],
            "classifier_cost": [classifier_cost],
            "hub_cost": [hub_cost],
            "classifier_startup": classifier_startup,
            "hub_startup": hub_startup,
        }
        with blaming(f"the inputs of slot {self._index}"):
            instance = Instance(setting, **fields)
        return self.place(instance, 0)

    def place(self, instance: Instance, row: int) -> Placement:
        """Place the next slot, whose inputs are row `row` of `instance`."""
        if isinstance(self.policy, Reference):
            raise InputError(f"{self.name} sees the future, so it cannot serve live")
        problem = instance.setting, instance.n_classifiers, instance.n_edges
        if self._problem not in (None, problem):
            raise InputError(
                f"slot {self._index}: the setting, the classifiers and the edges must not change"
            )
        slot = Slot.cut(instance, row, self._index, self.previous, self.rng)
        with running_user_code(f"policy {self.name}: slot {slot.index}"):
            placement = self.policy.place(slot)
            if not isinstance(placement, Placement):
                raise InputError(f"place must return a Placement, not {type(placement).__name__}")
            if (placed := len(placement.classifiers)) != slot.n_classifiers:
                raise InputError(f"it placed {placed} classifiers, but there are {slot.n_classifiers}")
        with blaming(f"policy {self.name}"):
            check_feasible(slot.costs, Schedule.of([placement]), slot.index)
        self.previous, self._index, self._problem = placement, self._index + 1, problem
        return placement


def simulate(instance: Instance, policy: Any = "paper", *, seed: int = 0, **parameters: Any) -> Simulation:
    """Run a policy over an instance. `policy` is a name, `file.py:Class`, a class, or an object to copy."""
    if not isinstance(instance, Instance):
        raise InputError(
            f"simulate takes an instance, such as load(path) gives, not a {type(instance).__name__}"
        )
    controller = Controller(policy, seed=seed, **parameters)
    online = not isinstance(controller.policy, Reference)
    start, untouched = time.perf_counter(), controller.rng.bit_generator.state
    if online:
        schedule = Schedule.of(controller.place(instance, row) for row in range(instance.n_slots))
    else:
        with blaming(f"policy {controller.name}"):
            schedule = controller.policy.plan(instance.costs, controller.rng)
    seconds = time.perf_counter() - start
    randomised = controller.rng.bit_generator.state != untouched
    bill = judge(instance, schedule)
    return Simulation(controller.name, schedule, bill, seconds, online, controller.policy, randomised)
