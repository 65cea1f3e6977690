"""A checker for users' policies: feasible on awkward inputs, repeatable, and blind to the future."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...instances.errors import InputError, known
from ...instances.generators import generate
from ...instances.instance import SETTINGS, Instance
from ..plugins import label
from .catalogue import POLICIES
from .simulate import simulate

if TYPE_CHECKING:
    import pandas as pd

_SLOTS = 8


class Finding(NamedTuple):
    check: str
    setting: str
    fault: str | None  # None if it passed


@dataclass(frozen=True, repr=False)
class PolicyCheck:
    """True if every check passed, so that a test can say `assert check_policy(MyPolicy)`."""

    name: str
    findings: tuple[Finding, ...]

    @property
    def failures(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.fault]

    def __bool__(self) -> bool:
        return not self.failures

    def to_json(self) -> dict[str, Any]:
        return {"policy": self.name, "passed": bool(self), "checks": [row._asdict() for row in self.findings]}

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.findings)

    def __repr__(self) -> str:
        summary = (
            f"{self.name}: {len(self.findings) - len(self.failures)} of {len(self.findings)} checks passed"
        )
        return "\n".join(
            [summary, *(f"  {check} ({setting}): {fault}" for check, setting, fault in self.failures)]
        )


def check_policy(policy: Any, *, setting: str | None = None, **parameters: Any) -> PolicyCheck:
    """Run a policy on small, awkward instances of one setting, or of both."""
    POLICIES.build(policy, **parameters)  # a wrong name or parameter is an error, not a finding

    def fault(
        instance: Instance, twin: Instance | None = None, shared: int = 0, cause: str = ""
    ) -> str | None:
        """What goes wrong on `instance`, or `cause` if its first `shared` placements differ on `twin`."""
        try:
            schedules = [simulate(each, policy, **parameters).schedule for each in (instance, twin) if each]
        except InputError as error:
            return str(error)
        differing = [slot for slot in range(shared) if schedules[0][slot] != schedules[1][slot]]
        return f"slot {differing[0]}: {cause}" if differing else None

    findings = []
    for name in SETTINGS if setting is None else [known(setting, SETTINGS, "setting")]:
        city = _small_city(name)
        findings += [Finding(check, name, fault(instance)) for check, instance in awkward_instances(city)]
        unsteady = fault(city, city, _SLOTS, "two runs differ; use slot.rng, and keep state on self")
        findings.append(Finding("repeatable", name, unsteady))
        if not unsteady:
            peeking = fault(city, _other_future(city), _SLOTS // 2, "the decision depends on later slots")
            findings.append(Finding("blind to the future", name, peeking))
    return PolicyCheck(label(policy), tuple(findings))


def awkward_instances(city: Instance) -> Iterator[tuple[str, Instance]]:
    """Variants of a small instance, each with its name."""
    shape, needed = city.capacity.shape, city.n_classifiers + 1
    turns = np.arange(city.n_slots)[:, None] % city.n_edges == np.arange(city.n_edges)
    rng = np.random.default_rng(0)
    forbidding = 1e9 * (np.arange(city.n_edges) == 0)
    yield "an ordinary city", city
    yield "one edge", _small_city(city.setting, edges=1, max_capacity=needed)
    yield "one slot", _small_city(city.setting, slots=1)
    yield "one offline classifier", _small_city(city.setting, classifiers=1)
    yield (
        "no spare capacity",
        replace(city, capacity=rng.multinomial(needed, [1 / shape[1]] * shape[1], shape[0])),
    )
    yield "shrinking capacity", replace(city, capacity=np.maximum(needed - np.indices(shape)[0], 2))
    yield "vanishing edges", replace(city, capacity=needed * turns)
    yield "huge capacity", replace(city, capacity=np.full(shape, 10**12))
    yield "no samples", replace(city, arrivals=np.zeros(shape, np.int64))
    yield "changing, asymmetric delays", replace(city, delay=city.delay * rng.random((*shape, shape[1])))
    yield "zero costs", city.weighted(operating=0, delay=0, startup=0)
    yield "free start-ups", city.weighted(startup=0)
    yield (
        "negative prices",
        replace(city, classifier_cost=city.classifier_cost - 6, hub_cost=city.hub_cost - 6),
    )
    yield "a forbidden edge", replace(city, classifier_cost=city.classifier_cost + forbidding)
    yield "tiny costs", city.weighted(operating=1e-7, delay=1e-7, startup=1e-7)
    yield "huge costs", city.weighted(operating=1e7, delay=1e7, startup=1e7)


def _small_city(setting: str, **options: Any) -> Instance:
    sizes = {
        "edges": 5,
        "classifiers": 2 if setting == "heterogeneous" else 4,
        "slots": _SLOTS,
        "samples": 80,
    }
    return generate("noisy-capacity", **{"setting": setting, "max_capacity": 4, **sizes, **options})


def _other_future(city: Instance) -> Instance:
    """The same first half, and a second half with the edges' roles reversed and far higher stakes."""
    changed = {}
    for name, factor in {"capacity": 1, "arrivals": 9, "classifier_cost": 9, "hub_cost": 9}.items():
        early, late = np.split(getattr(city, name), [_SLOTS // 2])
        changed[name] = np.concatenate([early, factor * late[..., ::-1]])
    return replace(city, **changed)  # type: ignore[arg-type]
