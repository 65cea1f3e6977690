"""The sweep file: its keys, their types, and the axes of an entry."""

import math
import tomllib
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from itertools import product
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from ...instances.errors import InputError, check_number, known
from ...solvers.optimum import OPTIMAL_GAP
from ...solvers.solve import SOLVERS

WORK_LIMIT = 10.0
MAX_ROWS = 1_000_000
MAX_VARIANTS = 10_000  # of the instances, of the policies or of the learners
_MAX_FILE_BYTES = 1_000_000


class Entry(NamedTuple):
    """One item of `instances`, `policies` or `learners`."""

    choice: Any
    label: str | None
    values: dict[str, list[Any]]  # of each parameter; an axis has several
    pattern: str | None = None  # such as days/*.npz, if that is how `choice` was found

    @property
    def axes(self) -> list[str]:
        return [name for name, values in self.values.items() if len(values) > 1]

    @property
    def size(self) -> int:
        return math.prod(map(len, self.values.values()))

    def points(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.values, point, strict=True)) for point in product(*self.values.values()))


def _listed(value: Any) -> list[Any]:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    return list(value) if isinstance(value, list | tuple | range) else [value]


def _entry(item: Any) -> Entry:
    table = dict(item) if isinstance(item, Mapping) else {"name": item}
    table = {str(key).replace("-", "_"): value for key, value in table.items()}
    if "name" not in table:
        raise InputError(f'an entry needs a name, as in {{ name = "...", ... }}, but has only {list(table)}')
    choice, label = table.pop("name"), table.pop("label", None)
    if isinstance(choice, int | float | list | dict):
        raise InputError(f"a name must be one text in quotes, not {choice!r}")
    for key in table.keys() & {"seeds", "instances", "policies", "learners"}:
        raise InputError(f"{key} stands inside the entry {choice}; move it above the first [[table]]")
    values = {key: _listed(value) for key, value in table.items()}
    for key in values:
        if not values[key]:
            raise InputError(f"{choice}: {key} is an empty list")
    return Entry(choice, None if label is None else str(label), values)


def _entries(value: Any) -> list[Entry]:
    entries = [_entry(item) for item in _listed(value)]
    if (size := sum(entry.size for entry in entries)) > MAX_VARIANTS:
        raise InputError(f"{size:,} variants are past the limit of {MAX_VARIANTS:,}")
    return entries


def _seeds(value: Any) -> list[int]:
    if isinstance(value, int | np.integer) and not isinstance(value, bool):
        check_number("their number", value, 1, MAX_ROWS, whole=True)
        return list(range(value))
    seeds = _listed(value)
    if not seeds or not all(type(seed) is int and 0 <= seed < 2**63 for seed in seeds):
        raise InputError(f"give their number, or a list of whole numbers from 0, not {value!r:.60}")
    if len(set(seeds)) < len(seeds):
        raise InputError("a seed is listed twice")
    return seeds


Entries = Annotated[list[Any], BeforeValidator(_entries)]
Limit = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Config(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True)

    title: str = "Sweep"
    instances: Entries = []
    seeds: Annotated[list[int], BeforeValidator(_seeds)] = [0]
    policies: Entries = []
    learners: Entries = []
    solver: Annotated[str, BeforeValidator(lambda name: known(name, SOLVERS, "solver"))] = "auto"
    work_limit: Limit | None = None
    time_limit: Limit | None = None
    gap: Limit = OPTIMAL_GAP

    @property
    def solver_options(self) -> dict[str, Any]:
        """For `solve`. A work limit is the default, because its result does not depend on the load."""
        options = self.model_dump(include={"solver", "work_limit", "time_limit", "gap"}, exclude_none=True)
        return options if self.time_limit is not None else {"work_limit": WORK_LIMIT} | options


def read_toml(path: Path) -> dict[str, Any]:
    if path.stat().st_size > _MAX_FILE_BYTES:
        raise InputError("a sweep file may have at most 1 MB")
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError("a TOML file must be saved as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid TOML: {error}") from None


def check_config(table: Mapping[str, Any]) -> Config:
    keys = list(Config.model_fields)
    spelled: dict[str, Any] = {}
    for key, value in table.items():
        name = str(key).lower().replace("-", "_")
        if name not in keys:
            close = get_close_matches(name, keys, n=1)
            hint = f"did you mean {close[0]!r}?" if close else f"the keys are: {', '.join(keys)}"
            raise InputError(f"unknown key {key!r}; {hint}")
        if name in spelled:
            raise InputError(f"{name} is given twice, once as {key!r}")
        spelled[name] = value
    try:
        config = Config(**spelled)
    except ValidationError as error:
        first = error.errors()[0]
        cause = first.get("ctx", {}).get("error") or f"{first['msg'].lower()}, not {first['input']!r:.60}"
        raise InputError(f"{first['loc'][0]}: {cause}") from None
    if not config.instances:
        raise InputError('instances: name at least one, as in instances = ["city", "day.npz"]')
    if not (config.policies or config.learners):
        raise InputError('policies: name at least one policy or learner, as in policies = ["paper"]')
    if config.solver != "auto" and "work_limit" in config.solver_options:
        raise InputError(f"solver: only auto takes a work limit, so give {config.solver} a time_limit alone")
    return config
