"""What an importer hands back: the instance, and an account of what it understood."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..instance import Instance

if TYPE_CHECKING:
    import pandas as pd


@dataclass
class Account:
    """Notes for people, and the same figures by name for programs."""

    notes: list[str] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)

    def say(self, note: str) -> None:
        self.notes.append(note)

    def count(self, name: str, number: Any, what: str) -> None:
        """Record how often a rule applied. It is worth a note only if it did."""
        self.counts[name] = int(number)
        if number:
            self.say(f"  {what}: {int(number):,}")


@dataclass(frozen=True, eq=False, repr=False)
class Imported:
    instance: Instance
    notes: tuple[str, ...] = ()
    counts: Mapping[str, int] = field(default_factory=dict)

    def __repr__(self) -> str:
        return "\n".join([repr(self.instance), *self.notes])

    def to_json(self) -> dict[str, Any]:
        instance = self.instance
        return {
            "setting": instance.setting,
            "edges": instance.n_edges,
            "classifiers": instance.n_classifiers,
            "slots": instance.n_slots,
            "samples": instance.n_samples,
            "origin": instance.origin,
            "edge_names": instance.edge_names,
            "counts": dict(self.counts),
            "notes": list(self.notes),
        }

    def to_frame(self) -> "pd.DataFrame":
        """One row an edge: its samples, least capacity and mean hub cost."""
        import pandas as pd

        instance = self.instance
        return pd.DataFrame(
            {
                "edge": instance.edge_names or range(instance.n_edges),
                "samples": instance.arrivals.sum(axis=0),
                "capacity": instance.capacity.min(axis=0),
                "hub_cost": instance.hub_cost.mean(axis=0),
            }
        )
