"""A user's edges: their names, capacities, and the delays between them."""

from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
import pandas as pd

from ...arrays import Floats, Ints
from ...instance import MAX_EDGES, MAX_LABEL
from ...names import folded, simplified
from ..imported import Account
from ..tables import Table, TableSource, listed, read_table
from ..tables.places import LATITUDE, LONGITUDE, distances_km, has_coordinates, read_coordinates

_KINDS = ("edge", "site", "station", "node", "server")
EDGE = tuple(kind + ending for kind in _KINDS for ending in ("", " name", " id"))
_NAME = ("name", *EDGE, "id")
ROW_NUMBERS = ("unnamed0", "unnamed1", "index")
_CAPACITY = ("capacity", "cap", "max capacity", "vms")
_FROM, _TO = ("from", "source", "src", "origin"), ("to", "target", "dst", "destination")
_DELAY = ("delay", "latency", "distance", "rtt", "delay ms", "latency ms")


@dataclass(frozen=True, eq=False)
class Edges:
    table: Table
    names: list[str]
    keys: list[pd.Index]  # each column that tells the edges apart; other tables may use any one of them
    coordinates: Floats | None
    capacity: Ints | None

    def __len__(self) -> int:
        return len(self.names)

    def find(self, labels: list[str]) -> Ints:
        """The edge of each label, or -1."""
        wanted = [folded(label) for label in labels]
        return max((key.get_indexer(wanted) for key in self.keys), key=lambda found: (found >= 0).sum())

    def label_column(self, table: Table, *names: str) -> str | None:
        """The column that names each row's edge. The figures of an edge called Station are not it."""
        for header in filter(None, map(table.find, names)):
            if self.find([header])[0] < 0 or not table.is_numeric(header):
                return header
        return None

    def among(self, table: Table) -> list[str]:
        """The headers that name an edge."""
        return [table.columns[at] for at in np.flatnonzero(self.find(table.columns) >= 0)]

    def in_column(self, table: Table, header: str) -> Ints:
        """The edge that each row names."""
        codes, labels = pd.factorize(table.strings(header))
        found = self.find(list(labels[: 100 * MAX_EDGES]))  # more labels than that cannot all be edges
        for at in np.flatnonzero(found < 0)[:1]:
            table.refuse(codes == at, header, self._unknown(labels[at]))
        return found[codes]

    def in_headers(self, table: Table, skip: list[str]) -> dict[str, int]:
        """The edge that each column names, besides `skip`, text, totals and row numbers."""
        headers = [header for header in table.columns if header not in skip]
        columns: dict[str, int] = {}
        for header, edge in zip(headers, self.find(headers).tolist(), strict=True):
            if edge >= 0 and edge in columns.values():
                raise table.error(f"it has two columns for the edge {self.names[edge]!r}; keep one")
            if edge >= 0:
                columns[header] = edge
            elif simplified(header) not in ("total", *ROW_NUMBERS) and table.is_numeric(header):
                raise table.error(f"the column {header!r} {self._unknown(header)}")
        if not columns:
            raise table.error(f"it has no column for any of the edges {listed(self.names)}")
        return columns

    def _unknown(self, label: str) -> str:
        close = get_close_matches(label[:MAX_LABEL], self.names, n=1)
        hint = f"did you mean {close[0]!r}?" if close else f"the edges are {listed(self.names)}"
        return f"is not an edge of {self.table.source}; {hint}"


def read_edges(source: TableSource, decimal: str | None = None) -> Edges:
    table = read_table(source, [*_NAME, *LATITUDE, *LONGITUDE, *_CAPACITY], name="edges", decimal=decimal)
    table = table.without_total()
    if len(table) > MAX_EDGES:
        raise table.error(f"it has {len(table):,} edges, past the limit of {MAX_EDGES:,}")
    headers = [header for name in _NAME if (header := table.find(name))] or [
        table.column("name", "unnamed 1")
    ]
    keys = {header: pd.Index([folded(name) for name in table.text(header)]) for header in headers}
    usable = [header for header, key in keys.items() if key.is_unique and "" not in key]
    if not usable:
        table.refuse(keys[headers[0]] == "", headers[0], "is empty; every edge needs a name")
        table.refuse(keys[headers[0]].duplicated(), headers[0], "is given twice; names must differ")
    table.refuse(table.strings(usable[0]).str.len() > MAX_LABEL, usable[0], "is too long for a name")
    return Edges(
        table,
        list(table.text(usable[0])),
        [keys[header] for header in usable],
        read_coordinates(table) if has_coordinates(table) else None,
        _read_capacity(table),
    )


def read_delays(
    edges: Edges, source: TableSource | None, account: Account, decimal: str | None = None
) -> tuple[Floats, bool]:
    """Edges x edges, and whether it is in kilometres. Given delays come before coordinates."""
    if source is not None:
        table = read_table(source, [*_NAME, *_FROM, *_TO, *_DELAY], name="delays", decimal=decimal)
        delay = (
            _from_pairs(edges, table)
            if edges.label_column(table, *_FROM) and edges.label_column(table, *_TO)
            else _from_matrix(edges, table)
        )
    else:
        table = edges.table
        if len(named := edges.among(table)) >= len(edges):
            others = list(set(table.columns) - set(named))
            delay = _matrix(edges, table, np.arange(len(edges)), others)
        elif edges.coordinates is not None:
            return distances_km(edges.coordinates), True
        else:
            raise table.error(
                "it needs latitude and longitude, a column of delays for each edge, or a table of delays "
                f"beside it, but has {listed(table.columns)}"
            )
    np.fill_diagonal(delay, np.nan_to_num(delay.diagonal()))
    one_way = np.isnan(delay)
    delay = np.where(one_way, delay.T, delay)
    for start, end in np.argwhere(np.isnan(delay))[:1]:
        raise table.error(f"it has no delay between {edges.names[start]!r} and {edges.names[end]!r}")
    for edge in np.flatnonzero(delay.diagonal())[:1]:
        raise table.error(f"the delay from {edges.names[edge]!r} to itself must be 0")
    account.count("delays_mirrored", one_way.sum(), "delays taken from the opposite direction")
    return delay, False


def _read_capacity(table: Table) -> Ints | None:
    if header := table.find(*_CAPACITY):
        return table.whole_numbers(header).astype(np.int64)
    for header in table.columns:
        if "capac" in simplified(header) or get_close_matches(simplified(header), ["capacity"], cutoff=0.75):
            raise table.error(
                f"call the column {header!r} 'capacity' if it holds the capacities, or remove it"
            )
    return None


def _delays(table: Table, header: str) -> Floats:
    values = table.numbers(header, empty=np.nan)
    table.refuse(values < 0, header, "must be at least 0")
    return values


def _from_pairs(edges: Edges, table: Table) -> Floats:
    starts, ends = (edges.in_column(table, table.column(*names)) for names in (_FROM, _TO))
    repeated = pd.Index(starts * len(edges) + ends).duplicated()
    table.refuse(repeated, table.column(*_TO), "ends a pair that is given twice; keep one row")
    delay = np.full((len(edges), len(edges)), np.nan)
    delay[starts, ends] = _delays(table, table.column(*_DELAY))
    return delay


def _from_matrix(edges: Edges, table: Table) -> Floats:
    """The rows are named in the first column that is not itself an edge."""
    labels = table.without(edges.among(table)).columns
    if not labels:
        raise table.error("its first column must name the edge that each row starts from")
    header = edges.label_column(table, *_NAME, *_FROM) or labels[0]
    starts = edges.in_column(table, header)
    table.refuse(pd.Index(starts).duplicated(), header, "is given twice; keep one row")
    return _matrix(edges, table, starts, [header])


def _matrix(edges: Edges, table: Table, starts: Ints, skip: list[str]) -> Floats:
    delay = np.full((len(edges), len(edges)), np.nan)
    for header, end in edges.in_headers(table, skip).items():
        delay[starts, end] = _delays(table, header)
    return delay
