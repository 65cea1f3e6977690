"""What one learner did on one stream."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ...instances.arrays import Bools
from ...instances.votes import Signs, Votes, is_wrong

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Learning:
    learner: str
    predictions: Signs  # -1, +1, or 0 for a tie
    labels: Signs
    ties: str
    votes: Votes | None  # of the classifiers in the weighted majority, for `paper` and `stacked`
    seconds: float

    @property
    def wrong(self) -> Bools:
        """For each sample, whether it was a mistake."""
        return is_wrong(self.predictions, self.labels, self.ties)

    @property
    def n_samples(self) -> int:
        return len(self.labels)

    @property
    def mistakes(self) -> int:
        return int(self.wrong.sum())

    @property
    def mistake_rate(self) -> float:
        return self.mistakes / max(self.n_samples, 1)

    def to_json(self) -> dict[str, Any]:
        names = ("mistakes", "mistake_rate", "ties", "seconds")
        return {"samples": self.n_samples} | {name: getattr(self, name) for name in names}

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        columns = {"label": self.labels, "prediction": self.predictions, "mistake": self.wrong}
        return pd.DataFrame(columns).rename_axis("sample").reset_index()

    def __repr__(self) -> str:
        return f"{self.learner}: {self.mistakes:,} mistakes in {self.n_samples:,} ({self.mistake_rate:.2%})"
