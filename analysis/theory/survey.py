"""What holds in general: the stored counterexamples, and the bounds on generated instances."""

from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...instances.generators import generate
from ...instances.instance import SETTINGS, Instance
from ...instances.streams.generator import stream_for
from ...solvers.optimum import Optimum
from ...solvers.solve import solve
from .checks import ROWS, Stage, check_claims
from .parameters import Parameters
from .replay import Replay, replay_cases
from .small import Space
from .verdicts import VERDICTS, Claim, Findings

_CITIES, _RANDOM = 4, 12  # in each setting


@dataclass(frozen=True, eq=False, repr=False)
class Survey(Findings):
    """Each claim is shown where it fares worst, so `holds` means that nothing here breaks it."""

    cases: tuple[Replay, ...]
    generated: dict[tuple[str, str], Counter[str]]  # each claim's verdicts on the generated instances

    @property
    def bugs(self) -> list[str]:
        return super().bugs + [f"{case}, not as stored" for case in self.cases if not case.as_stored]

    def to_json(self) -> dict[str, Any]:
        document = super().to_json()
        for row in document["claims"]:
            counts = self.generated[row["name"], row["form"]]
            row["generated"] = {verdict: counts[verdict] for verdict in VERDICTS}
        return document | {"cases": [case.to_json() for case in self.cases]}


def survey(parameters: Parameters, stage: Stage = nullcontext) -> Survey:
    """`parameters` apply to the generated instances; a stored case has its own."""
    with stage("Replaying the counterexamples (the first run compiles the solver first)"):
        cases = replay_cases()
    with stage("Trying generated instances"):
        tried = [
            (source, claim)
            for seed, (source, instance) in enumerate(_instances())
            for claim in check_claims(instance, stream_for(instance, seed), parameters, _solved).claims
        ]
    generated = {row: Counter(claim.verdict for _, claim in tried if claim.row == row) for row in ROWS}
    found = [(f"case {case.name}", claim) for case in cases for claim in case.claims] + tried
    claims = tuple(_worst([pair for pair in found if pair[1].row == row]) for row in ROWS)
    return Survey(claims, tuple(cases), generated)


def _instances() -> Iterator[tuple[str, Instance]]:
    for setting in SETTINGS:
        for seed in range(_CITIES):
            city = generate("city", seed, setting=setting, edges=6, classifiers=3, slots=4, samples=200)
            yield f"small city {seed}", city
        space, rng = Space(setting, edges=4, classifiers=3, slots=4, largest=9), np.random.default_rng(0)
        for number in range(_RANDOM):
            yield f"random instance {number}", space.draw(rng)


def _worst(found: list[tuple[str, Claim]]) -> Claim:
    """The first violation, which is a stored case if there is one; otherwise the closest call."""

    def severity(pair: tuple[str, Claim]) -> tuple[int, float]:
        shown = pair[1].shown
        return VERDICTS.index(pair[1].verdict), shown.load if shown and shown.verdict != "violated" else 0

    source, claim = max(found, key=severity)
    return replace(claim, notes=(f"on {source}", *claim.notes))


def _solved(instance: Instance) -> Optimum:
    return solve(instance).uninterrupted()
