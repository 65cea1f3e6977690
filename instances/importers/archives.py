"""The files in an archive, read in memory. Nothing is ever extracted to disk."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from ..errors import InputError

SUFFIXES = (".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".tar", ".zip")
MAX_UNPACKED_BYTES = 256 * 2**20  # all twenty newsgroups unpack to under a quarter of this
MAX_MEMBERS = 100_000
_UNPACKERS: dict[str, Any] = {".gz": gzip.open, ".tgz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}

_Member = tuple[str, int, Callable[[], bytes] | None]  # name, size, and how to read it unless it is a folder


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith(SUFFIXES)


def read_archive(path: Path, wanted: Callable[[PurePosixPath], bool]) -> dict[PurePosixPath, bytes]:
    """The contents of the members that `wanted` picks by name."""
    if not is_archive(path):
        raise InputError(f"it must be a folder or an archive ({', '.join(SUFFIXES)})")
    contents, total = {}, 0
    members = _zip_members(path) if path.suffix.lower() == ".zip" else _tar_members(path)
    try:
        for count, (name, size, read) in enumerate(members, 1):
            total += size
            check_unpacked_size(total, count)
            spelled = PureWindowsPath(name)  # which understands both kinds of slash
            if spelled.anchor or ".." in spelled.parts:
                raise InputError(f"member {name[:200]!r} lies outside the archive's folder")
            if read and wanted(member := PurePosixPath(*spelled.parts)):
                contents[member] = read()
    except (EOFError, tarfile.TarError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"the archive is truncated or damaged: {error}") from None
    return contents


def read_unpacked(path: Path, first: int | None = None) -> bytes:
    """A file's bytes, or the `first` so many, decompressed if its suffix says so."""
    with _UNPACKERS.get(path.suffix.lower(), open)(path, "rb") as file:
        try:
            unpacked = file.read(first or MAX_UNPACKED_BYTES + 1)
        except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
            raise InputError(f"it is truncated or damaged: {error}") from None
    check_unpacked_size(len(unpacked))
    return unpacked


def check_unpacked_size(size: int, count: int = 0) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES // 2**20} MB")
    if count > MAX_MEMBERS:
        raise InputError(f"it holds more than the limit of {MAX_MEMBERS:,} files")


def _tar_members(path: Path) -> Iterator[_Member]:
    unpacked = read_unpacked(path)  # first, to bound what the headers can ask for and to check the checksum
    with tarfile.open(fileobj=io.BytesIO(unpacked), mode="r:") as archive:
        for member in archive:
            if not (member.isfile() or member.isdir()):
                raise InputError(f"member {member.name[:200]!r} is a link or a device, not a file")
            contents = archive.extractfile(member)
            yield member.name, member.size, contents.read if contents else None
        if unpacked[archive.offset : archive.offset + tarfile.BLOCKSIZE] != bytes(tarfile.BLOCKSIZE):
            raise EOFError("its end marker is missing")


def _zip_members(path: Path) -> Iterator[_Member]:
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise InputError("the archive is encrypted or unusually compressed; unpack it first")
            with archive.open(member) as contents:
                read = partial(contents.read, member.file_size + 1)
                yield member.filename, member.file_size, None if member.is_dir() else read
