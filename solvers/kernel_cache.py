"""Where numba keeps compiled kernels: beside the code, or in the user's cache, or else where we say."""

import os
from pathlib import Path


def ensure_kernel_cache() -> None:
    """With a read-only install and no home, as in many containers, numba would refuse to load a kernel."""
    if os.name != "posix" or os.environ.get("NUMBA_CACHE_DIR"):
        return
    users_cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111
    if not _can_create(Path(__file__).parent / "__pycache__") and not _can_create(users_cache / "numba"):
        os.environ["NUMBA_CACHE_DIR"] = str(_private_folder())


def _can_create(folder: Path) -> bool:
    folder = folder.absolute()
    nearest = next(path for path in (folder, *folder.parents) if os.access(path, os.F_OK))
    return nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)


def _private_folder() -> Path:
    """The same one every time, unless someone else could write to it: numba runs what it finds there."""
    import tempfile

    folder = Path(tempfile.gettempdir(), f"edgeopt-kernels-{os.getuid()}")
    if not os.path.lexists(folder):
        folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    is_private = found.st_uid == os.getuid() and found.st_mode & 0o777 == 0o700
    return folder if is_private else Path(tempfile.mkdtemp(prefix=f"{folder.name}-"))
