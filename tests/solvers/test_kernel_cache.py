import os
import tempfile
from pathlib import Path

import pytest

from edgeopt.solvers import kernel_cache


@pytest.fixture
def choose(tmp_path, monkeypatch):
    """The folder that a read-only install names. A file blocks the way, since root may write anywhere."""
    (tmp_path / "file").touch()
    monkeypatch.setattr(kernel_cache, "__file__", str(tmp_path / "file" / "module.py"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def call(home="file", **variables):
        monkeypatch.setattr(os, "environ", {"HOME": str(tmp_path / home), **variables})
        kernel_cache.ensure_kernel_cache()
        return os.environ.get("NUMBA_CACHE_DIR")

    return call


def test_a_home_or_the_users_choice_is_left_alone(choose):
    assert choose(home="home") is None
    assert choose(NUMBA_CACHE_DIR="mine") == "mine"


def test_without_a_home_the_folder_is_reused_while_it_is_private(choose, tmp_path):
    first = choose()
    assert Path(first).parent == tmp_path
    assert choose() == first
    Path(first).chmod(0o777)
    assert choose() != first
