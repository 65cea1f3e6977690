"""A folder may stand for the one fitting file in it."""

from pathlib import Path

from ...errors import InputError, blaming

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")


def file_in(path: str | Path, what: str, suffixes: tuple[str, ...], hints: tuple[str, ...] = ()) -> Path:
    """`path` itself or, in a folder, the only file with such a suffix, or the only one named with a hint."""
    path = Path(path)
    if not path.is_dir():
        return path
    with blaming(path):
        files = sorted(
            file for file in path.iterdir() if file.suffix.lower() in suffixes and file.name[0] not in ".~"
        )
        files = [file for file in files if any(hint in file.name.lower() for hint in hints)] or files
        if len(files) != 1:
            found = ", ".join(file.name for file in files[:8]) or f"no {' or '.join(suffixes)} file"
            raise InputError(f"cannot tell which file holds {what}, so name it; the folder has {found}")
    return files[0]
