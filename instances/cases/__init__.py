"""Small stored cases with known answers: counterexamples to the paper, and two asymmetric networks."""

import json
from importlib.resources import files
from typing import Any


def stored_cases() -> dict[str, dict[str, Any]]:
    """Each case by name, with its `params`, its `expected` values, and an `instance` or `votes` or both."""
    paths = sorted(files(__package__).iterdir(), key=lambda path: path.name)
    return {
        path.name.removesuffix(".json"): json.loads(path.read_bytes())
        for path in paths
        if path.name.endswith(".json")
    }
