"""Arrivals and prices, in any layout, as one list of readings: an edge, a time and a value each."""

import re
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ...arrays import Bools, Floats, Ints
from ..tables import Table
from ..tables.clock import Clock, time_columns
from ..tables.spellings import LIKE_A_TIME
from .edges import Edges


@dataclass(frozen=True, eq=False)
class Readings:
    """One value for each row of a long table, or for each cell of a wide one."""

    table: Table
    layout: str
    rows: Ints  # the row of the table that each reading is from
    edges: Ints
    values: Floats  # NaN for an empty cell
    times: pd.Index | None  # for each row of the table
    are_events: bool = False  # so that several may share an edge and a time
    for_all_edges: bool = False  # then they are kept as those of edge 0

    @classmethod
    def long(cls, table: Table, layout: str, edges: Ints, values: Floats, clock: Clock, **kind: bool) -> Self:
        series = None if kind.get("are_events") else edges
        times = clock.read(table, series) if time_columns(table) else None
        return cls(table, layout, np.arange(len(table)), edges, values, times, **kind)

    @classmethod
    def wide(cls, table: Table, edges: Edges, clock: Clock, counts: bool) -> Self:
        """A column for each edge. Without times, several rows are one slot each."""
        rest = table.without(edges.among(table))
        timed = time_columns(rest)
        columns = edges.in_headers(table, timed)
        read = table.whole_numbers if counts else table.numbers
        values = np.concatenate([read(header, empty=np.nan) for header in columns])
        rows = np.arange(len(table))
        times = clock.read(rest, np.zeros_like(rows)) if timed else pd.Index(rows) if len(rows) > 1 else None
        targets = np.repeat([*columns.values()], len(rows))
        return cls(rest, "a column for each edge", np.tile(rows, len(columns)), targets, values, times)

    @classmethod
    def across(cls, table: Table, named: str, edges: Edges, clock: Clock, counts: bool) -> Self | None:
        """A row for each edge and a column for each time, if that is the layout."""
        headers = {at: name for at, name in enumerate(table.columns, 1) if re.search(LIKE_A_TIME, name)}
        if not headers or time_columns(table):
            return None
        top = Table(table.source, pd.DataFrame({"time": headers}), row_word="header")
        read = table.whole_numbers if counts else table.numbers
        values = np.concatenate([read(header, empty=np.nan) for header in headers.values()])
        at, targets = np.arange(len(headers)), edges.in_column(table, named)
        times = clock.read(top, np.zeros_like(at))
        return cls(
            top, "a row for each edge", at.repeat(len(table)), np.tile(targets, len(at)), values, times
        )

    def __str__(self) -> str:
        timed = time_columns(self.table)
        untimed = "the same in every slot" if self.times is None else "one row a slot"
        when = f"times in {timed[0]!r}" if timed else untimed
        return f"{len(self.values):,} {'rows' if self.are_events else 'values'}, {self.layout}; {when}"

    def where(self, keep: Bools) -> Self:
        return replace(self, rows=self.rows[keep], edges=self.edges[keep], values=self.values[keep])

    def repeated(self, *, with_value: bool = False) -> Bools:
        """The readings whose edge and time, and if asked whose value, an earlier one has."""
        moments = 0 if self.times is None else pd.factorize(self.times)[0][self.rows]
        keys = pd.DataFrame({"key": moments * (self.edges.max(initial=0) + 1) + self.edges})
        return (keys.assign(value=self.values) if with_value else keys).duplicated().to_numpy()

    def refuse_repeats(self, bad: Bools, fix: str) -> None:
        if self.times is None:
            fix += ", or add a column called 'time' or 'slot'"
        elif isinstance(self.times, pd.DatetimeIndex) and self.times.tz is None:
            fix += ". If the clocks went back, give the time zone (--timezone)"
        for row in self.rows[bad][:1]:
            header = (time_columns(self.table) or self.table.columns)[0]
            self.table.rows([row]).refuse(True, header, f"is a duplicate: given twice for one edge; {fix}")

    def totals(self, at: Ints, slots: int, edges: int) -> tuple[Floats, Ints]:
        """The sum and the number of the readings in each slot and edge. `at` is each reading's slot."""
        cells = at * edges + self.edges
        totals = np.bincount(cells, self.values, slots * edges).astype(np.float64)
        return totals.reshape(slots, edges), np.bincount(cells, minlength=slots * edges).reshape(slots, edges)
