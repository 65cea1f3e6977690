"""The main job: policies side by side on one instance, each with its certified ratio."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...instances.errors import InputError, check_number
from ...instances.generators import generate
from ...instances.instance import Instance
from ...instances.streams.generator import stream_for
from ...instances.streams.stream import Stream
from ...online.learning.learn import LEARNERS, learn
from ...online.learning.result import Learning
from ...online.placement.catalogue import POLICIES
from ...online.placement.references import NoFixedPlacementError
from ...online.placement.simulate import Simulation, simulate
from ...online.plugins import Configured, label
from ...solvers.optimum import OPTIMAL_GAP, Optimum, Progress
from ...solvers.solve import check_limits, solve
from ..ratios import Ratio, ratio
from ..style import save_figure
from ..tables import save_csv
from .figures import run_figure

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_POLICIES = tuple(name for name in POLICIES.builtins if not name.endswith("-greedy"))
TIME_LIMIT = 10.0


@dataclass(frozen=True, eq=False, repr=False)
class Ranking:
    """Policies on one instance, best first, against its optimum."""

    instance: Instance
    optimum: Optimum
    runs: dict[str, Simulation]
    learning: Learning | None  # Algorithm 4 or 8 on the stream; no placement changes its mistakes
    skipped: dict[str, str]  # why a default policy is missing

    @property
    def optimal_mistakes(self) -> int | None:
        """The fewest mistakes of weights chosen in hindsight."""
        if self.learning is None or self.learning.votes is None:
            return None
        return self.learning.votes.optimal_mistakes(self.learning.ties)

    def ratio(self, name: str) -> Ratio:
        """Of the placement cost."""
        return ratio(self.runs[name], self.optimum)

    def total_ratio(self, name: str) -> Ratio | None:
        """Of the placement cost plus the weighted mistakes: H1/H1* or H5/H5*. None without a stream."""
        fewest = self.optimal_mistakes
        if self.learning is None or fewest is None:
            return None
        made, least = (self.instance.mistake_weight * count for count in (self.learning.mistakes, fewest))
        return Ratio.between(
            self.runs[name].cost + made, self.optimum.lower + least, self.optimum.upper + least
        )

    def to_json(self) -> dict[str, Any]:
        policies = {name: run.to_json() | self.ratio(name).to_json() for name, run in self.runs.items()}
        document = {"optimum": self.optimum.to_json(), "policies": policies, "skipped": self.skipped}
        if self.learning is None:
            return document
        for name, entry in policies.items():
            total = self.total_ratio(name)
            assert total is not None
            entry["mistakes"] = self.learning.mistakes
            entry |= {f"total_{key}": value for key, value in total.to_json().items()}
        return document | {"mistakes": self.learning.mistakes, "optimal_mistakes": self.optimal_mistakes}

    def to_frame(self) -> "pd.DataFrame":
        """One row a policy."""
        import pandas as pd

        return pd.DataFrame([self._row(name) for name in self.runs])

    def slot_frame(self) -> "pd.DataFrame":
        """One row a policy and slot: the terms of the cost, and the placement."""
        import pandas as pd

        frames = {name: run.to_frame() for name, run in self.runs.items()}
        return pd.concat(frames, names=["policy"]).reset_index(level="policy").reset_index(drop=True)

    def save(self, folder: str | Path) -> None:
        """Write report.html with its files, policies.csv, slots.csv, bounds.csv and run.png."""
        from ..report import write_report
        from ..report.of_run import run_report

        folder = Path(folder)
        save_csv(self.to_frame(), folder / "policies.csv")
        save_csv(self.slot_frame(), folder / "slots.csv")
        save_csv(self.optimum.to_frame(), folder / "bounds.csv")
        save_figure(run_figure(self), folder / "run.png")
        write_report(run_report(self), folder)

    def __repr__(self) -> str:
        lines = [
            f"{name}{run.caveat}: cost {run.cost:.7g}, {self.ratio(name)!r}"
            for name, run in self.runs.items()
        ]
        return "\n".join([repr(self.optimum), *lines])

    def _row(self, name: str) -> dict[str, Any]:
        run, placement, total = self.runs[name], self.ratio(name), self.total_ratio(name)
        row = {"policy": name, "online": run.online, "cost": run.cost, **run.bill.by_component}
        row |= {"lower": self.optimum.lower, "upper": self.optimum.upper}
        row |= {"ratio_low": placement.low, "ratio_high": placement.high}
        row |= dict(zip(("difference_low", "difference_high"), placement.difference, strict=True))
        if self.learning is not None and total is not None:
            row |= {
                "mistakes": self.learning.mistakes,
                "total_ratio_low": total.low,
                "total_ratio_high": total.high,
            }
        return row | {"seconds": run.seconds}


def run(
    instance: Instance | None = None,
    policies: Any = None,
    *,
    stream: Stream | None = None,
    time_limit: float | None = None,
    work_limit: float | None = None,
    gap: float = OPTIMAL_GAP,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    stage: Callable[[str], AbstractContextManager] = nullcontext,
    solving: Callable[[], AbstractContextManager[Callable[[Progress], None] | None]] = nullcontext,
) -> Ranking:
    """Simulate policies, bound the optimum, and rank them. Without an instance: a synthetic city and stream.

    `policies` is one policy, a list, or a dict from names to policies. Each of `settings` goes to every
    policy that takes it, and to the learner. The solver gets 10 s unless it has a time or work limit.
    `stage(name)` is entered around each policy, and `solving()` around the solver, to which it may
    yield an `on_progress`.
    """
    if instance is None:
        instance, stream = example(seed, stream)
    if time_limit is None and work_limit is None:
        time_limit = TIME_LIMIT
    check_limits(time_limit or 0, gap, threads=1)
    check_number("the work limit", work_limit or 0)
    chosen = _by_name(DEFAULT_POLICIES if policies is None else policies)
    chosen, for_learner = _share_out(settings or {}, chosen, stream is not None)

    learning = None
    if stream is not None:
        stream.check_matches(instance)
        with stage(f"Learning from {stream.n_samples:,} samples"):
            learning = learn(stream, **for_learner)

    with stage("Loading the kernels (the first run compiles them, which takes about 20 s)"):
        warm_up(chosen.values())

    runs, skipped = [], {}
    for name, policy in chosen.items():
        try:
            with stage(f"Running {name}"):
                runs.append(replace(simulate(instance, policy, seed=seed), name=name))
        except NoFixedPlacementError as error:
            if len(chosen) == 1:
                raise
            skipped[name] = str(error)
    runs.sort(key=lambda run: run.cost)

    with solving() as on_progress:
        optimum = solve(
            instance, time_limit=time_limit, work_limit=work_limit, gap=gap, on_progress=on_progress
        )
    if runs and runs[0].cost < optimum.upper:  # the solver was stopped early
        optimum = replace(
            optimum, lower=min(optimum.lower, runs[0].cost), upper=runs[0].cost, schedule=runs[0].schedule
        )
    return Ranking(instance, optimum, {run.name: run for run in runs}, learning, skipped)


def example(seed: int = 0, stream: Stream | None = None) -> tuple[Instance, Stream]:
    """The synthetic city, with its synthetic stream or sized to fit the given one."""
    if stream is None:
        city = generate("city", seed)
        return city, stream_for(city, seed)
    sizes = {"setting": stream.setting, "classifiers": stream.n_offline, "samples": stream.n_samples}
    return generate("city", seed, **sizes), stream


def warm_up(policies: Iterable[Any]) -> None:
    """Compile what the solver and `policies` need, so that no time limit or timing pays for it."""
    tiny = generate("tiny")
    solve(tiny, work_limit=1).uninterrupted()
    if "forecast" in map(label, policies):
        simulate(tiny, "forecast")


def _by_name(policies: Any) -> dict[str, Any]:
    if isinstance(policies, Mapping):
        named = {str(name): policy for name, policy in policies.items()}
    else:
        named = {}
        for policy in (
            policies if isinstance(policies, Iterable) and not isinstance(policies, str) else [policies]
        ):
            name, count = label(policy), 1
            while name in named and not isinstance(policy, str):  # two objects of one class
                count += 1
                name = f"{label(policy)} ({count})"
            named[name] = policy
    if not named:
        raise InputError("there is no policy to run")
    return named


def _share_out(
    settings: Mapping[str, Any], policies: dict[str, Any], learns: bool
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The policies with their settings, and the learner's. A bad name or value is refused at once."""
    parameters = {name: POLICIES.accepted(policy, settings) for name, policy in policies.items()}
    for_learner = LEARNERS.accepted("paper", settings) if learns else {}
    if learns and "ties" in settings:
        for_learner["ties"] = settings["ties"]
    for name in sorted(set(settings).difference(for_learner, *parameters.values())):
        takers = ", ".join([*policies, "the learner"] if learns else policies)
        raise InputError(f"the setting {name!r} would change nothing: it is no free parameter of {takers}")
    configured = {name: Configured(policy, parameters[name]) for name, policy in policies.items()}
    for policy in configured.values():
        POLICIES.build(policy)
    return configured, for_learner
