"""What a stored run is filed under, and what it records of the machine that made it."""

import hashlib
import json
import os
import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[2]
_LIBRARIES = ("numpy", "scipy", "numba", "highspy", "ortools", "pyomo")
_EVERY_RUN = ("instances", "analysis/sweep/jobs.py", "analysis/sweep/inputs.py")
_CODE_OF = {
    "optimum": ("models", "solvers"),
    "policy": ("models", "solvers", "online/placement", "online/plugins.py"),
    "learner": ("online/learning", "online/plugins.py"),
}


def digest(*parts: object) -> str:
    """128 bits that are the same in every process. The order of a dict does not count."""
    text = json.dumps(parts, sort_keys=True, default=repr)
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


@cache
def code_digest(kind: str) -> str:
    """Of the libraries, and of the part of this package's source that a run of this kind can reach."""
    places = [PACKAGE / place for place in (*_EVERY_RUN, *_CODE_OF[kind])]
    files = [file for place in places for file in (sorted(place.rglob("*.py")) or [place])]
    return digest([version(name) for name in _LIBRARIES], [file.read_text("utf-8") for file in files])


@cache
def environment() -> dict[str, str]:
    versions = [f"{name} {version(name)}" for name in ("edgeopt", *_LIBRARIES)]
    return {
        "versions": ", ".join([*versions, f"Python {platform.python_version()}"]),
        "hardware": f"{_processor()}, {usable_cores()} cores, {platform.system()} {platform.machine()}",
    }


def usable_cores() -> int:
    """Those that this process may use, which under a batch system are fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _processor() -> str:
    listing = Path("/proc/cpuinfo")
    for line in listing.read_text().splitlines() if listing.exists() else []:
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.processor() or "unknown processor"
