"""`verify`: the paper's claims on an instance, a user's claim on it, or the survey of known cases."""

import math
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from ...instances.errors import InputError, check_number
from ...instances.instance import Instance
from ...instances.streams.stream import Stream
from ...online.plugins import label
from ...solvers.optimum import Optimum, Progress
from ...solvers.solve import check_limits, solve
from . import horizon
from .bounds import bounds_of, has_negative_costs
from .checks import Stage, Verification, check_claims, check_stream, other_setting
from .guarantee import Guarantee
from .parameters import Parameters
from .survey import survey
from .verdicts import Claim, Findings, Span

TIME_LIMIT = 10.0


def verify(
    instance: Instance | None = None,
    stream: Stream | None = None,
    *,
    policy: Any = None,
    claim: Any = None,
    additive: float = 0,
    seeds: int = 30,
    optimum: Optimum | None = None,
    time_limit: float = TIME_LIMIT,
    settings: Mapping[str, Any] | None = None,
    stage: Stage = nullcontext,
    solving: Callable[[], AbstractContextManager[Callable[[Progress], None] | None]] = nullcontext,
    **parameters: Any,
) -> Findings:
    """Judge Lemmas 1-2 and Theorems 1-6, as published and as corrected, and the bounds of our own algorithms.

    With a `claim`, as `falsify` takes it, judge only that, for `policy`. A stream alone serves for the
    claims about mistakes. With neither, replay the stored counterexamples and try generated instances.
    A given `optimum` saves the solve. `stage` and `solving` are as in `run`.
    """
    settings = {**(settings or {}), **parameters}
    check_limits(time_limit, 0, 1)
    if claim is None and (policy is not None or additive):
        raise InputError("a policy or an additive constant needs a claim to check: a number, for example")
    if instance is None:
        if claim is not None:
            raise InputError("a claim needs an instance; falsify searches for one")
        if stream is not None:
            return check_stream(stream, Parameters.of(settings), stage)
        return survey(Parameters.of(settings), stage)
    if not isinstance(instance, Instance):
        raise InputError(
            f"verify takes an instance, such as load(path) gives, not a {type(instance).__name__}"
        )

    def solved(instance: Instance) -> Optimum:
        if optimum is not None:
            return optimum
        with solving() as on_progress:
            return solve(instance, time_limit=time_limit, on_progress=on_progress)

    if claim is None:
        return check_claims(instance, stream, Parameters.of(settings), solved, stage)
    if stream is not None:
        raise InputError("a claim about a policy covers the placement cost, so it takes no stream")
    check_number("seeds", seeds, 2, 100_000, whole=True)
    guarantee = Guarantee.of("paper" if policy is None else policy, claim, additive, settings)
    return _check_guarantee(instance, guarantee, seeds, solved)


def _check_guarantee(
    instance: Instance, guarantee: Guarantee, seeds: int, solved: Callable[[Instance], Optimum]
) -> Verification:
    name, parameters = guarantee.name, guarantee.parameters
    optimum = Span(-math.inf, math.inf)
    if guarantee.setting not in (None, instance.setting):
        row = Claim(name, "published", notes=(other_setting(instance),))
    elif guarantee.setting and has_negative_costs(instance.costs):
        row = Claim(name, "published", notes=(horizon.NEGATIVE_COSTS,))
    else:
        runs = seeds if guarantee.is_random(instance) else 1
        inequality, optimum = guarantee.read(instance, range(runs), solved)
        notes = [f"policy {label(guarantee.policy)}"]
        notes += [f"the mean over {runs} seeds, with its 95% interval"] * (runs > 1)
        notes += [horizon.VOID] * (inequality.bound.low == math.inf)
        row = Claim(name, "published", (inequality,), tuple(notes))
    return Verification((row,), instance, bounds_of(instance, parameters), optimum, parameters)
