"""Arrays of linear expressions, so that one line of numpy states a whole family of Pyomo constraints."""

import gc
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyomo.core as pyo
from numpy.typing import ArrayLike
from pyomo.core.expr import LinearExpression, MonomialTermExpression

from ..instances.arrays import Floats, Ints

Checkpoint = Callable[[], None]  # called often during long work, which it ends by raising
CHECK_EVERY = 4096  # rows


@dataclass(frozen=True, eq=False)
class Linear:
    """An array of expressions that indexes, broadcasts and sums as numpy does.

    The last axis of `coefficients` and `variables` runs over an expression's terms. A variable that
    the model leaves out has a coefficient of 0.
    """

    coefficients: Floats
    variables: Ints
    constant: Floats

    __array_ufunc__ = None  # makes `array * linear` come here

    @property
    def shape(self) -> tuple[int, ...]:
        return self.constant.shape

    def __getitem__(self, key: Any) -> "Linear":
        return Linear(self.coefficients[key], self.variables[key], self.constant[key])

    def sum(self, *axes: int) -> "Linear":
        """The sum over the given axes, or over all."""
        axes = axes or tuple(range(self.constant.ndim))
        constant = np.asarray(self.constant.sum(axis=axes))
        terms = math.prod(self.variables.shape[axis] for axis in (*axes, -1))

        def as_terms(array: np.ndarray) -> np.ndarray:
            return np.moveaxis(array, axes, range(-len(axes), 0)).reshape(*constant.shape, terms)

        return Linear(as_terms(self.coefficients), as_terms(self.variables), constant)

    def __mul__(self, factor: ArrayLike) -> "Linear":
        factor = np.asarray(factor, dtype=float)
        coefficients = self.coefficients * factor[..., None]
        return Linear(
            coefficients, np.broadcast_to(self.variables, coefficients.shape), self.constant * factor
        )

    __rmul__ = __mul__

    def __add__(self, other: "Linear | ArrayLike") -> "Linear":
        parts = [self, other] if isinstance(other, Linear) else [self]
        constant = self.constant + (other.constant if isinstance(other, Linear) else np.asarray(other))

        def joined(arrays: list[np.ndarray]) -> np.ndarray:
            spread = [np.broadcast_to(array, (*constant.shape, array.shape[-1])) for array in arrays]
            return np.concatenate(spread, axis=-1)

        return Linear(joined([p.coefficients for p in parts]), joined([p.variables for p in parts]), constant)

    def __sub__(self, other: "Linear | ArrayLike") -> "Linear":
        return self + (other if isinstance(other, Linear) else np.asarray(other)) * -1

    def __le__(self, other: "Linear | ArrayLike") -> "Rows":
        return Rows(self - other, "<=")

    def __ge__(self, other: "Linear | ArrayLike") -> "Rows":
        return Rows(self - other, ">=")

    def __eq__(self, other: "Linear | ArrayLike") -> "Rows":  # type: ignore[override]
        return Rows(self - other, "==")


class Rows(NamedTuple):
    """Each entry of `body`, compared with zero."""

    body: Linear
    relation: str


class Builder:
    """Writes arrays of variables and rows into `model`, an ordinary Pyomo model with sparse indices."""

    def __init__(self, name: str, checkpoint: Checkpoint | None = None) -> None:
        self.model = pyo.ConcreteModel(name=name)
        self.model.implied_whole = []  # names of continuous variables that some optimum has at 0 or 1
        self._variables: list[Any] = []
        self._checkpoint = checkpoint or (lambda: None)

    def variables(self, name: str, where: ArrayLike | tuple[int, ...], domain: Any = pyo.Binary) -> Linear:
        """One variable for each true entry of the mask `where`, or for each entry of a shape."""
        self._checkpoint()
        mask = np.ones(where, dtype=bool) if isinstance(where, tuple) else np.asarray(where)
        keys = _keys(mask)
        component = pyo.Var(pyo.Set(initialize=keys, dimen=mask.ndim), domain=domain)
        self.model.add_component(name, component)
        if domain is pyo.UnitInterval:
            self.model.implied_whole.append(name)
        numbers = np.zeros(mask.shape, dtype=np.int64)
        numbers[mask] = len(self._variables) + np.arange(len(keys))
        self._variables += component.values()
        return Linear(mask[..., None].astype(float), numbers[..., None], np.zeros(mask.shape))

    def require(self, name: str, rows: Rows, where: ArrayLike = True) -> None:
        """One constraint for each entry of `rows` that `where` marks, less those that hold as constants."""
        body, has_lower, has_upper = rows.body, rows.relation != "<=", rows.relation != ">="
        violated = (has_lower & (body.constant < 0)) | (has_upper & (body.constant > 0))
        mask = np.asarray(where) & (body.coefficients.any(axis=-1) | violated)
        family = pyo.Constraint(pyo.Any)
        self.model.add_component(name, family)
        chosen = body[mask]
        sides = (0.0 - chosen.constant).tolist()
        for key, terms, side in zip(_keys(mask), self._expressions(chosen), sides, strict=True):
            family[key] = (side if has_lower else None, terms, side if has_upper else None)

    def expression(self, *terms: Linear) -> Any:
        """The sum of all entries of all terms, as a Pyomo expression."""
        total = sum((term.sum() for term in terms[1:]), terms[0].sum())
        return next(self._expressions(total[None])) + float(total.constant)

    def each(self, linear: Linear) -> list:
        """The variable part of every entry as a Pyomo expression, in a flat list."""
        return list(self._expressions(linear[np.ones(linear.shape, dtype=bool)]))

    def _expressions(self, flat: Linear) -> Iterator[LinearExpression]:
        present = flat.coefficients != 0
        ends = np.cumsum(present.sum(axis=1)).tolist()
        coefficients, numbers = flat.coefficients[present].tolist(), flat.variables[present].tolist()
        variables = self._variables
        for row, (start, end) in enumerate(zip([0, *ends], ends, strict=False)):
            if row % CHECK_EVERY == 0:
                self._checkpoint()
            yield LinearExpression(
                [
                    variables[number] if factor == 1 else MonomialTermExpression((factor, variables[number]))
                    for factor, number in zip(coefficients[start:end], numbers[start:end], strict=True)
                ]
            )


@contextmanager
def collector_paused() -> Iterator[None]:
    """Garbage collection doubles the time of a build. Pyomo's own switch cannot be used by two threads."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _keys(mask: np.ndarray) -> list:
    axes = [axis.tolist() for axis in np.nonzero(mask)]
    return axes[0] if mask.ndim == 1 else list(zip(*axes, strict=True))
