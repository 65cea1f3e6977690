"""Linear programs, such as the duals (4) and (8), on HiGHS or GLOP."""

import math
from dataclasses import replace

import numpy as np
import pyomo.core as pyo

from ..instances.errors import InputError
from .backends import run_job
from .bridge import Run
from .compiler import load_point
from .optimum import Optimum
from .program import Report
from .scaling import HEADROOM, typical_size


class LinearRun(Run):
    """One solve of a linear program. It has no schedule, so the tracker serves only as its clock."""

    _value: float | None = None

    def result(self) -> Optimum:
        """A closed interval, or the whole line if the solve was cut short."""
        lower, upper = (-math.inf, math.inf) if self._value is None else (self._value, self._value)
        return replace(self.tracker.result(), lower=lower, upper=upper)

    def _solve(self) -> bool:
        if self._program.integer.any():
            raise InputError("the model has integer variables but no placement, so it cannot be judged")
        # A dual has the costs on its right-hand side, so there the variables are what needs a unit.
        program = self._program
        unit = typical_size(np.append(program.row_lower, program.row_upper)) / math.sqrt(HEADROOM)
        price = typical_size(program.cost)
        sides = {name: getattr(program, name) / unit for name in ("lower", "upper", "row_lower", "row_upper")}
        job = self._job(replace(program, cost=program.cost / price, offset=0.0, **sides))
        reports: list[Report] = []
        ending = run_job(job, reports.append, self._is_done)
        if ending == "finished" and (point := reports[-1].point) is not None:
            load_point(self._variables, point * unit)
            self._value = pyo.value(next(self.model.component_data_objects(pyo.Objective, active=True)))
        return ending in ("finished", "stopped")
