"""One way to run any back end: on our own clock, and never deaf to Ctrl-C."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import Any

import numpy as np

from ..instances.errors import InputError
from . import child
from .program import Job, Listener, Report

# A solver can overrun its limit by seconds on a large model. From this many nonzeros on it gets a
# process of its own, which takes about 0.3 s to start.
ISOLATE_FROM = {"highs": 150_000, "glop": 150_000, "cpsat": 20_000, "scip": 5_000}
_GRACE = 0.3  # seconds past the deadline in which an isolated solver can still hand in its last report
_SCIP_TRIAL = 0.5  # seconds; SCIP can be followed and stopped only when isolated
_POLL = 0.02


def run_job(job: Job, listen: Listener, is_done: Callable[[], bool]) -> str:
    """Pass the back end's reports to `listen`, in this thread, until it ends or `is_done`. Say how."""
    _check_suits(job)
    if not len(job.program.cost):
        listen(Report(job.program.offset, np.zeros(0), "finished"))
        return "finished"
    isolated = child.is_inside or len(job.program.coefficients) >= ISOLATE_FROM[job.solver]
    if job.solver == "scip" and not isolated:
        ending = _follow(replace(job, deadline=min(job.deadline, time.time() + _SCIP_TRIAL)), listen, is_done)
        if ending != "stopped" or is_done():
            return ending
        isolated = True
    return _follow(replace(job, isolated=isolated), listen, is_done)


def _follow(job: Job, listen: Listener, is_done: Callable[[], bool]) -> str:
    stop, can_kill = Event(), job.isolated and not child.is_inside
    with child.in_child(_run_alone, job) if can_kill else _in_thread(job, stop) as reports:
        while True:
            if is_done():
                stop.set()
                left = job.deadline - time.time()
                if (job.isolated and left < -_GRACE) or (can_kill and left > _POLL):
                    return "stopped"
            try:
                report = reports.get(timeout=_POLL)
            except Empty:
                continue
            if isinstance(report, Exception):
                raise report
            listen(report)
            if report.ending:
                return report.ending


def _check_suits(job: Job) -> None:
    program = job.program
    if job.solver == "cpsat" and not program.whole.all():
        raise InputError("cpsat would treat the model's continuous variables as integers: use highs or scip")
    if job.solver == "cpsat" and np.abs([program.lower, program.upper]).max(initial=0) == math.inf:
        raise InputError("cpsat would clip a variable that has no bounds: give it some, or use highs or scip")
    if job.solver == "glop" and program.integer.any():
        raise InputError("glop solves only linear programs, and this model has integer variables")


def _backend(job: Job) -> Any:
    return import_module(".highs" if job.solver == "highs" else ".or_tools", __package__)


def _run_alone(job: Job, send: Listener) -> None:
    _backend(job).run(job, send, Event())


@contextmanager
def _in_thread(job: Job, stop: Event) -> Iterator[SimpleQueue]:
    reports: SimpleQueue = SimpleQueue()
    backend = _backend(job)

    def work() -> None:
        try:
            backend.run(job, reports.put, stop)
        except Exception as error:
            reports.put(error)

    thread = Thread(target=work, daemon=job.isolated)
    thread.start()
    try:
        yield reports
    finally:
        stop.set()
        if not job.isolated:  # there, a solver that overruns ends with its process
            thread.join()
