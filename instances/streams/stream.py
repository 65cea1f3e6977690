"""A validated stream of labelled samples, with what the offline classifiers make of each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from ..arrays import LARGEST_NUMBER, Bools, Floats, checked_array, describe_shape, refuse_where
from ..errors import InputError, blaming, check_number
from ..instance import Instance
from ..votes import Signs

Features: TypeAlias = Floats | sparse.csr_array

MAX_STREAM_ENTRIES = 200_000_000  # in any one dense array; the paper's largest has 1.2 million


@dataclass(frozen=True, eq=False, repr=False)
class Stream:
    """n samples in order of arrival, d features and K offline classifiers. See docs/learning.md."""

    features: Features  # n x d
    labels: Signs  # n; given as any two values, of which the later in sorted order becomes +1
    offline_scores: Floats  # n x K; a positive score votes for +1
    views: Bools | None = None  # K x d, heterogeneous only: the features that each offline classifier sees
    origin: str | None = None

    def __post_init__(self) -> None:
        store = partial(object.__setattr__, self)
        store("features", checked_features(self.features))
        store("labels", signed_labels(self.labels))
        store("offline_scores", checked_array("offline_scores", self.offline_scores, signed=True))
        if self.offline_scores.ndim != 2 or len(self.offline_scores) != self.n_samples:
            self._refuse_shape("offline_scores", f"{self.n_samples} samples x offline classifiers")
        if self.labels.shape != (self.n_samples,):
            self._refuse_shape("labels", f"{self.n_samples}, one for each row of features")
        check_stream_size(self.n_features, self.n_offline, "features x offline classifiers")
        if self.views is not None:
            store("views", _checked_views(self.views))
            if self.views.shape != (self.n_offline, self.n_features) or not self.n_offline:
                self._refuse_shape("views", f"{self.n_offline} classifiers x {self.n_features} features")

    @classmethod
    def from_classifiers(
        cls,
        features: Any,
        labels: ArrayLike,
        classifiers: Sequence[Any] = (),
        views: ArrayLike | None = None,
        origin: str | None = None,
    ) -> Self:
        """A stream whose offline classifiers are fitted scikit-learn classifiers, of any kind.

        With `views`, classifier k is given only the columns that row k marks.
        """
        checked = checked_features(features)
        stream = cls(
            checked, np.asarray(labels), np.zeros((checked.shape[0], len(classifiers))), origin=origin
        )
        if views is not None:
            stream = replace(stream, views=np.asarray(views))
        is_frame = hasattr(features, "loc")  # a pipeline may pick its columns by name
        scores = np.empty_like(stream.offline_scores)
        for k, classifier in enumerate(classifiers):
            seen: Any = features if is_frame else checked
            if stream.views is not None:
                seen = (seen.loc if is_frame else seen)[:, stream.views[k]]
            with blaming(f"offline classifier {k}"):
                scores[:, k] = _scores_of(classifier, seen, np.unique(labels))
        return replace(stream, offline_scores=scores)

    @property
    def setting(self) -> str:
        return "homogeneous" if self.views is None else "heterogeneous"

    @property
    def n_samples(self) -> int:
        return self.features.shape[0]

    @property
    def n_features(self) -> int:
        return self.features.shape[1]

    @property
    def n_offline(self) -> int:
        """The paper's K."""
        return self.offline_scores.shape[1]

    def take(self, rows: slice | NDArray) -> Self:
        """The stream of these samples, in this order."""
        return replace(
            self,
            features=self.features[rows],
            labels=self.labels[rows],
            offline_scores=self.offline_scores[rows],
        )

    def shuffled(self, seed: int = 0) -> Self:
        check_number("seed", seed, whole=True)
        return self.take(np.random.default_rng(seed).permutation(self.n_samples))

    def check_matches(self, instance: Instance) -> None:
        """Refuse an instance that does not place this stream's classifiers and receive all of its samples."""
        pairs = {
            "setting": (self.setting, instance.setting),
            "number of offline classifiers": (self.n_offline, instance.n_offline),
            "number of samples (the sum of the arrivals)": (self.n_samples, instance.n_samples),
        }
        faults = [
            f"the {name} is {theirs} in the instance but {ours} in the stream"
            for name, (ours, theirs) in pairs.items()
            if ours != theirs
        ]
        if faults:
            raise InputError(f"the stream does not fit the instance: {'; '.join(faults)}")

    def __repr__(self) -> str:
        return (
            f"{self.setting} stream: {self.n_samples:,} samples, {self.n_features:,} features, "
            f"{self.n_offline} offline classifiers"
        )

    def _refuse_shape(self, name: str, expected: str) -> None:
        raise InputError(f"{name} is {describe_shape(getattr(self, name).shape)}, but must be {expected}")


def check_stream_size(rows: int, columns: int, meaning: str) -> None:
    """Refuse sizes past the limit, before anything of that size is built."""
    if max(rows, 1) * max(columns, 1) > MAX_STREAM_ENTRIES:
        raise InputError(f"{meaning} is {rows:,} x {columns:,}, but may be at most {MAX_STREAM_ENTRIES:,}")


def checked_features(features: Any) -> Features:
    """A read-only copy, as an array or, if `features` is sparse, as compressed rows."""
    checked = features if sparse.issparse(features) else checked_array("features", features, signed=True)
    if checked.ndim != 2 or not checked.shape[1]:
        raise InputError(f"features is {describe_shape(checked.shape)}, but must be samples x features")
    if not sparse.issparse(checked):
        return checked
    rows = sparse.csr_array(checked, dtype=np.float64, copy=True)
    try:
        rows.check_format()  # compiled learners trust the indices
    except ValueError as error:
        raise InputError(f"features is not a valid sparse matrix: {error}") from None
    rows.sum_duplicates()
    if max(rows.nnz, *rows.shape) < 2**31:  # scikit-learn's SVMs take no wider indices
        rows.indices, rows.indptr = rows.indices.astype(np.int32), rows.indptr.astype(np.int32)
    for entry in np.flatnonzero(~(np.abs(rows.data) <= LARGEST_NUMBER)):
        row = np.searchsorted(rows.indptr, entry, side="right") - 1
        raise InputError(
            f"features[{row}][{rows.indices[entry]}] is {rows.data[entry]:g}, "
            f"but must be a finite number, at most {LARGEST_NUMBER:g} in size"
        )
    rows.data.flags.writeable = False
    return rows


def signed_labels(labels: ArrayLike) -> Signs:
    """-1 and +1 for two values. As in scikit-learn, the later in sorted order is +1."""
    try:
        given = np.asarray(labels)
        values = sorted(set(np.unique(given).tolist()))
    except (TypeError, ValueError):
        raise InputError("labels must be one list of numbers or of words, with none missing") from None
    if any(value is None or value != value for value in values):
        raise InputError("labels has a missing value")
    usual = set(values) <= {0, 1} or set(values) <= {-1, 1}
    if not usual and len(values) != 2:
        shown = ", ".join(repr(value)[:30] for value in values[:5])
        raise InputError(f"labels must be 0/1, -1/+1 or two words, but has {len(values):,} values: {shown}")
    signed = np.where(given == (1 if usual else values[1]), np.int8(1), np.int8(-1))
    signed.flags.writeable = False
    return signed


def _checked_views(views: ArrayLike) -> Bools:
    marks = checked_array("views", views)
    refuse_where((marks != 0) & (marks != 1), "views", marks, "true or false")
    seen = marks.astype(bool)
    seen.flags.writeable = False
    return seen


def _scores_of(classifier: Any, features: Any, label_values: NDArray) -> Floats:
    """Scores that are positive for the later of the classifier's two classes."""
    classes = np.asarray(getattr(classifier, "classes_", ()))
    if classes.shape != (2,):
        raise InputError("it must be a classifier that is already fitted, to two classes")
    ours, theirs = set(label_values.tolist()), set(classes.tolist())
    # Beside the same two classes: 0/1 for -1/+1, and a short stream that shows only one of those.
    if ours != theirs and not (theirs in ({0, 1}, {-1, 1}) and ours <= {-1, 0, 1} and ours != {-1, 0}):
        raise InputError(f"its classes are {classes.tolist()}, but the labels are {label_values.tolist()}")
    try:
        if hasattr(classifier, "decision_function"):
            return classifier.decision_function(features)
        if hasattr(classifier, "predict_proba"):
            return 2 * classifier.predict_proba(features)[:, 1] - 1
        return np.where(classifier.predict(features) == classes[1], 1.0, -1.0)
    except (TypeError, ValueError) as error:
        raise InputError(f"it cannot score these features: {error}") from None
