import os
import random
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import psutil
import pytest

import edgeopt as eo
from edgeopt.analysis.sweep.driver import _read_grid
from edgeopt.analysis.sweep.store import Store, open_store
from edgeopt.instances.streams.generator import stream_for
from support.sweeps import SCATTER, assert_same_results, ledger_of, wait_until

RUNS = 60
COMMAND = [sys.executable, "-c", "from edgeopt.cli.app import main; main()", "sweep", "sweep.toml"]


def write_sweep(ledger):
    eo.save(eo.generate("tiny"), "day.npz")
    Path("sweep.toml").write_text(f"""
        instances = ["day.npz"]
        [[policies]]
        name = "scatter.py:Scatter"
        tag = {list(range(RUNS))}
        pause = 0.02
        ledger = '{ledger}'
    """)


def stored_tags(folder):
    [cell] = _read_grid("sweep.toml", folder).cells()
    with open_store(folder) as store:
        return {job.method.parameters["tag"] for job in cell.policies if store.get(job.key)}


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_sweep_killed_at_random_moments_resumes(here, folder, cli):
    ledger, chance, stored = folder / "ledger", random.Random(0), set()
    write_sweep(ledger)
    for _ in range(2):
        process = subprocess.Popen([*COMMAND, "--out", "out", "--workers", "2"])
        try:
            started = chance.randint(8, 15)
            wait_until(lambda: len(ledger_of(ledger)) >= started or process.poll() is not None)  # noqa: B023
            time.sleep(chance.uniform(0, 0.01))
            workers = psutil.Process(process.pid).children()
        finally:
            process.kill()
            process.wait()
        wait_until(lambda: all(map(has_ended, workers)))  # noqa: B023
        tags = {tag for tag, _ in ledger_of(ledger)}
        assert tags.isdisjoint(stored)
        stored = stored_tags(folder / "out")
        assert len(tags - stored) <= 4  # only those in flight are lost
        ledger.unlink()
    summary = cli("sweep", "sweep.toml", "--out", "out", "--workers", 1, "--no-report", "--json").json
    assert sorted(tag for tag, _ in ledger_of(ledger)) == sorted(set(range(RUNS)) - stored)
    assert stored and summary["rows"] == RUNS
    here("sweep.toml", "uninterrupted")
    assert_same_results(folder / "out", folder / "uninterrupted")


def test_a_run_that_kills_its_process_fails_alone(cli):
    Path("rough.py").write_text(f"""{SCATTER}
print("loading")
class Rough(Scatter):
    def place(self, slot):
        assert os.environ["OMP_NUM_THREADS"] == "1"
        print("placing")
        return os._exit(7) if self.tag else super().place(slot)
""")
    Path("sweep.toml").write_text('instances = "tiny"\npolicies = {name = "rough.py:Rough", tag = [1, 0]}')
    outcome = cli("sweep", "sweep.toml", "--out", "out", "--workers", 1, "--no-report")
    assert outcome.code == 1 and "2 runs computed, 0 reused, 1 failed" in outcome.out
    assert "Rough:tag=1 on tiny, seed 0: its process died twice, with exit code 7" in outcome.out
    assert "loading" not in outcome.out


def test_a_scripts_own_class_needs_no_main_guard_and_resumes():
    Path("helper.py").write_text("")
    Path("script.py").write_text("""
import sys
import edgeopt as eo
import helper

class Constant:
    def predict(self, sample): return helper.SCORE
    def update(self, sample, label): pass

for score in sys.argv[1:]:
    with open("helper.py", "w") as file:
        file.write(f"SCORE = {score}")
    result = eo.sweep({"instances": "tiny", "learners": [Constant]}, "out", workers=1, report=False)
    print(result.computed, result.table["mistakes"].item())
""")

    def printed(*scores):
        return list(map(int, subprocess.check_output([sys.executable, "script.py", *scores]).split()))

    labels = stream_for(eo.generate("tiny")).labels
    negatives, positives = (labels < 0).sum(), (labels > 0).sum()
    assert printed("1") == [1, negatives]
    assert printed("1", "-1") == [0, negatives, 1, positives]


def test_a_cluster_that_loses_a_worker_and_shares_no_files(here, folder, monkeypatch):
    distributed = pytest.importorskip("distributed")
    ledger = folder / "ledger"
    write_sweep(ledger)
    here("sweep.toml", "uninterrupted")
    ledger.unlink()
    quiet = {
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    }
    with distributed.LocalCluster(n_workers=0, host="127.0.0.1", protocol="tcp", **quiet) as cluster:
        start = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        start += [
            "--host=127.0.0.1",
            "--dashboard-address=127.0.0.1:0",
            "--no-dashboard",
            "--no-nanny",
            "--nthreads=1",
        ]
        (folder / "elsewhere").mkdir()
        workers = [subprocess.Popen(start, cwd=folder / "elsewhere") for _ in range(2)]
        killed, stored, finished, put = [], [], [], Store.put
        [cell] = _read_grid("sweep.toml", folder).cells()
        tags = {job.key: job.method.parameters["tag"] for job in cell.policies}

        def noting_put(store, key, record):
            finished.extend([tags[key]] if key in tags else [])
            put(store, key, record)

        monkeypatch.setattr(Store, "put", noting_put)

        def sabotage(progress):
            for name in ("scatter.py", "day.npz") if progress.done else ():
                Path(name).unlink(missing_ok=True)
            if progress.done >= 10 and not killed:
                stored.extend(finished)
                killed.append(ledger_of(ledger)[-1][1])
                next(worker for worker in workers if worker.pid == killed[0]).kill()

        try:
            wait_until(lambda: len(cluster.scheduler.workers) == 2)
            options = {"scheduler": cluster.scheduler_address, "report": False}
            result = eo.sweep("sweep.toml", "out", on_progress=sabotage, **options)
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert killed and result.failures.empty
    assert_same_results(folder / "out", folder / "uninterrupted")
    survivors = [tag for tag, process in ledger_of(ledger) if process != killed[0]]
    assert len(survivors) == len(set(survivors)) > 0
    starts = Counter(tag for tag, _ in ledger_of(ledger))
    assert stored and all(starts[tag] == 1 for tag in stored)
    assert os.getpid() not in dict(ledger_of(ledger)).values()
