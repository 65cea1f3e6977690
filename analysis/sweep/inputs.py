"""Instances and streams as small recipes, from which a worker makes the real thing."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeVar

from ...instances.errors import InputError, blaming
from ...instances.files import load
from ...instances.generators import generate
from ...instances.instance import Instance

if TYPE_CHECKING:
    from ...instances.streams.stream import Stream

WEIGHTS = {
    "operating_weight": "operating",
    "delay_weight": "delay",
    "startup_weight": "startup",
    "mistake_weight": "mistakes",
}
Shipped = Mapping[str, bytes]  # files' contents by checksum, for a worker that cannot see the disk
T = TypeVar("T")


class File(NamedTuple):
    path: Path
    checksum: str

    @classmethod
    def at(cls, path: Path) -> Self:
        with blaming(path), path.open("rb") as file:
            return cls(path.resolve(), hashlib.file_digest(file, "sha256").hexdigest())

    def contents(self) -> bytes:
        with blaming(self.path):
            contents = self.path.read_bytes()
            if hashlib.sha256(contents).hexdigest() != self.checksum:
                raise InputError("the file has changed since the sweep began")
        return contents

    def read(self, reader: Callable[[Path], T], shipped: Shipped) -> T:
        with TemporaryDirectory() as folder:
            copy = Path(folder, self.path.name)
            copy.write_bytes(shipped.get(self.checksum) or self.contents())
            return reader(copy)


@dataclass(frozen=True)
class InstanceRecipe:
    """A preset with its options and seed, or a file with its weights."""

    source: str | File
    options: dict[str, Any] = field(default_factory=dict)
    seed: int = 0

    @property
    def identity(self) -> tuple:
        return self.source.checksum if isinstance(self.source, File) else self.source, self.options, self.seed

    def make(self, shipped: Shipped) -> Instance:
        if isinstance(self.source, str):
            return generate(self.source, self.seed, **self.options)
        return weighted(self.source.read(load, shipped), self.options)


@dataclass(frozen=True)
class StreamRecipe:
    """A file, or the samples, classifiers and setting of a synthetic stream with its seed."""

    source: tuple[int, int, str] | File
    seed: int = 0

    @property
    def identity(self) -> tuple:
        return self.source.checksum if isinstance(self.source, File) else self.source, self.seed

    def make(self, shipped: Shipped) -> "Stream":
        from ...instances.streams.files import load_stream
        from ...instances.streams.generator import generate_stream

        if isinstance(self.source, File):
            return self.source.read(load_stream, shipped)
        return generate_stream(*self.source, seed=self.seed)


def weighted(instance: Instance, options: dict[str, Any]) -> Instance:
    return instance.weighted(**{WEIGHTS[name]: value for name, value in options.items()})
