"""Workers on this machine: spawned processes of one thread each, which never outlive the sweep.

A ProcessPoolExecutor would run the user's script again in each, and fail every run when one process dies.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from queue import LifoQueue, SimpleQueue
from threading import Lock, Thread

import cloudpickle

from ...solvers.child import spawn
from .jobs import Failure, Job, Outcome, perform

Submit = Callable[[Job], Future]
_THREAD_POOLS = ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA", "NUMEXPR")
_ONE_THREAD = {f"{pool}_NUM_THREADS": "1" for pool in _THREAD_POOLS} | {"VECLIB_MAXIMUM_THREADS": "1"}
_ATTEMPTS = 2  # a process may be killed through no fault of its run


class Worker:
    """One process, started when it is first needed and again if it dies."""

    def __init__(self) -> None:
        self._process: subprocess.Popen | None = None
        self._is_closed, self._lock = False, Lock()

    def perform(self, job: Job) -> Outcome:
        for _ in range(_ATTEMPTS):
            process = self._running()
            assert process.stdin and process.stdout
            try:
                process.stdin.write(cloudpickle.dumps(job))
                process.stdin.flush()
                return pickle.load(process.stdout)
            except (EOFError, OSError, pickle.UnpicklingError):
                self._stop()
        return Failure(f"its process died twice, with exit code {process.returncode}")

    def close(self) -> None:
        self._is_closed = True
        self._stop()

    def _running(self) -> subprocess.Popen:
        with self._lock:
            if self._is_closed:
                raise ChildProcessError("the sweep has ended")
            self._process = self._process or spawn(serve, environment=_ONE_THREAD)
            return self._process

    def _stop(self) -> None:
        with self._lock, suppress(OSError):
            process, self._process = self._process, None
            if process:
                with process:  # closes the pipes, and waits
                    process.kill()


@contextmanager
def local_workers(count: int) -> Iterator[Submit]:
    workers = [Worker() for _ in range(count)]
    idle: LifoQueue[Worker] = LifoQueue()
    for worker in workers:
        idle.put(worker)

    def delegate(job: Job) -> Outcome:
        worker = idle.get()
        try:
            return worker.perform(job)
        finally:
            idle.put(worker)

    with ThreadPoolExecutor(count) as threads:
        try:
            yield lambda job: threads.submit(delegate, job)
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            for worker in workers:
                worker.close()


def serve() -> None:
    """The worker's side. What users' code prints goes to standard error, and it reads no input."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    jobs: SimpleQueue[Job] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                jobs.put(pickle.load(requests))
        finally:  # the sweep is gone, even if it was killed in the middle of a run
            os._exit(1)

    Thread(target=listen, daemon=True).start()
    while True:
        outcome = perform(jobs.get())
        sys.stdout.flush()
        replies.write(pickle.dumps(outcome))
        replies.flush()
