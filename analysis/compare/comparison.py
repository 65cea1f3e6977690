"""A fair comparison of solvers and formulations: the same limits, and a fresh process for each run."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import permutations, product
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import TYPE_CHECKING, Any, NamedTuple

from ...instances.errors import InputError, check_number, known
from ...instances.files import load
from ...instances.instance import Instance
from ...models import FORMULATIONS
from ...solvers.optimum import OPTIMAL_GAP
from ...solvers.solve import SOLVERS, check_limits
from .trial import Limits, Method, Trial, run_trial

if TYPE_CHECKING:
    import pandas as pd

Source = Instance | str | Path
SHIFT = 1.0  # seconds added before the geometric mean, so that very short runs do not decide it


class Rank(NamedTuple):
    method: str
    solved: int
    mean_seconds: float  # shifted geometric mean; a run that is not solved counts as the time limit
    mean_gap: float  # at the end, with each gap capped at 100%


@dataclass(frozen=True, eq=False, repr=False)
class SolverComparison:
    """One trial for each instance and method."""

    trials: tuple[Trial, ...]
    limits: Limits
    interrupted: bool = False  # by Ctrl-C; only the instances that every method finished are kept

    @property
    def methods(self) -> list[Method]:
        return list(dict.fromkeys(trial.method for trial in self.trials))

    @property
    def instances(self) -> list[str]:
        return list(dict.fromkeys(trial.instance for trial in self.trials))

    def on(self, instance: str) -> list[Trial]:
        return [trial for trial in self.trials if trial.instance == instance]

    @property
    def ranking(self) -> list[Rank]:
        """By instances solved, then by time, then by gap."""
        ranks = map(self._rank, self.methods)
        return sorted(ranks, key=lambda rank: (-rank.solved, rank.mean_seconds, rank.mean_gap))

    @property
    def conflicts(self) -> list[str]:
        """Each pair of intervals that do not overlap. Any one of these proves a solver wrong."""
        return [
            f"{name}: {bounding.method} claims a lower bound of {bounding.lower:.10g}, "
            f"but {finding.method} has a schedule that costs {finding.upper:.10g}"
            for name in self.instances
            for bounding, finding in permutations(self.on(name), 2)
            if bounding.lower > finding.upper + OPTIMAL_GAP * abs(finding.upper) + finding.rounding
        ]

    def to_json(self) -> dict[str, Any]:
        return {
            **vars(self.limits),
            "interrupted": self.interrupted,
            "ranking": [rank._asdict() for rank in self.ranking],
            "runs": [trial.to_json() | {"history": list(map(list, trial.history))} for trial in self.trials],
            "conflicts": self.conflicts,
        }

    def to_frame(self) -> "pd.DataFrame":
        """One row a run."""
        import pandas as pd

        return pd.DataFrame([trial.to_json() for trial in self.trials])

    def history_frame(self) -> "pd.DataFrame":
        """One row for each change of a run's interval."""
        import pandas as pd

        rows = [
            (trial.instance, *trial.method, *row, row.gap) for trial in self.trials for row in trial.history
        ]
        return pd.DataFrame(rows, columns=["instance", *Method._fields, "seconds", "lower", "upper", "gap"])

    def __repr__(self) -> str:
        return "\n".join(
            f"{method}: solved {solved} of {len(self.instances)}, {seconds:.2f} s, gap {gap:.2%}"
            for method, solved, seconds, gap in self.ranking
        )

    def _rank(self, method: Method) -> Rank:
        trials = [trial for trial in self.trials if trial.method == method]
        solved = [trial.seconds for trial in trials if trial.outcome == "solved"]
        seconds = solved + [self.limits.time_limit] * (len(trials) - len(solved))
        mean_seconds = geometric_mean(time + SHIFT for time in seconds) - SHIFT
        return Rank(str(method), len(solved), mean_seconds, fmean(min(trial.gap, 1) for trial in trials))


class DisagreementError(RuntimeError):
    """Two solvers' intervals do not overlap. `comparison` holds all the runs."""

    def __init__(self, comparison: SolverComparison) -> None:
        super().__init__("\n".join(["THE SOLVERS DISAGREE, so one of them is wrong:", *comparison.conflicts]))
        self.comparison = comparison


def compare(
    instances: Mapping[str, Source] | Iterable[Source] | Source,
    solvers: Iterable[str] | str = SOLVERS,
    formulations: Iterable[str] | str = "tight",
    *,
    time_limit: float = 10.0,
    gap: float = OPTIMAL_GAP,
    threads: int = 2,
    on_start: Callable[[str], None] = lambda description: None,
) -> SolverComparison:
    """Run each solver and formulation on each instance, one at a time.

    `instances` are files or instances, in a list or by name. `auto` runs once, since it chooses its own
    models. Intervals that do not overlap raise `DisagreementError`.
    """
    check_number("the time limit", time_limit, high=1e7)
    check_limits(time_limit, gap, threads)
    limits, methods = Limits(time_limit, gap, threads), _methods(solvers, formulations)
    sources = instances if isinstance(instances, Mapping) else _named(_listed(instances))
    named = {str(name): it if isinstance(it, Instance) else load(it) for name, it in sources.items()}
    if not (named and methods):
        raise InputError("a comparison needs at least one instance, solver and formulation")

    runs = list(product(named, methods))
    trials: list[Trial] = []
    try:
        for number, (name, method) in enumerate(runs, 1):
            on_start(f"run {number} of {len(runs)}, {method} on {name}")
            trials.append(run_trial(name, named[name], method, limits))
    except KeyboardInterrupt:
        del trials[len(trials) - len(trials) % len(methods) :]
        if not trials:
            raise
    comparison = SolverComparison(tuple(trials), limits, interrupted=len(trials) < len(runs))
    if comparison.conflicts:
        raise DisagreementError(comparison)
    return comparison


def _listed(one_or_many: Any) -> list:
    return [one_or_many] if isinstance(one_or_many, Source) else list(one_or_many)


def _methods(solvers: Iterable[str], formulations: Iterable[str]) -> list[Method]:
    pairs = product(
        [known(solver, SOLVERS, "solver") for solver in _listed(solvers)],
        [known(formulation, FORMULATIONS, "formulation") for formulation in _listed(formulations)],
    )
    return list(
        dict.fromkeys(Method(solver, "tight" if solver == "auto" else form) for solver, form in pairs)
    )


def _named(sources: list[Source]) -> dict[str, Source]:
    """A file goes by its stem, or by its path where stems repeat, and an instance by its place."""
    paths = [Path(f"instance {n}" if isinstance(it, Instance) else it) for n, it in enumerate(sources, 1)]
    stems = Counter(path.stem for path in set(paths))
    names = (path.stem if stems[path.stem] == 1 else str(path) for path in paths)
    return dict(zip(names, sources, strict=True))
