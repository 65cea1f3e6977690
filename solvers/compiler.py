"""From a Pyomo model to arrays, refusing the numbers that solvers silently get wrong."""

from typing import Any

import numpy as np
import pyomo.core as pyo
from pyomo.repn import generate_standard_repn

from ..instances.errors import InputError
from ..models.algebra import CHECK_EVERY, Checkpoint, collector_paused
from .program import Program

MAX_SPREAD = 1e8  # between the coefficients of one row
MAX_BOUND = 1e18  # solvers take 1e20 for infinity


class ViolatedRowError(Exception):
    """A constraint without a free variable is false, so the model is infeasible."""


@collector_paused()
def compile_model(model: pyo.ConcreteModel, checkpoint: Checkpoint = lambda: None) -> tuple[Program, list]:
    """The model as a minimisation, and the Pyomo variable of each column. Fixed variables have no column.

    Pyomo's own matrix compiler cannot be interrupted, and so would break a short time limit.
    """
    objectives = list(model.component_data_objects(pyo.Objective, active=True))
    if len(objectives) != 1:
        raise InputError(f"the model must have one active objective, but has {len(objectives)}")
    if any(model.component_data_objects((pyo.SOSConstraint, pyo.LogicalConstraint), active=True)):
        raise InputError("the model has SOS or logical constraints, and the solvers take only linear ones")
    objective = _linear(objectives[0], objectives[0].expr)

    constraints: list[Any] = []
    used, coefficients, lengths, sides = list(objective.linear_vars), [], [], []
    for number, constraint in enumerate(model.component_data_objects(pyo.Constraint, active=True)):
        if number % CHECK_EVERY == 0:
            checkpoint()
        low, body, high = constraint.to_bounded_expression(evaluate_bounds=True)
        row = _linear(constraint, body)
        low = -np.inf if low is None else low - row.constant
        high = np.inf if high is None else high - row.constant
        if row.linear_vars:
            constraints.append(constraint)
            used += row.linear_vars
            coefficients += row.linear_coefs
            lengths.append(len(row.linear_vars))
            sides.append((low, high))
        elif not (low <= 1e-12 and high >= -1e-12):
            raise ViolatedRowError(constraint.name)

    # Columns come in order of first use, so that the same model always gives the same arrays.
    variables = list({id(variable): variable for variable in used}.values())
    column_of = {id(variable): column for column, variable in enumerate(variables)}
    checkpoint()
    columns = np.fromiter((column_of[id(variable)] for variable in used), np.int64, len(used))
    in_objective, columns = np.split(columns, [len(objective.linear_vars)])
    rows = np.repeat(np.arange(len(lengths)), lengths)
    order = np.lexsort((columns, rows))
    entries, row_sides = _scaled_rows(constraints, rows, np.array(coefficients), np.reshape(sides, (-1, 2)))

    cost = np.zeros(len(variables))
    cost[in_objective] = objective.linear_coefs
    if not np.isfinite(np.append(cost, objective.constant)).all():
        raise InputError("the objective has a coefficient that is not a finite number")
    sense = int(objectives[0].sense)
    program = Program(
        sense * cost,
        sense * float(objective.constant),
        *_domains(model, variables, checkpoint),
        row_lower=row_sides[:, 0].copy(),
        row_upper=row_sides[:, 1].copy(),
        rows=rows,
        columns=columns[order],
        coefficients=entries[order],
    )
    return program, variables


def load_point(variables: list, point: np.ndarray) -> None:
    for variable, value in zip(variables, point.tolist(), strict=True):
        variable.set_value(value, skip_validation=True)


def _linear(component: Any, expression: Any) -> Any:
    terms = generate_standard_repn(expression, quadratic=False)
    if terms.nonlinear_expr is not None:
        raise InputError(f"{component.name} is not linear, and the solvers take only linear models")
    return terms


def _scaled_rows(
    constraints: list, rows: np.ndarray, entries: np.ndarray, sides: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each row times the power of two that brings its smallest coefficient near 1, lest it be dropped."""
    starts = np.flatnonzero(np.diff(rows, prepend=-1))
    smallest, largest = (extreme.reduceat(np.abs(entries), starts) for extreme in (np.minimum, np.maximum))
    _refuse(constraints, ~np.isfinite(largest), "has a coefficient that is not a finite number")
    _refuse(
        constraints,
        largest > MAX_SPREAD * smallest,
        f"has coefficients more than {MAX_SPREAD:g} times apart, which solvers get wrong",
    )
    scale = np.ldexp(1.0, 1 - np.frexp(smallest)[1])
    sides = sides * scale[:, None]
    _refuse(constraints, _unusable(sides), f"has a bound that is not a number below {MAX_BOUND:g}")
    return entries * scale[rows], sides


def _domains(
    model: pyo.ConcreteModel, variables: list, checkpoint: Checkpoint
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Lower and upper bounds, which columns are integers, and which may be treated so."""
    implied = {id(model.component(name)) for name in getattr(model, "implied_whole", ())}
    described = []
    for number, variable in enumerate(variables):
        if number % CHECK_EVERY == 0:
            checkpoint()
        low, high = variable.bounds
        low, high = -np.inf if low is None else low, np.inf if high is None else high
        described.append((low, high, variable.is_integer(), id(variable.parent_component()) in implied))
    table = np.array(described, dtype=float).reshape(-1, 4)
    _refuse(variables, _unusable(table[:, :2]), f"has a bound that is not a number below {MAX_BOUND:g}")
    return table[:, 0].copy(), table[:, 1].copy(), table[:, 2] > 0, table[:, 2] + table[:, 3] > 0


def _unusable(bounds: np.ndarray) -> np.ndarray:
    return ~(np.isinf(bounds) | (np.abs(bounds) <= MAX_BOUND)).all(axis=1)


def _refuse(components: list, bad: np.ndarray, cause: str) -> None:
    if bad.any():
        raise InputError(f"{components[bad.argmax()].name} {cause}")
