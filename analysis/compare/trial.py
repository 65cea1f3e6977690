"""One solver on one instance, in a process of its own and under a hard limit."""

import math
import resource
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from queue import Empty
from threading import Thread
from typing import Any, NamedTuple

from ...instances.errors import InputError
from ...instances.generators import generate
from ...instances.instance import Instance
from ...solvers.child import in_child
from ...solvers.optimum import Optimum, Progress, relative_gap
from ...solvers.solve import solve
from ...solvers.tracker import Tracker

WARM_UP_LIMIT = 300.0  # seconds to load libraries and compile kernels, which are not timed
_HEARTBEAT = 0.5  # seconds between readings of the memory, so that a killed run has one too


class Method(NamedTuple):
    solver: str
    formulation: str

    def __str__(self) -> str:
        return "auto" if self.solver == "auto" else f"{self.solver} {self.formulation}"


@dataclass(frozen=True)
class Limits:
    """What every run of a comparison gets."""

    time_limit: float
    gap: float
    threads: int

    @property
    def hard_limit(self) -> float:
        """A run that is still going after this many seconds is killed."""
        return self.time_limit + max(1.0, 0.1 * self.time_limit)


@dataclass(frozen=True)
class Trial:
    """`outcome` is solved, unsolved, killed (at the hard limit), refused or crashed."""

    instance: str
    method: Method
    outcome: str
    seconds: float
    build_seconds: float
    peak_memory_mb: float
    history: tuple[Progress, ...]
    message: str = ""
    rounding: float = 0.0  # two totals this close are the same total, which matters at an optimum of 0

    @property
    def lower(self) -> float:
        return self.history[-1].lower if self.history else -math.inf

    @property
    def upper(self) -> float:
        return self.history[-1].upper if self.history else math.inf

    @property
    def gap(self) -> float:
        return relative_gap(self.lower, self.upper)

    def to_json(self) -> dict[str, Any]:
        return {
            "instance": self.instance,
            **self.method._asdict(),
            "outcome": self.outcome,
            "lower": self.lower,
            "upper": self.upper,
            "gap": self.gap,
            "seconds": self.seconds,
            "build_seconds": self.build_seconds,
            "solve_seconds": self.seconds - self.build_seconds,
            "peak_memory_mb": self.peak_memory_mb,
            "message": self.message,
        }


def run_trial(name: str, instance: Instance, method: Method, limits: Limits) -> Trial:
    """Whatever becomes of the process, the result is a row with all that it had reported."""
    history: list[Progress] = []
    memory, started, deadline = math.nan, math.nan, time.monotonic() + WARM_UP_LIMIT

    rounding = Tracker(instance.costs).rounding

    def ended(outcome: str, message: str) -> Trial:
        seconds = time.monotonic() - started
        return Trial(name, method, outcome, seconds, math.nan, memory, tuple(history), message, rounding)

    with in_child(_attempt, instance, method, limits) as messages:
        while (left := deadline - time.monotonic()) > 0:
            try:
                message = messages.get(timeout=left)
            except Empty:
                break
            match message:
                case "started":
                    started = time.monotonic()
                    deadline = started + limits.hard_limit
                case float():
                    memory = message
                case Progress():
                    history.append(message)
                case InputError():
                    return ended("refused", str(message))
                case Exception():
                    return ended("crashed", f"{type(message).__name__}: {message}")
                case Optimum():
                    in_time = any(
                        row.gap <= limits.gap and row.seconds <= limits.time_limit for row in history
                    )
                    trial = ended("solved" if in_time else "unsolved", "")
                    build = message.timings.get("build", 0.0)
                    return replace(trial, seconds=message.seconds, build_seconds=build)
        overrun = f"{WARM_UP_LIMIT:g} s to start" if math.isnan(started) else f"{limits.hard_limit:g} s"
        return ended("killed", f"it took more than {overrun}")


def _attempt(instance: Instance, method: Method, limits: Limits, send: Callable[[Any], None]) -> None:
    def report_memory() -> None:
        while True:
            send(_peak_memory_mb())
            time.sleep(_HEARTBEAT)

    _warm_up(instance.setting, method, limits.threads)
    Thread(target=report_memory, daemon=True).start()
    send("started")
    optimum = solve(instance, *method, **vars(limits), on_progress=send)
    send(_peak_memory_mb())
    send(optimum)


def _warm_up(setting: str, method: Method, threads: int) -> None:
    """Solve a small instance, so that no method's clock counts its imports or its kernels."""
    small = generate("city", edges=4, classifiers=1, slots=2, samples=4, setting=setting)
    solve(small, *method, time_limit=WARM_UP_LIMIT, threads=threads)
    if method.solver == "auto":  # it may not have needed HiGHS
        solve(small, "highs", threads=threads)


def _peak_memory_mb() -> float:
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    # On Linux, ru_maxrss starts from the parent's size.
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 2**10
