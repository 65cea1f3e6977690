"""Instance files, format 1. docs/files.md is the specification."""

from dataclasses import MISSING, fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from .errors import InputError, blaming
from .instance import Instance
from .names import simplified
from .storage import check_format, read_fields, write_fields

FORMAT = 1
_MAX_KEYS = 1000


def load(path: str | Path) -> Instance:
    """Read an instance from a .json or .npz file."""
    stored = read_fields(path)
    with blaming(path):
        # A stored counterexample wraps its instance, beside its parameters and expected values.
        wrapped = _sorted_out(stored, ["instance"])[0].get("instance")
        return from_fields(wrapped if isinstance(wrapped, dict) else stored)


def save(instance: Instance, path: str | Path) -> None:
    """Write an instance to a .json or .npz file, atomically."""
    write_fields(path, to_fields(instance))


def from_fields(stored: dict[str, Any]) -> Instance:
    """Build an instance from a file's fields, whose keys may be in any letter case and spacing."""
    names = ["format", *(field.name for field in fields(Instance))]
    given, others = _sorted_out(stored, names)
    check_format(given.get("format", FORMAT), FORMAT)
    absent = [name for name in names if name not in given]
    for key in others:
        for name in get_close_matches(key.lower(), absent, n=1, cutoff=0.8):
            raise InputError(f"unknown key {key!r}; did you mean {name!r}?")
        if "weight" in key.lower():
            raise InputError(f"unknown key {key!r}; the only weight that a file holds is 'mistake_weight'")
    required = ["format", *(field.name for field in fields(Instance) if field.default is MISSING)]
    if missing := [name for name in required if name in absent]:
        raise InputError(f"not an instance: it lacks {', '.join(missing)}")
    del given["format"]
    return Instance(**given)


def to_fields(instance: Instance) -> dict[str, Any]:
    values = {field.name: getattr(instance, field.name) for field in fields(Instance)}
    return {"format": FORMAT} | {name: value for name, value in values.items() if value is not None}


def _sorted_out(stored: dict[str, Any], names: list[str]) -> tuple[dict[str, Any], list[str]]:
    """The values of the keys that spell one of `names`, and the other keys. A null counts as absent."""
    if len(stored) > _MAX_KEYS:
        raise InputError(f"not an instance: it has {len(stored):,} keys")
    spellings = {simplified(name): name for name in names}
    given, others = {}, []
    for key, value in stored.items():
        name = spellings.get(simplified(key))
        if name is None:
            others.append(key)
        elif name in given:
            raise InputError(f"{name} is given twice, once as {key!r}; keep one")
        elif value is not None:
            given[name] = value
    return given, others
