"""A user's own labelled samples, in tables or svmlight files. docs/learning.md describes both."""

import io
import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..errors import InputError, blaming
from ..names import LABEL_HEADERS, folded
from ..streams.domains import Domain, Domains
from ..streams.stream import Features, checked_features, signed_labels
from .archives import read_unpacked
from .tables import Table, TableSource, listed, read_table

_ROW_NUMBER_HEADERS = ("unnamed 1", "id")
_SVMLIGHT_SAMPLE = re.compile(rb"^[ \t]*[-+]?[\d.]+[ \t]+(qid|\d+):", re.MULTILINE)


class _Samples(NamedTuple):
    """What one file holds."""

    features: Features
    labels: NDArray
    domains: NDArray | None  # each sample's, if the file says


def read_domains(
    data: TableSource,
    sources: Sequence[TableSource] = (),
    *,
    label: str | None = None,
    domain: str | None = None,
    target: str | None = None,
    ignore: Sequence[str] = (),
    decimal: str | None = None,
) -> Domains:
    """The samples in `data`, in their order, with one source domain for each file in `sources`.

    If `data` has a `domain` column (in svmlight, qids), then `target` is the domain to stream, and every
    other one is a source. A table's features are all of its other columns, except those in `ignore`.
    """
    files = [data, *sources]
    names = [str(file) if isinstance(file, str | Path) else f"table {at}" for at, file in enumerate(files)]
    if len(set(names)) < len(names):
        raise InputError(f"{Counter(names).most_common(1)[0][0]}: it is given twice")
    if not _is_svmlight(data):
        samples = _read_tables(files, label, domain, ignore, decimal)
    elif label or domain or ignore or decimal:
        raise InputError(f"{data}: an svmlight file has no named columns, so options for tables do not apply")
    else:
        samples = _read_svmlight([Path(name) for name in names])

    with blaming(", ".join(names)):
        signed = signed_labels(np.concatenate([file.labels for file in samples]))
    ends = np.cumsum([len(file.labels) for file in samples])
    own, *others = map(Domain, (file.features for file in samples), np.split(signed, ends))
    with blaming(names[0]):
        streamed, inside = _split(own, samples[0].domains, target)
        return Domains(streamed, inside | dict(zip(names[1:], others, strict=True)), Path(names[0]).name)


def _split(samples: Domain, domains: NDArray | None, target: str | None) -> tuple[Domain, dict[str, Domain]]:
    """The target domain, and the others by name."""
    if domains is None:
        if target is not None:
            raise InputError(f"the target is {target!r}, but the file has no domain column or qids")
        return samples, {}
    names, codes, sizes = np.unique(domains, return_inverse=True, return_counts=True)
    members = np.split(np.argsort(codes, kind="stable"), np.cumsum(sizes))
    parts = {
        str(name): Domain(samples.features[rows], samples.labels[rows])
        for name, rows in zip(names, members, strict=False)
    }
    wanted = "target" if target is None else folded(target)
    if wanted not in parts:
        raise InputError(f"name the target, the domain to stream, among {listed(parts)}")
    return parts.pop(wanted), parts


def _read_tables(
    files: list[TableSource],
    label: str | None,
    domain: str | None,
    ignore: Sequence[str],
    decimal: str | None,
) -> list[_Samples]:
    """The first table says which columns are features, and the others must have those."""
    label_headers = (label,) if label else LABEL_HEADERS
    tables = [read_table(file, (*label_headers, domain or "domain"), decimal=decimal) for file in files]
    first = tables[0]
    candidates = {first.find(header) for header in label_headers} - {None}
    if len(candidates) > 1:
        raise first.error(f"name the label column: it could be {listed(sorted(map(str, candidates)))}")
    label = first.column(*label_headers)
    domain = first.column(domain) if domain else first.find("domain")
    skipped = {label, domain, *map(first.column, ignore), *map(first.find, _ROW_NUMBER_HEADERS)}
    columns = [column for column in first.columns if column not in skipped]
    if not columns:
        raise first.error("it has no column left for features")
    domains = _words(first, domain) if domain and domain not in map(first.column, ignore) else None
    return [_Samples(_features(table, columns), _labels(table, label), domains) for table in tables]


def _features(table: Table, columns: list[str]) -> Features:
    values = []
    for column in columns:
        try:
            values.append(table.numbers(column))
        except InputError as error:
            hint = "" if table.is_numeric(column) else ", or ignore the column if it is no feature"
            raise InputError(f"{error}{hint}") from None
    return np.column_stack(values)


def _labels(table: Table, column: str) -> NDArray:
    labels = table.numbers(column) if table.is_numeric(column) else _words(table, column)
    usual = [value for value, _ in Counter(labels.tolist()).most_common(2)]
    table.refuse(~np.isin(labels, usual), column, f"is a third label, beside {listed(map(str, usual))}")
    return labels.astype(object)


def _words(table: Table, column: str) -> NDArray:
    words = np.array([folded(word) for word in table.text(column)], dtype=object)
    table.refuse(words == "", column, "is empty; fill it in or remove the row")
    return words


def _is_svmlight(file: TableSource) -> bool:
    if not isinstance(file, str | Path) or Path(file).suffix.lower() in (".csv", ".tsv", ".xlsx", ".xlsm"):
        return False
    with blaming(file):
        return bool(_SVMLIGHT_SAMPLE.search(_svmlight_lines(Path(file), 2**16)))


def _svmlight_lines(path: Path, first: int | None = None) -> bytes:
    return read_unpacked(path, first).removeprefix(BOM_UTF8).replace(b"\r", b"\n")


def _read_svmlight(paths: list[Path]) -> list[_Samples]:
    """Only the feature numbers in use become columns, so that hashed features take no room."""
    files = [_read_one_svmlight(path) for path in paths]
    matrices = [sparse.csr_array(file.features) for file in files]
    used = np.unique(np.concatenate([matrix.indices for matrix in matrices]))
    compact = []
    for file, matrix in zip(files, matrices, strict=True):
        parts = (matrix.data, np.searchsorted(used, matrix.indices), matrix.indptr)
        compact.append(
            file._replace(features=checked_features(sparse.csr_array(parts, (len(file.labels), len(used)))))
        )
    return compact


def _read_one_svmlight(path: Path) -> _Samples:
    from sklearn.datasets import load_svmlight_file

    with blaming(path):
        text = io.BytesIO(_svmlight_lines(path))
        try:
            features, labels, qids = load_svmlight_file(text, zero_based=True, query_id=True)
        except (ValueError, OverflowError) as error:
            raise InputError(f"not an svmlight file, with lines like `1 3:0.5 7:2`: {error!s:.100}") from None
        if len(qids) not in (0, len(labels)):
            raise InputError(f"only {len(qids):,} of its {len(labels):,} samples have a qid")
        return _Samples(checked_features(features), labels, qids.astype(str) if len(qids) else None)
