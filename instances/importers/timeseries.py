"""Labelled samples in time, from any table of time, features and label."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Bools, Floats, describe_shape, refuse_where
from ..errors import InputError
from ..names import LABEL_HEADERS

if TYPE_CHECKING:
    from .tables import Table, TableSource

_TIME_HEADERS = ("time", "timestamp", "datetime", "date time", "date", "t")
_YES, _NO = ("true", "yes", "y", "positive"), ("false", "no", "n", "negative")
_LARGEST = 1e100  # measured features can pass the limit for costs: spectral powers reach 1e31


@dataclass(frozen=True, eq=False, repr=False)
class Series:
    """Samples with a time, features and a label each. They are put in order of time."""

    times: Floats
    features: Floats
    labels: Bools
    columns: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        features, labels = checked_samples(self.features, self.labels)
        times = _finite("times", self.times)
        if times.shape != labels.shape:
            raise InputError(f"there are {len(labels)} samples, but times is {describe_shape(times.shape)}")
        order = np.argsort(times, kind="stable")
        for name, values in (("times", times), ("features", features), ("labels", labels)):
            object.__setattr__(self, name, values[order])

    def __repr__(self) -> str:
        return f"Series({describe_shape(self.features.shape)}, {self.labels.mean():.1%} positive)"


def read_series(
    source: "TableSource",
    *,
    label: str | None = None,
    positive: object = None,
    time: str | None = None,
    ignore: Iterable[str] = (),
    date_order: str | None = None,
    decimal: str | None = None,
) -> Series:
    """Read a CSV file, workbook or DataFrame. Every other named column is a feature, unless in `ignore`.

    Dates become minutes, numeric times keep their unit, and without a time column a row is one unit.
    `positive` is the label that counts as 1. Labels such as 0/1, -1/1 and no/yes do not need it.
    """
    from .tables import read_table

    label_names, time_names = (label,) if label else LABEL_HEADERS, (time,) if time else _TIME_HEADERS
    table = read_table(source, (*label_names, *time_names), name="series", decimal=decimal)
    label = table.column(*label_names)
    time = table.column(time) if time else table.find(*time_names)
    unused = {label, time, *map(table.column, [ignore] if isinstance(ignore, str) else ignore)}
    # A column without a header is a saved row number, which would leak the order into the features.
    columns = tuple(name for name in table.columns if name not in unused and not _is_unnamed(name))
    if not columns:
        raise table.error("it has no column of features")
    for name in columns:
        if not table.is_numeric(name):
            raise table.error(f"column {name!r} holds no numbers; ignore it, or name it as the time")
    features = np.column_stack([table.numbers(name, largest=_LARGEST) for name in columns])
    return Series(_times(table, time, date_order), features, _labels(table, label, positive), columns)


def _is_unnamed(header: str) -> bool:
    return header.lower().rstrip(": 0123456789") == "unnamed"


def _times(table: "Table", name: str | None, date_order: str | None) -> Floats:
    if name is None:
        return np.arange(len(table), dtype=np.float64)
    if table.is_numeric(name):
        return table.numbers(name, largest=_LARGEST)
    times = table.times(name, date_order=date_order)
    return np.asarray((times - times.min()).total_seconds() / 60)


def _labels(table: "Table", name: str, positive: object) -> Bools:
    from .tables import listed

    table.refuse(table.blank(name), name, "is empty; fill it in or remove the row")
    if table.is_numeric(name):
        values = np.char.mod("%.15g", table.numbers(name) + 0.0)
    else:
        values = np.char.lower(table.text(name).astype(str))
    classes = set(values.tolist())
    if positive is None:
        if not any(classes <= pair for pair in ({"0", "1"}, {"-1", "1"}, {*_YES, *_NO})):
            raise table.error(f"column {name!r} holds {listed(sorted(classes))}; say which label is positive")
        return np.isin(values, ("1", *_YES))
    wanted = str(positive).strip().lower()
    with suppress(ValueError):
        wanted = wanted if wanted in classes else f"{float(wanted):.15g}"
    if wanted not in classes:
        raise table.error(f"column {name!r} has no label {positive!r}, only {listed(sorted(classes))}")
    return values == wanted


def checked_samples(features: ArrayLike, labels: ArrayLike | None = None) -> tuple[Floats, Bools]:
    """Samples x features, and whether each label is 1 rather than 0 or -1. Without labels, none is."""
    points = _finite("features", features)
    if points.ndim != 2 or not points.size:
        raise InputError(
            f"features must be a table of samples x features, not {describe_shape(points.shape)}"
        )
    classes = np.zeros(len(points)) if labels is None else _finite("labels", labels)
    if classes.shape != (len(points),):
        raise InputError(f"there are {len(points)} samples, but labels is {describe_shape(classes.shape)}")
    refuse_where(~np.isin(classes, (-1, 0, 1)), "labels", classes, "1, or else 0 or -1")
    return points, classes > 0


def _finite(name: str, values: ArrayLike) -> Floats:
    try:
        array = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{name} must hold only numbers, in rows of one length") from None
    refuse_where(~(np.abs(array) <= _LARGEST), name, array, f"a finite number, at most {_LARGEST:g} in size")
    return array
