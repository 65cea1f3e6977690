from concurrent.futures import Future
from contextlib import nullcontext
from pathlib import Path

import pytest

from edgeopt.analysis.sweep import driver
from edgeopt.analysis.sweep.jobs import perform
from support.sweeps import SCATTER


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("scatter.py").write_text(SCATTER)
    return tmp_path


@pytest.fixture
def here():
    """Sweep with this process as the only worker. It lives on between sweeps, as a cluster's does."""

    def submit(job):
        call.done.append(job.method.label)
        future = Future()
        future.set_result(perform(job))
        return future

    def call(config, out="out", **options):
        call.done = []
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(driver, "local_workers", lambda _: nullcontext(submit))
            return driver.sweep(config, out, **{"report": False} | options)

    return call
