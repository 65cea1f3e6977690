"""`sweep`: find the missing runs, hand them to workers, store each as it ends, and write the results."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory
from typing import Any

from ...instances.errors import InputError, blaming, check_number
from ...instances.storage import prepare_folder
from .cluster import cluster_workers
from .config import check_config, read_toml
from .grid import Grid, build_grid
from .identity import usable_cores
from .jobs import Failure, Job, Outcome
from .processes import Submit, local_workers
from .progress import Clock, Progress, group_of
from .result import Sweep
from .store import Store, open_store
from .table import missing_table, results_table

MAX_WORKERS = 1024
_IN_FLIGHT_ON_A_CLUSTER = 2000  # bounds the memory, and still feeds workers that join later


def sweep(
    config: str | Path | Mapping[str, Any],
    out: str | Path,
    *,
    workers: int | None = None,
    scheduler: Any = None,
    force: str | Iterable[str] = (),
    report: bool = True,
    on_progress: Callable[[Progress], None] | None = None,
) -> Sweep:
    """Do the runs of a grid that the folder `out` does not hold yet, and write the results there.

    `config` is a TOML file, or a dict with the same keys. Runs go to `workers` processes, by default one a
    core, or to a Dask `scheduler`: an address, a cluster or a client. `force` names runs to do again.
    """
    if workers is not None:
        check_number("workers", workers, 1, MAX_WORKERS, whole=True)
        if scheduler is not None:
            raise InputError("give workers or a scheduler, not both: a cluster has workers of its own")
    workers, out = workers or usable_cores(), Path(out)
    with TemporaryDirectory() as scratch:
        grid = _read_grid(config, Path(scratch))
        forced = [force] if isinstance(force, str) else list(force)
        stale = grid.keys_named(forced) if forced else ()
        prepare_folder(out)
        pool = local_workers(workers) if scheduler is None else cluster_workers(scheduler)
        with pool as submit, open_store(out) as store:
            store.forget(stale)
            in_flight = 2 * workers if scheduler is None else _IN_FLIGHT_ON_A_CLUSTER
            causes, computed, reused = _fill(grid, store, submit, in_flight, on_progress)
            tables = results_table(grid, store), missing_table(grid, store, causes)
    result = Sweep(grid, *tables, computed, reused)
    result.save(out, report=report)
    return result


def _read_grid(config: str | Path | Mapping[str, Any], scratch: Path) -> Grid:
    if isinstance(config, Mapping):
        return build_grid(check_config(config), Path(), scratch)
    with blaming(config):
        return build_grid(check_config(read_toml(Path(config))), Path(config).parent, scratch)


def _fill(
    grid: Grid, store: Store, submit: Submit, in_flight: int, on_progress: Callable[[Progress], None] | None
) -> tuple[dict[str, str], int, int]:
    """The cause of each failure by key, and how many runs were computed and were there already."""
    missing: Counter[tuple[str, str]] = Counter()
    reused = 0
    for job in _distinct_jobs(grid):
        if store.get(job.key) is None:
            missing[group_of(job)] += 1
        else:
            reused += 1
    clock, causes = Clock(missing), {}
    if on_progress:
        on_progress(Progress(0, missing.total(), 0, None))
    jobs = (job for job in _distinct_jobs(grid) if store.get(job.key) is None)
    for job, outcome in _as_finished(jobs, submit, in_flight):
        if isinstance(outcome, Failure):
            causes[job.key] = outcome.cause
        else:
            store.put(job.key, outcome)
        if on_progress:
            on_progress(clock.tick(job, outcome))
    return causes, missing.total() - len(causes), reused


def _distinct_jobs(grid: Grid) -> Iterator[Job]:
    seen = set()
    for cell in grid.cells():
        for job in cell.jobs:
            if job.key not in seen:
                seen.add(job.key)
                yield job


def _as_finished(jobs: Iterator[Job], submit: Submit, in_flight: int) -> Iterator[tuple[Job, Outcome]]:
    """Storing a finished run comes before submitting the next."""
    finished: SimpleQueue[Future] = SimpleQueue()
    running: dict[Future, Job] = {}
    job = next(jobs, None)
    while job or running:
        if job and finished.empty() and len(running) < in_flight:
            future = submit(job)
            running[future], job = job, next(jobs, None)
            future.add_done_callback(finished.put)
        else:
            future = finished.get()
            yield running.pop(future), future.result()
