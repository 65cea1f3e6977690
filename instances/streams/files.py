"""Stream files, format 1. docs/learning.md is the specification."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from ..arrays import checked_array
from ..errors import InputError, blaming, check_number
from ..storage import check_format, read_fields, write_fields
from .stream import MAX_STREAM_ENTRIES, Stream

FORMAT = 1
_SPARSE_FIELDS = ("feature_values", "feature_columns", "row_starts", "n_features")


def load_stream(path: str | Path) -> Stream:
    """Read a stream from a .json or .npz file."""
    stored = read_fields(path)
    with blaming(path):
        is_sparse = "feature_values" in stored
        required = ("format", *(_SPARSE_FIELDS if is_sparse else ["features"]), "labels", "offline_scores")
        missing = [name for name in required if stored.get(name) is None]
        if missing:
            raise InputError(f"not a stream: it lacks {', '.join(missing)}")
        check_format(stored["format"], FORMAT)
        features = _sparse_features(stored) if is_sparse else stored["features"]
        origin = None if stored.get("origin") is None else str(stored["origin"])
        return Stream(features, stored["labels"], stored["offline_scores"], stored.get("views"), origin)


def save_stream(stream: Stream, path: str | Path) -> None:
    """Write a stream to a .json or .npz file, atomically."""
    if not stream.n_samples:
        raise InputError(f"{path}: the stream has no samples to save")
    features: Any = stream.features
    fields = {"format": FORMAT, "labels": stream.labels, "offline_scores": stream.offline_scores}
    if sparse.issparse(features):
        parts = (features.data, features.indices, features.indptr, stream.n_features)
        fields |= dict(zip(_SPARSE_FIELDS, parts, strict=True))
    else:
        fields["features"] = features
    optional = {"views": stream.views, "origin": stream.origin}
    write_fields(path, fields | {name: value for name, value in optional.items() if value is not None})


def _sparse_features(stored: dict[str, Any]) -> sparse.csr_array:
    check_number("n_features", stored["n_features"], 1, MAX_STREAM_ENTRIES, whole=True)
    values = checked_array("feature_values", stored["feature_values"], signed=True)
    columns, starts = (checked_array(name, stored[name], whole=True) for name in _SPARSE_FIELDS[1:3])
    if starts.ndim != 1 or starts[-1:].tolist() != [values.size] or (np.diff(starts) < 0).any():
        raise InputError("row_starts must rise from 0 to the number of feature_values")
    try:
        return sparse.csr_array((values, columns, starts), shape=(starts.size - 1, stored["n_features"]))
    except ValueError as error:
        raise InputError(f"feature_values, feature_columns and row_starts do not agree: {error}") from None
