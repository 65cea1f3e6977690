"""Named arrays in a .json or .npz file. Writing is atomic, and reading never runs code."""

import json
import math
import reprlib
import tempfile
import uuid
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tokenize import TokenError
from typing import IO, Any

import numpy as np

from .errors import InputError, blaming, known

SUFFIXES = (".json", ".npz")
MEGABYTE = 1_000_000
MAX_UNPACKED_BYTES = 500 * MEGABYTE
MAX_JSON_BYTES = 200 * MEGABYTE
MAX_JSON_VALUES = 12_000_000  # each becomes a Python object of up to 80 bytes
_MAX_MEMBERS = 1000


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


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[object] = ()) -> None:
    """Before any work: each file to write has a known type, and overwrites no input and no other output."""
    taken = {path.resolve() for path in inputs if isinstance(path, Path)}
    for path in filter(None, outputs):
        with blaming(path):
            known(path.suffix, SUFFIXES, "file type")
            if path.resolve() in taken or path.is_dir():
                raise InputError("this is an input, another output or a folder; choose another name")
            taken.add(path.resolve())


def prepare_folder(folder: str | Path | None) -> None:
    """Before any work: make the folder for the results, if there is one, and try writing to it."""
    if folder is None:
        return
    with blaming(folder):
        if Path(folder).is_file():
            raise InputError("this is a file; name a folder for the results")
        Path(folder).mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()


def write_fields(path: str | Path, fields: Mapping[str, Any]) -> None:
    """Write what `read_fields` can read back: past its limits, nothing is written."""
    with atomic_path(path) as draft:
        arrays: dict[str, Any] = {name: np.asarray(value) for name, value in fields.items()}
        if known(draft.suffix, SUFFIXES, "file type") == ".npz":
            _check_unpacked(sum(map(_bytes_in_memory, arrays.values())), MAX_UNPACKED_BYTES)
            np.savez_compressed(draft, **arrays)
        else:
            _check_json(0, sum(array.size for array in arrays.values()))
            text = json.dumps({name: array.tolist() for name, array in arrays.items()}).encode()
            _check_json(len(text), _count_values(text))
            draft.write_bytes(text)


def read_fields(path: str | Path) -> dict[str, Any]:
    """The file's fields by name: arrays or lists, and plain values for single numbers and text."""
    path = Path(path)
    with blaming(path):
        if path.is_dir():
            raise InputError("this is a folder; name a .json or .npz file")
        fields = _read_npz(path) if known(path.suffix, SUFFIXES, "file type") == ".npz" else read_json(path)
        if not isinstance(fields, dict):
            raise InputError("the file must hold one object with named fields")
        return fields


def check_format(stored: object, supported: int) -> None:
    if str(stored) not in (f"{supported}", f"{supported}.0"):
        raise InputError(f"format is {reprlib.repr(stored)}, but this release reads format {supported}")


def read_json(path: Path) -> Any:
    """Any JSON document within the limits, in which no object has a key twice."""
    _check_json(path.stat().st_size, 0)
    text = path.read_bytes()
    _check_json(len(text), _count_values(text))
    with unreadable_as(".json"):
        return json.loads(text, object_pairs_hook=_without_repeats)


@contextmanager
def unreadable_as(kind: str, *more_errors: type[Exception]) -> Iterator[None]:
    """Turn what a library raises for a damaged file into an InputError."""
    # zipfile raises RuntimeError for a password or an unknown method, and json for deep nesting.
    damage = (ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)
    try:
        yield
    except InputError:
        raise
    except damage + more_errors as error:
        raise InputError(f"not a readable {kind} file; it may be cut short or damaged: {error}") from None


def check_archive(archive: zipfile.ZipFile, limit: int) -> None:
    """Refuse a zip file from its index alone. zipfile never unpacks more than the index declares."""
    members = archive.infolist()
    if len(members) > _MAX_MEMBERS:
        raise InputError(f"the archive has {len(members):,} members, past the limit of {_MAX_MEMBERS:,}")
    _check_unpacked(sum(member.file_size for member in members), limit)
    for member in members:
        place = PurePosixPath(member.filename.replace("\\", "/"))
        if place.is_absolute() or ".." in place.parts:
            raise InputError(f"the member {member.filename!r} lies outside the archive's folder")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"the member {member.filename!r} is compressed by a method other than deflate")


def _read_npz(path: Path) -> dict[str, Any]:
    with unreadable_as(".npz", SyntaxError, TypeError, TokenError), zipfile.ZipFile(path) as archive:
        check_archive(archive, MAX_UNPACKED_BYTES)
        arrays, unpacked = [], 0
        for member in archive.infolist():
            if member.comment:  # numpy writes none; a damaged index hides the later members in one
                raise zipfile.BadZipFile("its index is broken")
            name = member.filename.removesuffix(".npy")
            with archive.open(member) as file:
                unpacked += _bytes_in_memory(_declared_array(name, file, member.file_size))
                _check_unpacked(unpacked, MAX_UNPACKED_BYTES)
                file.seek(0)
                array = np.lib.format.read_array(file, allow_pickle=False)
            arrays.append((name, array if array.ndim else array.item()))
    return _without_repeats(arrays)


def _declared_array(name: str, file: IO[bytes], size: int) -> np.ndarray:
    """A stand-in, taking no memory, with the shape and type that a .npy header declares."""
    npy = np.lib.format
    read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(file)
    if dtype.hasobject:
        raise InputError(f"{name} is a pickle, which could run code; save it as an array of numbers or text")
    if math.prod(max(length, 1) for length in shape) > MAX_UNPACKED_BYTES or (
        math.prod(shape) * dtype.itemsize > size
    ):
        raise InputError(f"{name} declares the shape {shape}, but holds only {size:,} bytes")
    return np.broadcast_to(np.empty((), dtype), shape)


def _bytes_in_memory(array: np.ndarray) -> int:
    """Numbers are widened to 8 bytes once read, however narrowly they were stored."""
    return array.size * max(array.itemsize, 8)


def _check_unpacked(size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"it unpacks to {size / MEGABYTE:,.0f} MB, past the limit of {limit // MEGABYTE} MB")


def _count_values(text: bytes) -> int:
    """An upper bound, without parsing. An object takes the memory of several numbers."""
    return text.count(b",") + text.count(b"[") + 3 * text.count(b"{")


def _check_json(size: int, values: int) -> None:
    if size > MAX_JSON_BYTES or values > MAX_JSON_VALUES:
        raise InputError(
            f"a .json file may hold at most {MAX_JSON_BYTES // MEGABYTE} MB and {MAX_JSON_VALUES:,} values; "
            "use .npz for more"
        )


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise InputError(f"the key {name!r} is given twice; keep one")
    return fields
