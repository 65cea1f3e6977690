"""Uncapacitated facility location, from OR-Library and UflLib files, as a one-slot instance."""

from itertools import islice, starmap
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, checked_array, describe_shape
from ..errors import InputError, blaming
from ..instance import Instance, check_size
from ..storage import MEGABYTE

MAX_BYTES = 50 * MEGABYTE  # 2,000 facilities and 2,000 customers take about 30


def facility_location(opening: ArrayLike, serving: ArrayLike, origin: str | None = None) -> Instance:
    """The instance with the same optimum. `serving` is customers x facilities.

    Customers are classifiers, and facilities are edges. One more edge, the last, holds the hub and the
    only sample, so that sending the sample to a facility is what opens it.
    """
    opening = checked_array("opening cost", opening)
    serving = checked_array("serving cost", serving, signed=True)
    if serving.ndim != 2 or not serving.size or opening.shape != serving.shape[1:]:
        raise InputError(
            "the serving costs must be customers x facilities, with an opening cost for each facility, "
            f"not {describe_shape(serving.shape)} and {describe_shape(opening.shape)}"
        )
    customers, edges = len(serving), len(opening) + 1
    check_size(1, customers, edges)
    delay = np.zeros((edges, edges))
    delay[-1, :-1] = opening
    on_last_edge = (serving + opening).min(axis=1)  # no cheaper than opening a facility for this customer
    return Instance(
        setting="homogeneous",
        capacity=np.array([[customers] * (edges - 1) + [1]]),
        delay=delay,
        arrivals=np.array([[0] * (edges - 1) + [1]]),
        classifier_cost=np.column_stack([serving, on_last_edge])[None],
        hub_cost=np.zeros((1, edges)),
        classifier_startup=np.zeros((customers, edges)),
        hub_startup=np.zeros(edges),
        origin=origin,
    )


def read_facility_location(path: str | Path) -> Instance:
    """Read either form. Capacities and demands are ignored, as they are for the published optima.

    OR-Library: `m n`, m times `capacity opening_cost`, n times `demand c_1 ... c_m`.
    UflLib: `FILE: name`, `m n 0`, m times `index opening_cost c_1 ... c_n`.
    """
    with blaming(path):
        text = _read(Path(path))
        is_ufllib = text.lstrip().startswith("file:")
        lines = ((number, line) for number, line in enumerate(text.splitlines(), 1) if line.strip())
        words = ((number, word) for number, line in islice(lines, is_ufllib, None) for word in line.split())
        numbers = np.fromiter(starmap(_number, words), float)
        if len(numbers) < 2 or not all(size.is_integer() and 1 <= size < 1e9 for size in numbers[:2]):
            raise InputError("it must begin with the numbers of facilities and of customers")
        facilities, customers = map(int, numbers[:2])
        expected = 2 + facilities * (2 + customers) + (1 if is_ufllib else customers)
        if len(numbers) != expected:
            raise InputError(
                f"with {facilities:,} facilities and {customers:,} customers, the "
                f"{'UflLib' if is_ufllib else 'OR-Library'} form has {expected:,} numbers, "
                f"but the file has {len(numbers):,}"
            )
        split = _split_ufllib if is_ufllib else _split_orlib
        return facility_location(*split(numbers, facilities, customers), origin=Path(path).name)


def _read(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"a facility-location file may be at most {MAX_BYTES // MEGABYTE} MB")
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError("it has NUL bytes, so it is an archive or UTF-16; unpack it, or save it as UTF-8")
    return text.lower()


def _split_orlib(numbers: Floats, facilities: int, customers: int) -> tuple[Floats, Floats]:
    head, body = np.split(numbers[2:], [2 * facilities])
    return head[1::2], body.reshape(customers, facilities + 1)[:, 1:]


def _split_ufllib(numbers: Floats, facilities: int, customers: int) -> tuple[Floats, Floats]:
    rows = numbers[3:].reshape(facilities, customers + 2)
    return rows[:, 1], rows[:, 2:].T


def _number(line: int, word: str) -> float:
    try:
        return np.nan if word == "capacity" else float(word)
    except ValueError:
        raise InputError(f"line {line}: {word[:20]!r} is not a number such as 7500 or 12.5") from None
