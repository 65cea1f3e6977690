"""The CP-SAT, SCIP and GLOP back ends, through OR-Tools' MathOpt and fed with arrays."""

import math
import time
from datetime import timedelta
from threading import Event, Thread
from typing import Any

import numpy as np
from ortools.math_opt import callback_pb2, model_parameters_pb2, model_pb2, parameters_pb2, result_pb2
from ortools.math_opt.core.python import solver as math_opt
from ortools.util.python.solve_interrupter import SolveInterrupter

from ..instances.arrays import Floats
from .program import Job, Listener, Program, Report

_TYPES = {
    "cpsat": parameters_pb2.SOLVER_TYPE_CP_SAT,
    "scip": parameters_pb2.SOLVER_TYPE_GSCIP,
    "glop": parameters_pb2.SOLVER_TYPE_GLOP,
}
_ENDINGS = {
    result_pb2.TERMINATION_REASON_OPTIMAL: "finished",
    result_pb2.TERMINATION_REASON_INFEASIBLE: "infeasible",
    result_pb2.TERMINATION_REASON_INFEASIBLE_OR_UNBOUNDED: "infeasible",
    result_pb2.TERMINATION_REASON_UNBOUNDED: "unbounded",
    result_pb2.TERMINATION_REASON_FEASIBLE: "stopped",
    result_pb2.TERMINATION_REASON_NO_SOLUTION_FOUND: "stopped",
}
_EVENTS = {
    "cpsat": [callback_pb2.CALLBACK_EVENT_MIP_SOLUTION, callback_pb2.CALLBACK_EVENT_MIP],
    "scip": [callback_pb2.CALLBACK_EVENT_MIP_SOLUTION, callback_pb2.CALLBACK_EVENT_MIP_NODE],
    "glop": [],
}
_CPSAT_PRECISION = 1e-11  # asked of its rounding of the costs to integers
# On few threads, CP-SAT's default LP is too weak to close even small models. Its full LP is too slow for
# large ones, so it is used up to this many nonzeros.
_CPSAT_FULL_LP = 20_000
_LONGEST = 1e9  # seconds; a duration cannot be infinite


def run(job: Job, listen: Listener, stop: Event) -> None:
    program, allowance = job.program, _rounding_allowance(job)
    hints = model_parameters_pb2.ModelSolveParametersProto()
    if job.start is not None:
        _fill(hints.solution_hints.add().variable_values, job.start)

    def on_event(data: Any) -> Any:
        point = _point(data.primal_solution_vector, program) if data.primal_solution_vector.ids else None
        bound = data.mip_stats.dual_bound if data.mip_stats.HasField("dual_bound") else -math.inf
        listen(Report(bound - allowance, point))
        return callback_pb2.CallbackResultProto()

    # With a callback or an interrupter, SCIP prints two false errors, so it gets them only out of sight.
    muted = job.solver == "scip" and not job.isolated
    interrupter, events = SolveInterrupter(), [] if muted else _EVENTS[job.solver]
    Thread(target=lambda: (stop.wait(), interrupter.interrupt()), daemon=True).start()
    # The layer above this one would rebuild the model object by object, and loses the text of errors.
    result = math_opt.solve(
        _model(program, program.whole if job.solver == "cpsat" else program.integer),
        _TYPES[job.solver],
        parameters_pb2.SolverInitializerProto(),
        _parameters(job),
        hints,
        None,
        callback_pb2.CallbackRegistrationProto(request_registration=events),
        on_event if events else None,
        None if muted else interrupter.pybind_interrupter,
    )
    if result.termination.reason not in _ENDINGS:
        raise RuntimeError(f"{job.solver} failed: {result.termination.detail}")
    ending = _ENDINGS[result.termination.reason]
    points = (
        _point(solution.primal_solution.variable_values, program)
        for solution in result.solutions
        if solution.HasField("primal_solution")
    )
    bound = result.termination.objective_bounds.dual_bound
    point = next(points, None)
    # Stopped before its search begins, CP-SAT gives a bound of 0, whatever the costs.
    has_bound = math.isfinite(bound) and (point is not None or bound != 0)
    listen(Report(bound - allowance if has_bound else -math.inf, point, ending))


def _parameters(job: Job) -> Any:
    parameters = parameters_pb2.SolveParametersProto()
    parameters.time_limit.FromTimedelta(timedelta(seconds=min(max(job.deadline - time.time(), 0), _LONGEST)))
    if job.solver != "glop":
        parameters.relative_gap_tolerance, parameters.absolute_gap_tolerance = job.gap, 0
    if job.solver == "scip":  # one thread: on more, SCIP races copies of itself, and calls nothing back
        parameters.gscip.bool_params["misc/catchctrlc"] = False
    if job.solver == "cpsat":
        parameters.threads = job.threads
        if len(job.program.coefficients) <= _CPSAT_FULL_LP:
            parameters.cp_sat.linearization_level = 2
            parameters.cp_sat.extra_subsolvers.append("max_lp")
        parameters.cp_sat.only_solve_ip = True
        parameters.cp_sat.catch_sigint_signal = False
        parameters.cp_sat.mip_wanted_precision = _CPSAT_PRECISION
        parameters.cp_sat.mip_max_bound = np.abs([job.program.lower, job.program.upper]).max(initial=1e7)
    return parameters


def _rounding_allowance(job: Job) -> float:
    """CP-SAT rounds the costs to integers whose sum fits 53 bits. This is the most that a bound can gain."""
    if job.solver != "cpsat":
        return 0.0
    reach = np.abs([job.program.lower, job.program.upper]).max(axis=0) * (job.program.cost != 0)
    return _CPSAT_PRECISION + float(reach.sum() * (np.abs(job.program.cost) @ reach)) / 2**53


def _model(program: Program, integer: np.ndarray) -> Any:
    model = model_pb2.ModelProto()
    for part, lower, upper in (
        (model.variables, program.lower, program.upper),
        (model.linear_constraints, program.row_lower, program.row_upper),
    ):
        part.ids.extend(range(len(lower)))
        part.lower_bounds.extend(lower.tolist())
        part.upper_bounds.extend(upper.tolist())
    model.variables.integers.extend(integer.tolist())
    model.objective.offset = program.offset
    _fill(model.objective.linear_coefficients, program.cost)
    model.linear_constraint_matrix.row_ids.extend(program.rows.tolist())
    model.linear_constraint_matrix.column_ids.extend(program.columns.tolist())
    model.linear_constraint_matrix.coefficients.extend(program.coefficients.tolist())
    return model


def _fill(vector: Any, values: Floats) -> None:
    vector.ids.extend(range(len(values)))
    vector.values.extend(values.tolist())


def _point(vector: Any, program: Program) -> Floats:
    point = np.zeros(len(program.cost))
    point[list(vector.ids)] = list(vector.values)
    return point
