"""What a sweep adds to its runs, and what a second worker saves. Prints Markdown; needs two idle cores."""

import logging
import time
from tempfile import TemporaryDirectory

import psutil
from distributed import LocalCluster

import edgeopt as eo

POLICIES = ["paper", "random", "olsa"]
RUNS_A_SEED = len(POLICIES) + 1  # with the optimum
CITIES = {
    "instances": [{"name": "city", "slots": 24}],
    "seeds": 40,
    "policies": ["paper", "forecast"],
    "work_limit": 0.5,
}


def timed_sweep(grid, **options):
    """Seconds from reading the grid to the saved tables, starting the workers included."""
    with TemporaryDirectory() as out:
        started = time.perf_counter()
        result = eo.sweep(grid, out, report=False, **options)
        assert result.failures.empty
        return time.perf_counter() - started, result


def bare_seconds_a_run(seeds=250):
    started = time.perf_counter()
    for seed in range(seeds):
        instance = eo.generate("tiny", seed)
        eo.solve(instance, work_limit=10, threads=1)
        for policy in POLICIES:
            eo.simulate(instance, policy)
    return (time.perf_counter() - started) / (seeds * RUNS_A_SEED)


def overhead_row(name, runs, bare, **options):
    megabytes = {}

    def watch(progress):
        if progress.done in (runs // 10, runs):
            family = [psutil.Process(), *psutil.Process().children(recursive=True)]
            megabytes[progress.done] = sum(process.memory_info().rss for process in family) / 1e6

    grid = {"instances": ["tiny"], "seeds": runs // RUNS_A_SEED, "policies": POLICIES}
    seconds, result = timed_sweep(grid, on_progress=watch, **options)
    assert result.computed == runs
    each, memory = seconds / runs, " | ".join(f"{size:.0f} MB" for size in megabytes.values())
    print(f"| {name} | {runs:,} | {1000 * each:.2f} ms | {1000 * (each - bare):.2f} ms | {memory} |")


def main():
    timed_sweep(CITIES | {"seeds": 1}, workers=1)  # compiles the kernels
    bare_seconds_a_run(seeds=20)
    bare = bare_seconds_a_run()
    print("| One worker | Tiny runs | Each | Above a bare loop | Memory at 10% | At the end |")
    print("|---|--:|--:|--:|--:|--:|")
    overhead_row("Local process", 10_000, bare, workers=1)
    loopback = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.ERROR}
    status_page = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=1, scheduler_kwargs=status_page, **loopback) as cluster:
        timed_sweep({"instances": ["tiny"], "seeds": 20, "policies": POLICIES}, scheduler=cluster)
        overhead_row("Dask on loopback", 1000, bare, scheduler=cluster)

    one, two = (timed_sweep(CITIES, workers=count)[0] for count in (1, 2))
    print("\n| Grid | One worker | Two workers | Speed-up |\n|---|--:|--:|--:|")
    grid = f"{CITIES['seeds']} cities of 24 slots, two policies"
    print(f"| {grid} | {one:.1f} s | {two:.1f} s | {one / two:.2f} |")


if __name__ == "__main__":
    main()
