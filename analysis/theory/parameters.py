"""The parameters that the paper's claims depend on."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

from ...instances.errors import known
from ...instances.votes import TIES
from ...online.learning.paper import Paper as Learner
from ...online.placement.paper import Paper as Policy

POLICY_NAMES = ("rho1", "rho2", "xi")
LEARNER_NAMES = tuple(field.name for field in fields(Learner))
NAMES = (*POLICY_NAMES, *LEARNER_NAMES, "ties")


@dataclass(frozen=True, eq=False)
class Parameters:
    """Kept in the algorithms themselves, which know the defaults and check the values."""

    policy: Policy
    learner: Learner
    ties: str  # whose corrected mistake bound is shown; both are checked

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> "Parameters":
        given = {known(name, NAMES, "parameter"): value for name, value in settings.items()}
        return cls(
            Policy(**{name: given[name] for name in POLICY_NAMES if name in given}),
            Learner(**{name: given[name] for name in LEARNER_NAMES if name in given}),
            known(given.get("ties", "strict"), TIES, "rule for ties"),
        )

    def to_json(self) -> dict[str, Any]:
        placing = {name: getattr(self.policy, name) for name in POLICY_NAMES}
        return placing | asdict(self.learner) | {"ties": self.ties}
