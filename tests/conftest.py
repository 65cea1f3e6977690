import json
import os
import signal
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from edgeopt.cli.app import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50)
settings.load_profile("seeded")
# A shell starts a background job deaf to Ctrl-C, which some tests press.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def data():
    """The folder of real data sets, which the project may not ship."""
    if "EDGEOPT_DATA" not in os.environ:
        pytest.skip("EDGEOPT_DATA does not name a folder of real data")
    return Path(os.environ["EDGEOPT_DATA"])


@pytest.fixture(scope="session")
def bench(data):
    """The reference instances, in a folder beside the real data."""
    if not (data.parent / "bench").is_dir():
        pytest.skip("there is no bench folder beside EDGEOPT_DATA")
    return data.parent / "bench"


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Run `edgeopt` in this process: cli("solve", path, "--json").json."""

    def call(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code, *capsys.readouterr())

    return call
