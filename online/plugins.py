"""Policies and learners as users name them: `name`, `name:a=1,b=2`, `file.py:Class`, `file.py:Class:a=1`."""

import copy
import inspect
import re
import sys
import traceback
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from ..instances.errors import InputError, blaming, known
from ..instances.settings import parse_settings

_SPEC = re.compile(
    r"(?:(?P<file>[^=]+?\.py)(?::(?P<cls>[^:]*))?|(?P<name>[^:]*))(?::(?P<settings>.*))?", re.I | re.S
)
_user_folders: set[Path] = set()


class Spec(NamedTuple):
    name: str  # of a built-in, or of the class in `file`
    file: Path | None
    parameters: dict[str, Any]


class Configured(NamedTuple):
    """A choice together with parameters, whose names then cannot clash with a caller's own arguments."""

    choice: Any
    parameters: Mapping[str, Any]


def parse_spec(text: str) -> Spec:
    match = _SPEC.fullmatch(text.strip())
    assert match  # the second alternative matches any text
    parameters = parse_settings([pair for pair in (match["settings"] or "").split(",") if pair.strip()])
    if match["file"] is None:
        return Spec(match["name"].strip(), None, parameters)
    if not (match["cls"] or "").strip().isidentifier():
        raise InputError(f"{text!r} must name a class, as in {match['file']}:MyClass")
    return Spec(match["cls"].strip(), Path(match["file"]).expanduser(), parameters)


def label(choice: object) -> str:
    """What tables call a spec, a class or an object."""
    if isinstance(choice, Configured):
        return label(choice.choice)
    if isinstance(choice, str):
        return choice.strip()
    name = getattr(choice, "name", None)
    return name if isinstance(name, str) else getattr(choice, "__name__", type(choice).__name__)


class Catalogue(NamedTuple):
    """One kind of plug-in. A choice is a spec, a class, or an object to copy."""

    kind: str  # "policy" or "learner", for messages
    builtins: Mapping[str, Callable[..., Any]]
    methods: tuple[str, ...]  # that a user's class must have

    def build(self, choice: Any, /, **parameters: Any) -> Any:
        """A fresh object, which shares no state with `choice` or with an earlier one."""
        if isinstance(choice, Configured):
            return self.build(choice.choice, **{**choice.parameters, **parameters})
        factory, given = self._resolve(choice)
        with blaming(f"{self.kind} {label(choice)}"):
            for name in given.keys() & parameters.keys():
                if given[name] != parameters[name]:
                    raise InputError(f"{name} is given twice, as {given[name]!r} and {parameters[name]!r}")
            parameters = given | parameters
            names = _parameter_names(factory)
            if names is not None:
                parameters = {
                    name if name in names else known(name, names, "parameter"): value
                    for name, value in parameters.items()
                }
        with running_user_code(f"{self.kind} {label(choice)}"):
            built = factory(**parameters)
        for method in () if factory in self.builtins.values() else self.methods:
            if not callable(getattr(built, method, None)):
                raise InputError(f"{self.kind} {label(choice)} has no method {method}")
        return built

    def accepted(self, choice: Any, settings: Mapping[str, Any]) -> dict[str, Any]:
        """Those of some shared `settings` that `choice` takes, and that its spec does not set itself."""
        factory, given = self._resolve(choice)
        names = _parameter_names(factory)
        taken = {name.lower() for name in (settings if names is None else names)} - set(map(str.lower, given))
        return {name: value for name, value in settings.items() if name.lower() in taken}

    def _resolve(self, choice: Any) -> tuple[Callable[..., Any], dict[str, Any]]:
        if inspect.isclass(choice):
            return choice, {}
        if not isinstance(choice, str):
            return lambda: copy.deepcopy(choice), {}
        name, file, parameters = parse_spec(choice)
        if file is None:
            return self.builtins[known(name, self.builtins, self.kind)], parameters
        return load_class(file, name), parameters


@contextmanager
def running_user_code(who: str) -> Iterator[None]:
    """Turn any failure inside into one message: `who`, the cause, and the line that raised it."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{who}: {error}") from error
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if _is_users(Path(frame.filename))]
        where = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
        raise InputError(f"{who}: {type(error).__name__}: {error}{where}") from error


def load_module(file: Path) -> ModuleType:
    """Run a user's file, once for each version of it."""
    with blaming(file):
        version = file.stat().st_mtime_ns
    return _load_module(file.resolve(), version)


def load_class(file: Path, name: str) -> type:
    module = load_module(file)
    classes = {key: value for key, value in vars(module).items() if inspect.isclass(value)}
    if name not in classes:
        with blaming(file):
            name = known(
                name, [key for key in classes if classes[key].__module__ == module.__name__], "class"
            )
    return classes[name]


@cache
def _load_module(file: Path, version: int) -> ModuleType:
    _make_importable(file.parent)
    spec = spec_from_file_location(f"edgeopt_user_{zlib.crc32(bytes(file)):x}", file.with_suffix(".py"))
    assert spec and spec.loader
    module = sys.modules[spec.name] = module_from_spec(spec)
    with running_user_code(file.name):
        spec.loader.exec_module(module)
    return module


def _make_importable(folder: Path) -> None:
    """Let a file import its neighbours, and not their namesakes from another user's folder."""
    for name, module in list(sys.modules.items()):
        top = name.partition(".")[0]
        for other in _user_folders - {folder}:
            source = Path(getattr(module, "__file__", None) or "")
            is_others = source == other / f"{top}.py" or source.is_relative_to(other / top)
            if is_others and ((folder / f"{top}.py").exists() or (folder / top).is_dir()):
                del sys.modules[name]
    _user_folders.add(folder)
    sys.path.insert(0, str(folder))


def _is_users(file: Path) -> bool:
    if file.parent in _user_folders:
        return True
    libraries = (str(Path(__file__).parent.parent), sys.prefix, sys.base_prefix)
    return not (file.name.startswith("<frozen") or any(map(file.is_relative_to, libraries)))


def _parameter_names(factory: Callable[..., Any]) -> list[str] | None:
    """None if it takes any."""
    parameters = inspect.signature(factory).parameters.values()
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        return None
    return [parameter.name for parameter in parameters]
