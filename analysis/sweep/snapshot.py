"""A user's modules as they were when the sweep began.

Workers import them from memory. So they need no shared disk, and a run's key describes the code that ran,
even if a file is edited meanwhile or a long-lived worker has seen an older version.
"""

import ast
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import decode_source, find_spec, resolve_name, spec_from_file_location
from pathlib import Path
from threading import RLock
from types import ModuleType
from typing import NamedTuple, Self

from ...instances.errors import blaming
from .identity import digest

MAIN = "edgeopt_sweep_user"  # the module name of the file that a spec names
_LIBRARY_FOLDERS = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())
_imported: dict[tuple[str, str | None], dict[str, ModuleType]] = {}
_one_at_a_time = RLock()  # sys.modules is shared by the threads of a Dask worker


class Module(NamedTuple):
    path: str | None  # None for a package without __init__.py
    source: bytes
    folders: list[str] | None  # of a package


@dataclass(frozen=True)
class Snapshot(MetaPathFinder, Loader):
    modules: dict[str, Module]
    folder: str | None = None  # where the user's file finds its neighbours

    @classmethod
    def of_file(cls, file: Path) -> Self:
        """The file as the module MAIN, and every local module that it can import."""
        with blaming(file):
            main = Module(str(file.resolve()), file.read_bytes(), None)
        folder = str(file.resolve().parent)
        return cls({MAIN: main} | _local_modules(_imports(MAIN, main), folder), folder)

    @classmethod
    def of_modules(cls, names: Iterable[str]) -> Self:
        return cls(_local_modules(names, None))

    @cached_property
    def digest(self) -> str:
        return digest({name: module.source for name, module in self.modules.items()})

    @contextmanager
    def importable(self) -> Iterator[None]:
        """Inside, these modules stand in for any of the same name. Each is run once in a process."""
        with _one_at_a_time:
            hidden = self._take_out()
            ours = _imported.setdefault((self.digest, self.folder), {})
            sys.modules.update(ours)
            sys.meta_path.insert(0, self)
            if self.folder:
                sys.path.insert(0, self.folder)  # for imports whose names are computed
            try:
                yield
            finally:
                if self.folder in sys.path:
                    sys.path.remove(str(self.folder))
                sys.meta_path.remove(self)
                ours.update(self._take_out())
                sys.modules.update(hidden)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in self.modules:
            return None
        module = self.modules[name]
        # The true path lets a policy find the data files beside it.
        return spec_from_file_location(
            name, module.path or name, loader=self, submodule_search_locations=module.folders
        )

    def exec_module(self, module: ModuleType) -> None:
        path, source, _ = self.modules[module.__name__]
        exec(compile(source, path or module.__name__, "exec"), vars(module))

    def _take_out(self) -> dict[str, ModuleType]:
        return {name: sys.modules.pop(name) for name in self.modules if name in sys.modules}


def _local_modules(names: Iterable[str], folder: str | None) -> dict[str, Module]:
    """Those of `names` that are not installed libraries, with all that they import. Nothing is run."""
    found: dict[str, Module] = {}
    waiting, seen = list(names), set()
    while waiting:
        parts = waiting.pop().split(".")
        for depth in range(1, len(parts) + 1):
            name = ".".join(parts[:depth])
            if name not in seen:
                seen.add(name)
                if module := _read(_locate(name, found, folder)):
                    found[name] = module
                    waiting += _imports(name, module)
    return found


def _locate(name: str, found: dict[str, Module], folder: str | None) -> ModuleSpec | None:
    parent, _, last = name.rpartition(".")
    if parent:
        return PathFinder.find_spec(last, found[parent].folders or []) if parent in found else None
    if name in ("edgeopt", "__main__", *sys.builtin_module_names):
        return None
    beside = PathFinder.find_spec(name, [folder] if folder else [])
    if beside and beside.has_location:
        return beside
    with suppress(ImportError, ValueError):
        return find_spec(name) or beside
    return beside


def _read(spec: ModuleSpec | None) -> Module | None:
    if spec is None:
        return None
    # A plain folder's own list of places would look for its parent in sys.modules, and then in sys.path.
    places = getattr(spec.submodule_search_locations, "_path", spec.submodule_search_locations)
    folders = None if places is None else list(places)
    path = spec.origin if spec.has_location else None
    place = path or (folders[0] if folders else None)
    if place is None or any(map(Path(place).is_relative_to, _LIBRARY_FOLDERS)):
        return None
    if path is None:
        return Module(None, b"", folders)
    return Module(path, Path(path).read_bytes(), folders) if path.endswith(".py") else None


def _imports(name: str, module: Module) -> Iterator[str]:
    """What its import statements may name, those inside functions too."""
    package = name if module.folders is not None else name.rpartition(".")[0]
    with suppress(SyntaxError, ValueError):  # running the module will say what is wrong
        for node in ast.walk(ast.parse(decode_source(module.source))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                with suppress(ImportError):
                    origin = resolve_name("." * node.level + (node.module or ""), package)
                    yield from (f"{origin}.{alias.name}" for alias in node.names)
