"""The one error that bad input raises, and the checks that many callers share."""

import math
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from numbers import Real
from typing import Any


class InputError(ValueError):
    """The user's input is wrong. The message names the file, the field and the cause."""


@contextmanager
def blaming(source: object) -> Iterator[None]:
    """Put `source`, such as a file's path, in front of input and file errors raised inside."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{source}: {error}") from None
    except OSError as error:
        raise InputError(f"{source}: {error.strerror or error}") from None


def known(name: str, choices: Iterable[str], kind: str) -> str:
    """Return the choice that `name` spells, in any letter case, or list the choices in an error."""
    by_spelling = {choice.lower(): choice for choice in choices}
    spelling = str(name).strip().lower()
    if spelling not in by_spelling:
        listed = ", ".join(by_spelling.values()) or "none"
        raise InputError(f"unknown {kind} {name!r}; the choices are: {listed}")
    return by_spelling[spelling]


def check_number(
    name: str, value: Any, low: float = 0, high: float = math.inf, *, whole: bool = False
) -> None:
    """Refuse anything but a finite number from `low` to `high`."""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    fits = is_number and low <= value <= high and abs(value) <= sys.float_info.max
    if not fits or (whole and not hasattr(value, "__index__")):
        span = f"of at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
        raise InputError(f"{name} must be a {'whole' if whole else 'finite'} number {span}, not {value!r}")
