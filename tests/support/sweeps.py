"""What the tests of sweeps share: a user's policy that keeps a ledger, and ways to wait and to compare."""

import time

import pandas as pd

# Fills the edges in a random order, so its cost shows the seed that it got.
SCATTER = """
import os, time
from pathlib import Path

import numpy as np
import edgeopt as eo

class Scatter:
    def __init__(self, tag=0, pause=0, ledger=None):
        self.tag, self.pause, self.ledger = tag, pause, ledger

    def place(self, slot):
        if slot.index == 0 and self.ledger:
            with open(self.ledger, "a") as ledger:
                ledger.write(f"{self.tag} {os.getpid()}\\n")
            time.sleep(self.pause)
        places = np.repeat(np.arange(slot.n_edges), slot.capacity)
        places = np.roll(slot.rng.permutation(places), self.tag)
        return eo.Placement(places[1 : slot.n_classifiers + 1], places[0])
"""


def ledger_of(path):
    """The tag and the process of each run that was started."""
    lines = path.read_text().splitlines() if path.exists() else []
    return [tuple(map(int, line.split())) for line in lines]


def wait_until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)


def assert_same_results(one, other):
    """Of two folders, timings aside."""
    tables = [pd.read_parquet(folder / "results.parquet") for folder in (one, other)]
    assert len(tables[0])
    steady = [name for name in tables[0] if not name.endswith("seconds")]
    pd.testing.assert_frame_equal(tables[0][steady], tables[1][steady], check_exact=True)
