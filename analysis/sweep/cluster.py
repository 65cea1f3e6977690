"""Workers of a Dask scheduler. Files and users' code travel with the jobs, so no disk is shared."""

import json
import logging
import uuid
import warnings
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from typing import Any

from ...instances.errors import InputError
from .inputs import File, Shipped
from .jobs import Failure, Job, Outcome, perform
from .processes import Submit

_CONNECT_SECONDS = 10


@contextmanager
def cluster_workers(scheduler: Any) -> Iterator[Submit]:
    """`scheduler` is an address, a cluster object such as dask-jobqueue makes, or a client to borrow."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a scheduler needs Dask: install edgeopt with its extra, edgeopt[cluster]") from None

    with ExitStack() as stack:
        client = scheduler
        if not isinstance(scheduler, Client):
            try:
                client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
            except (OSError, ValueError, TypeError) as error:
                raise InputError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from None
            stack.callback(_disconnect, client)
        dispatcher = _Dispatcher(client)
        stack.callback(dispatcher.close)
        yield dispatcher.submit


def _disconnect(client: Any) -> None:
    from distributed.utils import silence_logging_cmgr

    with silence_logging_cmgr(logging.CRITICAL):  # a client whose scheduler is gone logs a traceback
        client.close()


class _Dispatcher:
    """Dask leaves a result on its worker until it is fetched, and does the task again if that worker dies.

    So a worker announces each outcome as an event, the moment that it has it.
    """

    def __init__(self, client: Any) -> None:
        self.client = client
        self.topic = uuid.uuid4().hex  # in every task's name too, so that none of an earlier sweep is reused
        self.uploads: dict[str, Any] = {}
        self.running: dict[str, tuple[Future, list[Any]]] = {}
        client.subscribe_topic(self.topic, self._on_event)

    def submit(self, job: Job) -> Future:
        source = job.recipe.source
        shipped = {source.checksum: self._upload(source)} if isinstance(source, File) else {}
        name, tasks = f"{job.method.kind}-{self.topic}{job.key}", list[Any]()
        outcome: Future = Future()
        self.running[name] = outcome, tasks  # before the task exists, since its event may come at once
        tasks.append(self.client.submit(_Task(job, name, self.topic), shipped, key=name))
        tasks[0].add_done_callback(self._on_end)
        return outcome

    def close(self) -> None:
        tasks = [task for _, tasks in self.running.copy().values() for task in tasks]
        self.running.clear()
        if self.client.status == "running":
            self.client.unsubscribe_topic(self.topic)
            self.client.cancel([*tasks, *self.uploads.values()])

    def _upload(self, file: File) -> Any:
        """As a task, which unlike scattered data is made again when the worker that held it dies."""
        if file.checksum not in self.uploads:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                name = f"file-{self.topic}{file.checksum}"
                self.uploads[file.checksum] = self.client.submit(bytes, file.contents(), key=name)
        return self.uploads[file.checksum]

    def _on_event(self, event: tuple[float, str]) -> None:
        name, outcome = json.loads(event[1])
        self._settle(name, outcome if isinstance(outcome, dict) else Failure(*outcome))

    def _on_end(self, task: Any) -> None:
        """For a task that ends without an event."""
        from distributed import KilledWorker

        try:
            if task.key in self.running:
                self._settle(task.key, task.result())
        except KilledWorker:
            self._settle(task.key, Failure("every worker that tried it died"))
        except BaseException as error:  # a cancellation is no Exception
            cause = f"the cluster failed, and finished runs are kept: {type(error).__name__}: {error}"
            self._settle(task.key, InputError(cause))

    def _settle(self, name: str, outcome: Outcome | InputError) -> None:
        future, tasks = self.running.pop(name, (None, []))
        for task in tasks:
            task.release()
        if future and isinstance(outcome, InputError):
            future.set_exception(outcome)
        elif future:
            future.set_result(outcome)


class _Task:
    """A plain object, because Dask takes tuples and dataclasses apart in search of futures."""

    def __init__(self, job: Job, name: str, topic: str) -> None:
        self.job, self.name, self.topic = job, name, topic

    def __call__(self, shipped: Shipped) -> Outcome:
        from distributed import get_worker

        outcome = perform(self.job, shipped)
        get_worker().log_event(self.topic, json.dumps([self.name, outcome]))
        return outcome
