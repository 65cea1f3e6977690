"""How far a sweep has come, and how long the rest may take."""

import time
from collections import Counter, defaultdict
from typing import NamedTuple

from .jobs import Failure, Job, Outcome

_TIMINGS = ("seconds", "solver_seconds", "learner_seconds")
_LEAST_SECONDS = 1e-3  # no run is free


class Progress(NamedTuple):
    done: int  # failures too
    total: int  # of the runs that were missing
    failed: int
    seconds_left: float | None

    def __str__(self) -> str:
        text = f"{self.done:,} of {self.total:,} runs" + (f", {self.failed:,} failed" if self.failed else "")
        if self.seconds_left is None or self.done == self.total:
            return text
        minutes, seconds = divmod(round(self.seconds_left), 60)
        return f"{text}, about {minutes // 60}:{minutes % 60:02}:{seconds:02} left"


class Clock:
    """Weighs the missing runs by what their method has taken so far: an optimum may outweigh 1,000 runs."""

    def __init__(self, missing: Counter[tuple[str, str]]) -> None:
        self.missing, self.failed = missing, 0
        self.done: Counter[tuple[str, str]] = Counter()
        self.work: dict[tuple[str, str], float] = defaultdict(float)
        self.started = time.monotonic()

    def tick(self, job: Job, outcome: Outcome) -> Progress:
        group = group_of(job)
        self.done[group] += 1
        self.work[group] += _LEAST_SECONDS
        if isinstance(outcome, Failure):
            self.failed += 1
        else:
            self.work[group] += sum(outcome.get(name, 0) for name in _TIMINGS)
        return Progress(self.done.total(), self.missing.total(), self.failed, self._seconds_left())

    def _seconds_left(self) -> float | None:
        if len(self.done) < len(self.missing) and self.done.total() < 0.1 * self.missing.total():
            return None  # too early to say
        spent = sum(self.work.values())
        means = {group: self.work[group] / count for group, count in self.done.items()}
        usual = spent / self.done.total()
        left = sum(count * means.get(group, usual) for group, count in (self.missing - self.done).items())
        return (time.monotonic() - self.started) * left / spent


def group_of(job: Job) -> tuple[str, str]:
    return job.method.kind, job.method.family
