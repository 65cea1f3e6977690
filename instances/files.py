"""Instance files, format 1. docs/files.md is the specification."""

from dataclasses import MISSING, fields
from pathlib import Path
from typing import Any

from .errors import InputError, blaming
from .instance import Instance
from .storage import read_fields, write_fields

FORMAT = 1


def load(path: str | Path) -> Instance:
    """Read an instance from a .json or .npz file."""
    stored = read_fields(path)
    with blaming(path):
        # A stored counterexample wraps its instance, beside its parameters and expected values.
        wrapped = stored.get("instance")
        return from_fields(wrapped if isinstance(wrapped, dict) else stored)


def save(instance: Instance, path: str | Path) -> None:
    """Write an instance to a .json or .npz file, atomically."""
    write_fields(path, to_fields(instance))


def from_fields(stored: dict[str, Any]) -> Instance:
    """Build an instance from a file's fields. Fields that format 1 does not define are ignored."""
    required = ["format", *(field.name for field in fields(Instance) if field.default is MISSING)]
    missing = [name for name in required if stored.get(name) is None]
    if "format" not in missing and str(stored["format"]) not in (f"{FORMAT}", f"{FORMAT}.0"):
        raise InputError(f"format is {stored['format']!r}, but this release reads format {FORMAT}")
    if missing:
        raise InputError(f"not an instance: it lacks {', '.join(missing)}")
    return Instance(**{field.name: stored[field.name] for field in fields(Instance) if field.name in stored})


def to_fields(instance: Instance) -> dict[str, Any]:
    values = {field.name: getattr(instance, field.name) for field in fields(Instance)}
    return {"format": FORMAT} | {name: value for name, value in values.items() if value is not None}
