"""Array types, and the check that turns a user's numbers into one."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import InputError

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

LARGEST_NUMBER = 1e18  # fits a 64-bit integer, and stays below what solvers take for infinity


def checked_array(name: str, values: ArrayLike, *, whole: bool = False, signed: bool = False) -> NDArray:
    """A read-only copy of `values`, or an error that points at the first bad entry."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{name} has rows of different lengths") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold only numbers, but holds text, a null or an oversized value")
    array = np.array(array, dtype=np.float64, order="C")

    refuse_where(~np.isfinite(array), name, array, "a finite number")
    refuse_where(np.abs(array) > LARGEST_NUMBER, name, array, f"at most {LARGEST_NUMBER:g} in size")
    if not signed:
        refuse_where(array < 0, name, array, "at least 0")
    if whole:
        refuse_where(array != np.floor(array), name, array, "a whole number")
        array = array.astype(np.int64)
    array.flags.writeable = False
    return array


def refuse_where(bad: Bools, name: str, array: NDArray, requirement: str) -> None:
    """Raise for the first entry of `array` that `bad` marks."""
    if bad.any():
        index = tuple(np.argwhere(bad)[0])
        position = "".join(f"[{axis}]" for axis in index)
        raise InputError(f"{name}{position} is {array[index]:g}, but must be {requirement}")


def describe_shape(shape: tuple[int, ...]) -> str:
    return " x ".join(map(str, shape)) or "a single number"
