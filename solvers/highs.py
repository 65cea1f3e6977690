"""The HiGHS back end, fed with arrays."""

import math
import time
from threading import Event
from typing import Any

import highspy
import numpy as np

from .program import Job, Listener, Program, Report

_STATUS = highspy.HighsModelStatus
_ENDINGS = {
    _STATUS.kOptimal: "finished",
    _STATUS.kInfeasible: "infeasible",
    _STATUS.kUnboundedOrInfeasible: "infeasible",
    _STATUS.kUnbounded: "unbounded",
    _STATUS.kTimeLimit: "stopped",
    _STATUS.kSolutionLimit: "stopped",
    _STATUS.kInterrupt: "stopped",
}


def run(job: Job, listen: Listener, stop: Event) -> None:
    highs = highspy.Highs()
    options = {
        "output_flag": False,
        "threads": job.threads,
        "mip_rel_gap": job.gap,
        "mip_abs_gap": 0.0,
        "time_limit": max(0.0, job.deadline - time.time()),
    }
    if job.node_limit is not None:
        options["mip_max_nodes"] = min(job.node_limit, highspy.kHighsIInf)
    for name, value in options.items():
        _check(highs.setOptionValue(name, value), f"the option {name}")
    _check(_pass_model(highs, job.program), "the model")
    if job.start is not None:
        start = highspy.HighsSolution()
        start.col_value = job.start.tolist()
        _check(highs.setSolution(start), "the warm start")
    _subscribe(highs, listen, stop)

    highspy.Highs.resetGlobalScheduler(True)  # or the thread count of an earlier solve would stay
    _check(highs.run(), "to solve")
    highspy.Highs.resetGlobalScheduler(True)
    listen(_last_report(highs, job.program))


def _pass_model(highs: highspy.Highs, program: Program) -> highspy.HighsStatus:
    n_rows = len(program.row_lower)
    return highs.passModel(
        len(program.cost),
        n_rows,
        len(program.coefficients),
        int(highspy.MatrixFormat.kRowwise),
        int(highspy.ObjSense.kMinimize),
        program.offset,
        program.cost,
        program.lower,
        program.upper,
        program.row_lower,
        program.row_upper,
        np.searchsorted(program.rows, np.arange(n_rows)).astype(np.int32),
        program.columns.astype(np.int32),
        program.coefficients,
        program.integer.astype(np.int32),
    )


def _subscribe(highs: highspy.Highs, listen: Listener, stop: Event) -> None:
    reported = -math.inf

    def interrupt(event: Any) -> None:
        if stop.is_set():
            event.interrupt()

    def report_bound(event: Any) -> None:
        nonlocal reported
        if event.data_out.mip_dual_bound > reported:
            reported = event.data_out.mip_dual_bound
            listen(Report(bound=reported))
        interrupt(event)

    highs.cbMipInterrupt.subscribe(report_bound)
    highs.cbSimplexInterrupt.subscribe(interrupt)
    highs.cbMipImprovingSolution.subscribe(
        lambda event: listen(Report(point=np.array(event.data_out.mip_solution)))
    )


def _last_report(highs: highspy.Highs, program: Program) -> Report:
    status, info = highs.getModelStatus(), highs.getInfo()
    if status not in _ENDINGS:
        raise RuntimeError(f"HiGHS failed: {highs.modelStatusToString(status)}")
    ending = _ENDINGS[status]
    # Without a solution highspy returns zeros, and its bound of a linear program is always 0.
    solved = info.primal_solution_status == int(highspy.kSolutionStatusFeasible)
    point = np.array(highs.getSolution().col_value) if solved else None
    if program.integer.any():
        searched = ending == "finished" or (ending == "stopped" and info.valid and info.mip_node_count > 0)
        return Report(info.mip_dual_bound if searched else -math.inf, point, ending)
    return Report(info.objective_function_value if ending == "finished" else -math.inf, point, ending)


def _check(status: highspy.HighsStatus, subject: str) -> None:
    if status == highspy.HighsStatus.kError:
        raise RuntimeError(f"HiGHS refused {subject}")
