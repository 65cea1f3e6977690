"""Array types, and the check that turns a user's numbers into one."""

import reprlib
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import InputError

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

LARGEST_NUMBER = 1e18  # fits a 64-bit integer, and stays below what solvers take for infinity


def checked_array(name: str, values: ArrayLike, *, whole: bool = False, signed: bool = False) -> NDArray:
    """A read-only copy of `values`, or an error that points at the first bad entry."""
    array = _from_lists(name, values) if isinstance(values, list | tuple) else np.asarray(values)
    if array.dtype == object:
        array = _from_lists(name, array)
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold only numbers, but holds values of type {array.dtype}")
    array = np.array(array, dtype=np.float64, order="C")

    if not -LARGEST_NUMBER <= array.min(initial=0) <= array.max(initial=0) <= LARGEST_NUMBER:
        refuse_where(~np.isfinite(array), name, array, "a finite number")
        refuse_where(np.abs(array) > LARGEST_NUMBER, name, array, f"at most {LARGEST_NUMBER:g} in size")
    if not signed:
        refuse_where(array < 0, name, array, "at least 0")
    if whole:
        refuse_where(array != np.floor(array), name, array, "a whole number")
        array = array.astype(np.int64)
    array.flags.writeable = False
    return array


def _from_lists(name: str, values: ArrayLike) -> Floats:
    """Look at the entries first: left alone, numpy would widen every one of them to the longest text."""
    try:
        entries = np.asarray(values, dtype=object)
        flat = entries.ravel()
        odd = {kind for kind in set(map(type, flat)) if not issubclass(kind, Real | np.bool_ | np.ndarray)}
        if not odd:
            return entries.astype(np.float64)
    except OverflowError:
        raise InputError(f"{name} has a value above {LARGEST_NUMBER:g} in size") from None
    except ValueError:
        odd = {list}
    if odd & {list, tuple}:
        raise InputError(f"{name} has rows of different lengths")
    first = next(at for at, entry in enumerate(flat) if type(entry) in odd)
    position = _position(np.unravel_index(first, entries.shape))
    raise InputError(f"{name}{position} is {reprlib.repr(flat[first])}, but {name} must hold only numbers")


def refuse_where(bad: Bools, name: str, array: NDArray, requirement: str) -> None:
    """Raise for the first entry of `array` that `bad` marks."""
    if bad.any():
        index = np.unravel_index(bad.argmax(), bad.shape)
        raise InputError(f"{name}{_position(index)} is {array[index]:g}, but must be {requirement}")


def _position(index: tuple) -> str:
    return "".join(f"[{axis}]" for axis in index)


def describe_shape(shape: tuple[int, ...]) -> str:
    return " x ".join(map(str, shape)) or "a single number"
