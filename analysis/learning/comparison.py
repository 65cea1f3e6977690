"""Learners side by side: mistake rates over orders of one stream, and over shares of the features."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ...instances.arrays import Floats, Ints
from ...instances.errors import InputError, check_number, known
from ...instances.streams.stream import Stream
from ...instances.votes import TIES
from ...online.learning.learn import LEARNERS, build_learner, learn
from ...online.plugins import label
from ..intervals import Estimate, mean_interval

if TYPE_CHECKING:
    import pandas as pd

CURVE_POINTS = 100
MAX_ORDERS = 10_000
_USUAL_LEARNERS = {
    "homogeneous": ("stacked", "paper", "pa", "homotl-1", "homotl-2", "homotl-fixed", "omtl-mc"),
    "heterogeneous": ("stacked", "paper", "pa", "hetotl", "ohkt"),
}


@dataclass(frozen=True, eq=False, repr=False)
class LearnerComparison:
    description: str
    ties: str
    reserved: int  # the first samples of each order, which OHKT takes unlabelled and nobody is scored on
    reconstructions: tuple[str, ...]  # the learners whose rules are our reading of an abstract
    checkpoints: Ints  # numbers of scored samples; the last is all of them
    mistakes: Mapping[str, Ints]  # for each learner, orders x checkpoints: the mistakes so far
    seconds: Mapping[str, Floats]  # for each learner and order

    @property
    def n_orders(self) -> int:
        return len(next(iter(self.seconds.values())))

    def rate(self, learner: str, checkpoint: int = -1) -> Estimate:
        """The share of mistakes so far, by default at the end, with its 95% interval over the orders."""
        mean, low, high = mean_interval(self.mistakes[learner][:, checkpoint] / self.checkpoints[checkpoint])
        return Estimate(mean, *np.clip([low, high], 0, 1).tolist())

    def curve(self, learner: str) -> Floats:
        """Checkpoints x 3: `rate` at each."""
        return np.array([self.rate(learner, checkpoint) for checkpoint in range(len(self.checkpoints))])

    def to_json(self) -> dict[str, Any]:
        learners = {
            name: {
                "mistake_rate": self.rate(name).mean,
                "interval": self.rate(name)[1:],
                "mistakes": mistakes[:, -1].tolist(),
                "curve": self.curve(name)[:, 0].tolist(),
                "reconstruction": name in self.reconstructions,
                "seconds": float(np.median(self.seconds[name])),
            }
            for name, mistakes in self.mistakes.items()
        }
        facts = {"stream": self.description, "ties": self.ties, "orders": self.n_orders}
        sizes = {"samples": int(self.checkpoints[-1]), "reserved": self.reserved}
        return facts | sizes | {"checkpoints": self.checkpoints.tolist(), "learners": learners}

    def to_frame(self, curves: bool = False) -> "pd.DataFrame":
        """A row for each learner or, with `curves`, for each learner and checkpoint."""
        import pandas as pd

        points = range(len(self.checkpoints)) if curves else [-1]
        rows = [(name, self.checkpoints[at], *self.rate(name, at)) for name in self.mistakes for at in points]
        return pd.DataFrame(rows, columns=["learner", "samples", "mistake_rate", "low", "high"])

    def __repr__(self) -> str:
        rates = ", ".join(f"{name} {self.rate(name).mean:.2%}" for name in self.mistakes)
        return f"mistakes over {self.n_orders} orders: {rates}"


@dataclass(frozen=True, eq=False, repr=False)
class ShareStudy:
    comparisons: Mapping[float, LearnerComparison]  # by the share of features that an offline classifier sees

    def to_json(self) -> list[dict[str, Any]]:
        return [{"share": share} | comparison.to_json() for share, comparison in self.comparisons.items()]

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        frames = {share: comparison.to_frame() for share, comparison in self.comparisons.items()}
        return pd.concat(frames, names=["share"]).reset_index("share").reset_index(drop=True)

    def __repr__(self) -> str:
        return "\n".join(f"share {share:g}, {comparison}" for share, comparison in self.comparisons.items())


def compare_learners(
    stream: Stream,
    learners: Sequence[Any] | None = None,
    orders: int = 10,
    *,
    shuffle: bool = True,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    on_progress: Callable[[str], None] = lambda _: None,
) -> LearnerComparison:
    """Score every learner on the same samples in the same seeded orders.

    Without `shuffle` there is one order, the stream's own. Each of the `settings` goes to the learners that
    take it, and `ties` to all.
    """
    check_number("orders", orders, 1, MAX_ORDERS, whole=True)
    check_number("seed", seed, whole=True)
    shared = dict(settings or {})
    ties = known(shared.pop("ties", "strict"), TIES, "rule for ties")
    entries = _entries(learners or _usual_learners(stream), shared)
    built = {name: build_learner(choice, **own) for name, (choice, own) in entries.items()}
    own_reserves = {name: learner.reserved(stream) for name, learner in built.items()}
    reserved = max(own_reserves.values())
    scored = stream.n_samples - reserved
    if not scored:
        raise InputError("the stream has no samples to score")

    checkpoints = np.unique(np.ceil(np.arange(1, CURVE_POINTS + 1) * scored / CURVE_POINTS).astype(np.int64))
    mistakes: dict[str, list] = {name: [] for name in entries}
    seconds: dict[str, list] = {name: [] for name in entries}
    n_orders = orders if shuffle else 1
    for order in range(n_orders):
        order_seed = seed * MAX_ORDERS + order
        whole = stream.shuffled(order_seed) if shuffle else stream
        rest = whole.take(slice(reserved, None)) if reserved else whole
        for name, (choice, own) in entries.items():
            on_progress(f"order {order + 1} of {n_orders}, {name}")
            run = learn(
                whole if own_reserves[name] else rest,
                choice,
                ties=ties,
                seed=order_seed,
                keep_votes=False,
                **own,
            )
            mistakes[name].append(np.searchsorted(np.flatnonzero(run.wrong[-scored:]), checkpoints))
            seconds[name].append(run.seconds)
    return LearnerComparison(
        description=f"{stream.origin}; {stream!r}" if stream.origin else repr(stream),
        ties=ties,
        reserved=reserved,
        reconstructions=tuple(name for name, learner in built.items() if learner.is_reconstruction),
        checkpoints=checkpoints,
        mistakes={name: np.array(rows) for name, rows in mistakes.items()},
        seconds={name: np.array(rows) for name, rows in seconds.items()},
    )


def vary_share(stream_at: Callable[[float], Stream], shares: Sequence[float], **options: Any) -> ShareStudy:
    """`compare_learners`, with its `options`, on the stream that `stream_at` makes for each share."""
    if not shares:
        raise InputError("give at least one share")
    for share in shares:
        check_number("share", share, 0, 1)
    return ShareStudy({share: compare_learners(stream_at(share), **options) for share in sorted(set(shares))})


def _usual_learners(stream: Stream) -> Sequence[str]:
    return _USUAL_LEARNERS[stream.setting] if stream.n_offline else ("stacked", "pa")


def _entries(learners: Sequence[Any], settings: dict[str, Any]) -> dict[str, tuple[Any, dict[str, Any]]]:
    """Each learner by name, with the settings that it takes."""
    entries = {}
    for choice in learners:
        if label(choice) in entries and not isinstance(choice, str):
            raise InputError(f"two learners are called {label(choice)!r}; give each a `name` of its own")
        entries[label(choice)] = (choice, LEARNERS.accepted(choice, settings))
    for name in settings:
        if not any(name in own for _, own in entries.values()):
            raise InputError(f"none of the learners {', '.join(entries)} takes the setting {name!r}")
    return entries
