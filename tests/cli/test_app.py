import os
import signal
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import pytest

import edgeopt as eo
from edgeopt.cli.interrupts import exit_on_ctrl_c

MAIN = "from edgeopt.cli.app import main; main()"
HEAVY = {
    "highspy",
    "jinja2",
    "matplotlib",
    "numba",
    "numpy",
    "ortools",
    "pandas",
    "pydantic",
    "pyomo",
    "scipy",
}


def python(code, *arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    return subprocess.run([sys.executable, "-P", "-c", code, *arguments], **options)


@pytest.mark.parametrize("code", ["import edgeopt", MAIN])
def test_starting_imports_no_heavy_library(code):
    listing = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    done = python(f"{listing}; {code}", "--help")
    loaded = set(done.stderr.split())
    assert done.returncode == 0
    assert "edgeopt" in loaded
    assert not loaded & HEAVY


def test_every_public_name_is_what_it_says():
    assert [getattr(eo, name).__name__ for name in eo.__all__] == eo.__all__
    assert not hasattr(eo, "slove")


def test_the_version_is_the_same_everywhere(cli):
    root = Path(__file__).parents[2]
    version = tomllib.loads((root / "pyproject.toml").read_text())["project"]["version"]
    assert cli("--version").out == f"edgeopt {version}\n"
    assert f"\nversion: {version}\n" in (root / "CITATION.cff").read_text()


@pytest.mark.parametrize("arguments", ["--help", "--version", "generate tiny -o tiny.npz --json"])
def test_a_closed_pipe_ends_quietly(arguments, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        done = python(MAIN, *arguments.split(), stdout=pipe, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (1, "")


@pytest.mark.parametrize("module", ["typer", "numpy"])
def test_ctrl_c_during_an_import_ends_quietly(module, tmp_path):
    press = f"event == 'import' and details[0] == {module!r} and signal.raise_signal(signal.SIGINT)"
    code = (
        "import signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler); "
        f"sys.addaudithook(lambda event, details: {press}); {MAIN}"
    )
    done = python(code, "generate", "-o", "city.npz", cwd=tmp_path)
    assert (done.returncode, done.stderr.strip()) == (130, "")


def test_ctrl_c_inside_another_error_ends_quietly():
    with pytest.raises(SystemExit, match="130"), exit_on_ctrl_c():
        raise ImportError("initialization failed") from KeyboardInterrupt()
    with pytest.raises(ImportError), exit_on_ctrl_c():
        raise ImportError("a real fault")


def test_ctrl_c_in_a_finaliser_is_not_lost():
    class Interrupted:
        def __del__(self):
            raise KeyboardInterrupt

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    try:
        with pytest.raises(SystemExit, match="130"), exit_on_ctrl_c():
            Interrupted()
            for _ in range(1000):
                time.sleep(0.01)
    finally:
        signal.signal(signal.SIGINT, usual)
