"""One run, and how a worker does it. Placement and learning separate, so no run needs another's result."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from ...instances.errors import InputError
from .identity import code_digest, digest, environment
from .inputs import InstanceRecipe, Shipped, StreamRecipe
from .methods import Method

_latest: dict[type, tuple[tuple, Any]] = {}  # runs arrive instance by instance, so one of each kind is enough


@dataclass(frozen=True)
class Solver:
    """Stands where a policy or a learner would, in the job that finds an optimum."""

    parameters: dict[str, Any]  # of `solve`
    kind = label = family = "optimum"

    @cached_property
    def digest(self) -> str:
        return digest(self.parameters)


class Job(NamedTuple):
    key: str
    method: Method | Solver
    recipe: InstanceRecipe | StreamRecipe
    seed: int
    code: str  # the digest of the package that the key assumes

    @classmethod
    def of(cls, method: Method | Solver, recipe: InstanceRecipe | StreamRecipe, seed: int = 0) -> "Job":
        # Every method gets the same random numbers on one input, and not those that drew the input.
        run_seed, code = int(digest(recipe.identity, seed)[:8], 16), code_digest(method.kind)
        key = digest(method.kind, method.digest, recipe.identity, seed, code)
        return cls(key, method, recipe, run_seed, code)


class Failure(NamedTuple):
    cause: str


Outcome = dict[str, Any] | Failure


def perform(job: Job, shipped: Shipped | None = None) -> Outcome:
    """Do the run. Whatever goes wrong comes back as text, which any process can read."""
    try:
        if job.code != code_digest(job.method.kind):
            raise InputError(f"the worker has other code than the sweep: {environment()['versions']}")
        subject = _made(job.recipe, shipped or {})
        if isinstance(job.method, Solver):
            return _solve(subject, job.method) | environment()
        run = _place if job.method.kind == "policy" else _learn
        return run(subject, job.method, job.seed) | environment()
    except InputError as error:
        return Failure(str(error))
    except Exception as error:
        return Failure(f"{type(error).__name__}: {error}")


def _made(recipe: InstanceRecipe | StreamRecipe, shipped: Shipped) -> Any:
    identity, subject = _latest.get(type(recipe), (None, None))
    if identity != recipe.identity:
        subject = recipe.make(shipped)
        _latest[type(recipe)] = recipe.identity, subject
    return subject


def _solve(instance: Any, solver: Solver) -> dict[str, Any]:
    from ...solvers.solve import solve

    optimum = solve(instance, **solver.parameters, threads=1)
    if optimum.interrupted:
        raise InputError("the solver was interrupted")
    names = ("lower", "upper", "gap", "status")
    return {name: getattr(optimum, name) for name in names} | {"solver_seconds": optimum.seconds}


def _place(instance: Any, policy: Method, seed: int) -> dict[str, Any]:
    from ...online.placement.references import NoFixedPlacementError
    from ...online.placement.simulate import simulate

    try:
        with policy.loaded(seed) as choice:
            run = simulate(instance, choice, seed=seed)
    except NoFixedPlacementError as error:  # an answer, which a retry would not change
        return {"skipped": str(error)}
    costs = {"cost": run.cost, **run.bill.by_component}
    return costs | {"online": run.online, "run_seed": seed, "seconds": run.seconds}


def _learn(stream: Any, learner: Method, seed: int) -> dict[str, Any]:
    from ...online.learning.learn import learn

    # The problems' optimum chooses weights for the paper's classifiers, so it bounds no other learner.
    is_papers = learner.code.snapshot is None and learner.code.what == "paper"
    with learner.loaded(seed) as choice:
        run = learn(stream, choice, ties=learner.ties, seed=seed, keep_votes=is_papers)
    record = {"mistakes": run.mistakes, "mistake_rate": run.mistake_rate, "learner_seconds": run.seconds}
    return record | (
        {} if run.votes is None else {"optimal_mistakes": int(run.votes.optimal_mistakes(run.ties))}
    )
