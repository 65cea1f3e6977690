"""Named arrays in a .json or .npz file. Writing is atomic, and reading never runs code."""

import json
import uuid
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from .errors import InputError, blaming, known

SUFFIXES = (".json", ".npz")


@contextmanager
def atomic_path(path: str | Path) -> Iterator[Path]:
    """A draft to write to, with the same suffix. It replaces `path` only if the block succeeds."""
    path = Path(path)
    draft = path.parent / f".{uuid.uuid4().hex}{path.suffix.lower()}"
    with blaming(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def write_fields(path: str | Path, fields: Mapping[str, Any]) -> None:
    with atomic_path(path) as draft:
        arrays: dict[str, Any] = {name: np.asarray(value) for name, value in fields.items()}
        if known(draft.suffix, SUFFIXES, "file type") == ".npz":
            np.savez_compressed(draft, **arrays)
        else:
            draft.write_text(json.dumps({name: array.tolist() for name, array in arrays.items()}))


def read_fields(path: str | Path) -> dict[str, Any]:
    """The file's fields by name: arrays or lists, and plain values for single numbers and text."""
    path = Path(path)
    with blaming(path):
        suffix = known(path.suffix, SUFFIXES, "file type")
        try:
            fields = _read_npz(path) if suffix == ".npz" else json.loads(path.read_bytes())
        except (ValueError, EOFError, RecursionError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(f"not a readable {suffix} file: {error}") from None
        if not isinstance(fields, dict):
            raise InputError("the file must hold one object with named fields")
        return fields


def _read_npz(path: Path) -> dict[str, Any]:
    with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
        arrays = {name: np.asarray(value) for name, value in archive.items()}
    return {name: array if array.ndim else array.item() for name, array in arrays.items()}
