"""From a sweep file to its jobs. Every name, file and parameter is checked here, before any work starts."""

import glob
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from ...instances.errors import InputError, blaming, known
from ...instances.files import load, save
from ...instances.generators import PRESETS
from ...instances.instance import Instance
from ...instances.storage import SUFFIXES
from ...instances.streams.files import load_stream, save_stream
from ...instances.streams.stream import Stream
from ...online.plugins import label as name_of
from .config import MAX_ROWS, Config, Entry
from .inputs import WEIGHTS, File, InstanceRecipe, StreamRecipe, weighted
from .jobs import Job, Solver
from .methods import Method, capture


class Case(NamedTuple):
    """An entry of `instances`, with one value of each parameter."""

    label: str
    family: str  # the label without the axes
    instance: InstanceRecipe
    stream: StreamRecipe
    mistake_weight: float
    parameters: dict[str, Any]


class Cell(NamedTuple):
    """A case under one seed, with its jobs."""

    case: Case
    seed: int
    optimum: Job | None  # None without policies
    policies: list[Job]
    learners: list[Job]

    @property
    def jobs(self) -> list[Job]:
        return [*([self.optimum] if self.optimum else []), *self.policies, *self.learners]


@dataclass(frozen=True)
class Grid:
    config: Config
    cases: list[Case]
    policies: list[Method]
    learners: list[Method]

    def cells(self) -> Iterator[Cell]:
        """Made as they are needed. A file is the same under every seed, so its optimum has one key."""
        solver = Solver(self.config.solver_options)
        for case in self.cases:
            for seed in self.config.seeds:
                instance, stream = _seeded(case.instance, seed), _seeded(case.stream, seed)
                optimum = Job.of(solver, instance) if self.policies else None
                policies = [Job.of(policy, instance, seed) for policy in self.policies]
                yield Cell(
                    case, seed, optimum, policies, [Job.of(each, stream, seed) for each in self.learners]
                )

    def keys_named(self, names: list[str]) -> Iterator[str]:
        """Of the runs of these policies, learners or instances; or of every `optimum`, or of `all`."""
        variants: list[Case | Method] = [*self.policies, *self.learners, *self.cases]
        choices = [name for each in variants for name in _names(each)]
        with blaming("force"):
            chosen = {known(name, ["all", "optimum", *choices], "name").lower() for name in names}
        return (
            job.key
            for cell in self.cells()
            for job in cell.jobs
            if chosen & {name.lower() for name in ("all", *_names(cell.case), *_names(job.method))}
        )


def build_grid(config: Config, folder: Path, scratch: Path) -> Grid:
    """Paths start from `folder`. Instances and streams given as objects become files in `scratch`."""
    with blaming("instances"):
        entries = [each for item in enumerate(config.instances, 1) for each in _expanded(*item, folder)]
    rows = len(config.seeds)
    for group in (entries, config.policies, config.learners):
        rows *= sum(entry.size for entry in group) or 1
    if rows > MAX_ROWS:
        raise InputError(f"the grid has {rows:,} rows, past the limit of {MAX_ROWS:,}")

    def checked(key: str, entries: list[Entry], variants: Callable[[Entry], Iterator[Any]]) -> list[Any]:
        with blaming(key):
            found = [variant for entry in entries for variant in variants(entry)]
            for label, count in Counter(variant.label for variant in found).items():
                if count > 1:
                    raise InputError(f"{label} is listed twice; drop one, or give it another label")
        return found

    policies = checked("policies", config.policies, lambda entry: _methods("policy", entry, folder))
    learners = checked("learners", config.learners, lambda entry: _methods("learner", entry, folder))
    cases = checked("instances", entries, lambda entry: _cases(entry, folder, scratch, config.seeds[0]))
    if not learners and any(isinstance(case.stream.source, File) for case in cases):
        raise InputError('learners: a stream needs at least one, as in learners = ["paper"]')
    return Grid(config, cases, policies, learners)


def _methods(kind: str, entry: Entry, folder: Path) -> Iterator[Method]:
    code, in_spec = capture(kind, entry.choice, folder)
    for name in in_spec.keys() & entry.values.keys():
        raise InputError(f"{entry.choice}: {name} is given twice")
    for point in entry.points():
        method = Method(kind, *_labels(entry, name_of(entry.choice), point), code, in_spec | point)
        method.check()
        yield method


def _expanded(place: int, entry: Entry, folder: Path) -> list[Entry]:
    """One entry for each file that a pattern such as days/*.npz matches. An object is named by its place."""
    name = entry.choice
    if isinstance(name, Instance):
        return [entry._replace(label=entry.label or f"instance {place}")]
    if not isinstance(name, str) or not glob.has_magic(name) or (folder / name).exists():
        return [entry]
    matches = sorted(glob.glob(str(Path(name).expanduser()), root_dir=folder, recursive=True))  # noqa: PTH207
    if not matches:
        raise InputError(f"no file in {folder.resolve()} matches {name}")
    return [
        entry._replace(
            choice=each, label=entry.label and f"{entry.label} {each}", pattern=entry.label or name
        )
        for each in matches
    ]


def _cases(entry: Entry, folder: Path, scratch: Path, seed: int) -> Iterator[Case]:
    def path_of(given: Any) -> Path:
        if isinstance(given, str | Path):
            return folder / Path(given).expanduser()
        path = scratch / f"{id(given)}.npz"
        if isinstance(given, Instance):
            save(given, path)
        elif isinstance(given, Stream):
            save_stream(given, path)
        else:
            raise InputError(f"{given!r:.60} is not the name of a file")
        return path

    @lru_cache(maxsize=2)
    def opened(path: Path, reader: Callable[[Path], Any]) -> tuple[Any, File]:
        return reader(path), File.at(path)

    name = str(entry.choice)
    is_preset = isinstance(entry.choice, str) and not Path(name).suffix
    path = None if is_preset else path_of(entry.choice)
    for point in entry.points():
        options = {key.lower(): value for key, value in point.items()}
        stream_name = options.pop("stream", None)
        shown = {key: value for key, value in point.items() if key.lower() != "stream" or key in entry.axes}
        label, family = _labels(entry, name, shown)
        if path is None:
            with blaming(f"{label} (a preset, as it does not end in {' or '.join(SUFFIXES)})"):
                recipe = InstanceRecipe(known(name, PRESETS, "preset"), options, seed)
            with blaming(label):
                instance = recipe.make({})
        else:
            instance, file = opened(path, load)
            with blaming(label):
                recipe = InstanceRecipe(
                    file, {known(key, WEIGHTS, "option"): options[key] for key in options}
                )
                instance = weighted(instance, recipe.options)
        stream = StreamRecipe((instance.n_samples, instance.n_offline, instance.setting))
        if stream_name is not None:
            with blaming(label):
                samples, file = opened(path_of(stream_name), load_stream)
                samples.check_matches(instance)
            stream = StreamRecipe(file)
        parameters = recipe.options | ({"stream": str(stream_name)} if len(shown) > len(options) else {})
        yield Case(label, entry.pattern or family, recipe, stream, instance.mistake_weight, parameters)


def _labels(entry: Entry, name: str, point: dict[str, Any]) -> tuple[str, str]:
    """With and without the axes, spelled as on the command line. A label stands for the fixed parameters."""

    def spelled(keys: list[str]) -> str:
        start = name if entry.label is None else entry.label
        joint = "," if entry.label is None and "=" in name else ":"
        return start + (joint if keys else "") + ",".join(f"{key}={point[key]}" for key in keys)

    fixed = [key for key in point if key not in entry.axes and entry.label is None]
    return spelled(fixed + entry.axes), spelled(fixed)


def _seeded(recipe: Any, seed: int) -> Any:
    return recipe if isinstance(recipe.source, File) else replace(recipe, seed=seed)


def _names(each: Case | Method | Solver) -> list[str]:
    """Such as mine.py:Mine:a=1,b=2 and mine.py:Mine:a=1, then mine.py and Mine."""
    parts = [part for part in each.family.split(":") if "=" not in part]
    return [each.label, each.family, ":".join(parts), *parts]
