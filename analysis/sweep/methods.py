"""A policy or a learner with one value of each parameter, in a form that any worker can run."""

import importlib
import inspect
import pickle
import pickletools
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from ...instances.errors import InputError, blaming, known
from ...instances.votes import TIES
from ...online.plugins import Catalogue, Configured, parse_spec, running_user_code
from .identity import digest
from .snapshot import MAIN, Snapshot


@dataclass(frozen=True)
class Code:
    """A built-in's name, the name of a class in the snapshot's file, or a pickled class or object."""

    what: str | bytes
    snapshot: Snapshot | None = None

    @cached_property
    def digest(self) -> str:
        what = _without_session_ids(self.what) if isinstance(self.what, bytes) else self.what
        return digest(what, self.snapshot and self.snapshot.digest)

    @contextmanager
    def loaded(self) -> Iterator[Any]:
        """What `simulate` and `learn` take."""
        if self.snapshot is None:
            yield self.what
            return
        with self.snapshot.importable():
            yield pickle.loads(self.what) if isinstance(self.what, bytes) else self._class(self.what)

    def _class(self, name: str) -> type:
        assert self.snapshot
        file = Path(str(self.snapshot.modules[MAIN].path)).name
        with running_user_code(file):
            classes = dict(inspect.getmembers(importlib.import_module(MAIN), inspect.isclass))
        own = [key for key in classes if classes[key].__module__ == MAIN]
        with blaming(file):
            return classes[name if name in classes else known(name, own, "class")]


@dataclass(frozen=True)
class Method:
    kind: str  # "policy" or "learner"
    label: str  # with its parameters
    family: str  # without those that are axes
    code: Code
    parameters: dict[str, Any]

    @cached_property
    def digest(self) -> str:
        # A repr could hide a difference between two arrays or objects that were given from Python.
        values = {
            name: value if isinstance(value, str | int | float) else _without_session_ids(_pickled(value))
            for name, value in self.parameters.items()
        }
        return digest(self.code.digest, values)

    @property
    def ties(self) -> str:
        return known(self.parameters.get("ties", "strict"), TIES, "rule for ties")

    @contextmanager
    def loaded(self, seed: int | None = None) -> Iterator[Configured]:
        own = {name: value for name, value in self.parameters.items() if (self.kind, name) != _TIES}
        with self.code.loaded() as choice:
            if self.code.snapshot and seed is not None:  # users' code may ignore the generator that it gets
                random.seed(seed)
                np.random.seed(seed)
            yield Configured(choice, own)

    def check(self) -> None:
        """Refuse a parameter that is unknown or out of range."""
        with self.loaded() as choice:
            catalogue(self.kind).build(choice)
        if self.kind == "learner":
            _ = self.ties


_TIES = ("learner", "ties")  # a parameter of the loop that drives a learner


def catalogue(kind: str) -> Catalogue:
    if kind == "learner":
        from ...online.learning.learn import LEARNERS

        return LEARNERS
    from ...online.placement.catalogue import POLICIES

    return POLICIES


def capture(kind: str, choice: Any, folder: Path) -> tuple[Code, dict[str, Any]]:
    """The code of a spec, class or object as it is now, and the parameters that a spec carries."""
    if not isinstance(choice, str):
        pickled = _pickled(choice)
        texts = {value for _, value, _ in pickletools.genops(pickled) if isinstance(value, str)}
        return Code(pickled, Snapshot.of_modules(texts & sys.modules.keys())), {}
    name, file, parameters = parse_spec(choice)
    if file is None:
        return Code(known(name, catalogue(kind).builtins, kind)), parameters
    importlib.invalidate_caches()
    code = Code(name, Snapshot.of_file(folder / file))
    with code.loaded():  # it may extend sys.path, and so reach more modules
        pass
    return replace(code, snapshot=Snapshot.of_file(folder / file)), parameters


def _pickled(value: object) -> bytes:
    try:
        return cloudpickle.dumps(value)
    except (TypeError, pickle.PicklingError) as error:
        raise InputError(f"it cannot be sent to a worker: {error}") from None


def _without_session_ids(pickled: bytes) -> bytes:
    """cloudpickle tags each class of a script with a random id, which would keep a rerun from finding it."""
    for tag in list(getattr(cloudpickle.cloudpickle, "_DYNAMIC_CLASS_TRACKER_BY_ID", ())):
        pickled = pickled.replace(tag.encode(), b"")
    return pickled
