"""A user's arrivals and prices, in any layout, as readings that are then gathered into slots."""

import re
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints
from ..names import simplified
from .clock import TIME, Clock, Slots, time_columns
from .comed import PRICE, read_price_table
from .edges import EDGE, Edges, whole_numbers
from .imported import Account
from .places import LATITUDE, LONGITUDE, has_coordinates, nearest, read_coordinates
from .tables import Table, TableSource, listed, read_table

DUPLICATES = ("refuse", "sum", "first")
_COUNT = ("count", "counts", "arrivals", "samples", "requests", "passengers", "demand", "n", "value")
_EDGE_OR_NAME = (*EDGE, "name")
_LOOKS_LIKE_A_TIME = r"\d:\d\d|\d[-/.]\d\d?[-/.]\d\d|^1\d{9}(?:\d{3})?$"
_FARTHEST_KM = 500
_DAY_MINUTES = 1440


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

    def where(self, keep: Bools) -> Self:
        return replace(self, rows=self.rows[keep], edges=self.edges[keep], values=self.values[keep])

    def repeated(self, *, with_value: bool = False) -> Bools:
        """The readings whose edge and time, and if asked whose value, an earlier one has."""
        moments = 0 if self.times is None else pd.factorize(self.times)[0][self.rows]
        keys = pd.DataFrame({"key": moments * (self.edges.max(initial=0) + 1) + self.edges})
        return (keys.assign(value=self.values) if with_value else keys).duplicated().to_numpy()

    def refuse_repeats(self, bad: Bools, fix: str) -> None:
        if self.times is not None:
            fix += ". If the clocks went back, give the time zone"
        header = (time_columns(self.table) or self.table.columns)[0]
        self.table.rows(self.rows[bad][:1]).refuse(
            bad[bad][:1], header, f"is given twice for one edge; {fix}"
        )


def read_arrivals(
    source: TableSource, edges: Edges, clock: Clock, count: str | None, events: bool, decimal: str | None
) -> Readings:
    expect = [*TIME, *_EDGE_OR_NAME, *_COUNT, *LATITUDE, *LONGITUDE, *edges.spellings]
    table = read_table(source, expect, name="arrivals", decimal=decimal)
    timed = _is_timed(table)
    named = edges.label_column(table, *EDGE, *(() if has_coordinates(table) else ("name", "id")))
    if not named and not has_coordinates(table):
        return _wide(table, edges, clock, counts=True)
    header = None if events else table.column(count) if count else table.find(*_COUNT)
    if header is None and not events:
        _refuse_possible_counts(table, named)
    values = whole_numbers(table, header, np.nan) if header else np.ones(len(table))
    layout = f"counts in {header!r}" if header else "one sample a row"
    if named:
        targets = edges.in_column(table, named)
    else:
        targets, farthest = _nearest_edges(table, edges)
        layout += f", each at its nearest edge (at most {farthest:.2f} km away)"
    are_events = not (header and named)
    times = clock.read(table, None if are_events else targets) if timed else None
    return Readings(table, layout, np.arange(len(table)), targets, values, times, are_events)


def gather_arrivals(
    readings: Readings, slots: Slots, edges: int, duplicates: str, account: Account
) -> Floats:
    """Slots x edges. Counts in one slot add up, a gap is 0, and arrivals without times recur in each slot."""
    readings = readings.where(~np.isnan(readings.values))
    if not readings.are_events:
        repeated = readings.repeated()
        if duplicates == "refuse":
            readings.refuse_repeats(repeated, "remove one, or set duplicates to sum or first")
        elif duplicates == "first":
            readings = readings.where(~repeated)
        account.count("duplicates", repeated.sum(), f"duplicates ({duplicates})")
    if readings.times is None:
        return np.tile(np.bincount(readings.edges, readings.values, edges), (slots.count, 1))
    totals, seen = _totals(readings, slots.of(readings.times)[readings.rows], slots.count, edges)
    gaps = 0 if readings.are_events else (seen == 0).sum()
    account.count("arrivals_filled", gaps, "gaps (an edge with no count in a slot), taken as 0")
    account.count("empty_slots", (~seen.any(axis=1)).sum(), "slots with no row at all")
    return totals


def read_prices(source: TableSource, edges: Edges, clock: Clock, decimal: str | None) -> Readings:
    """Prices for all edges alike are read as those of edge 0."""
    table = read_price_table(source, [*TIME, *_EDGE_OR_NAME, *PRICE, *edges.spellings], decimal)
    timed = _is_timed(table)
    named = edges.label_column(table, *_EDGE_OR_NAME, "id" if table.find(*PRICE) and not timed else "name")
    if not named and (edges.find(table.columns) >= 0).any():
        return _wide(table, edges, clock, counts=False)
    priced = [header for header in table.columns if "price" in simplified(header)]
    header = table.find(*PRICE) or (priced[0] if len(priced) == 1 else table.column("price"))
    targets = edges.in_column(table, named) if named else np.zeros(len(table), np.int64)
    times = clock.read(table, targets) if timed else None
    layout = "for each edge" if named else "for all edges"
    return Readings(table, layout, np.arange(len(table)), targets, table.numbers(header, empty=np.nan), times)


def gather_prices(readings: Readings, slots: Slots, edges: Edges, account: Account) -> Floats:
    """Slots x edges. A slot takes the mean of its prices, or else the last price before it."""
    readings = readings.where(~np.isnan(readings.values))
    copies = readings.repeated(with_value=True)
    readings.refuse_repeats(readings.repeated() & ~copies, "the prices differ, so remove one")
    readings = readings.where(~copies)
    account.count("price_duplicates", copies.sum(), "duplicates, counted once")
    width = 1 if readings.layout == "for all edges" else len(edges)
    if readings.times is None:
        prices = np.full((1, width), np.nan)
        prices[0, readings.edges] = readings.values
    else:
        prices = _prices_by_slot(readings, readings.times, slots, width, account)
    if missing := [edges.names[edge] for edge in np.flatnonzero(np.isnan(prices[0]))]:
        raise readings.table.error(f"it has no price for {listed(missing)} in the time of the arrivals")
    account.count("negative_prices", (prices < 0).sum(), "negative slot prices, kept")
    return np.broadcast_to(prices, (slots.count, len(edges)))


def _prices_by_slot(
    readings: Readings, times: pd.Index, slots: Slots, width: int, account: Account
) -> Floats:
    kind, wanted = _kind(times[0]), _kind(slots.start)
    if kind != wanted:
        raise readings.table.error(
            f"it has {kind}, but the arrivals have {wanted}; give the time zone, or write both alike"
        )
    at = slots.of(times)[readings.rows]
    inside = (at >= 0) & (at < slots.count)
    useful = (at >= -max(_DAY_MINUTES // slots.minutes, 1)) & (at < slots.count)
    if not useful.any():
        raise readings.table.error(
            f"its prices run from {times.min()} to {times.max()}, but the arrivals start at {slots.start}"
        )
    totals, seen = _totals(readings.where(inside), at[inside], slots.count, width)
    # Row 0 is the last price before the horizon, and row s + 1 the last in slot s.
    order = np.argsort(times.argsort().argsort()[readings.rows], kind="stable")
    order = order[useful[order]]
    last = np.full((slots.count + 1, width), np.nan)
    latest = (
        pd.Series(readings.values[order])
        .groupby((np.maximum(at[order], -1) + 1) * width + readings.edges[order])
        .last()
    )
    last.flat[latest.index] = latest
    carried = pd.DataFrame(last).ffill().to_numpy()[1:]
    prices = np.where(seen > 0, totals / np.maximum(seen, 1), carried)
    early = np.isnan(prices).sum()
    account.count("prices_filled", (seen == 0).sum() - early, "gaps, filled with the price before")
    account.count("prices_backfilled", early, "slots before the first price, filled with it")
    return pd.DataFrame(prices).bfill().to_numpy()


def _kind(moment: object) -> str:
    if not isinstance(moment, pd.Timestamp):
        return "slot numbers"
    return "local times" if moment.tz is None else "times with a UTC offset"


def _totals(readings: Readings, at: Ints, slots: int, edges: int) -> tuple[Floats, Ints]:
    """The sum and the number of the readings in each slot and edge."""
    cells = at * edges + readings.edges
    totals = np.bincount(cells, readings.values, slots * edges).astype(np.float64)
    return totals.reshape(slots, edges), np.bincount(cells, minlength=slots * edges).reshape(slots, edges)


def _wide(table: Table, edges: Edges, clock: Clock, counts: bool) -> Readings:
    timed = time_columns(table)
    if timed or len(table) > 1:
        table.column("time", *TIME)
    elsewhere = [header for header, edge in zip(timed, edges.find(timed), strict=True) if edge < 0]
    if counts and not (edges.find(table.columns) >= 0).any():
        raise table.error(
            "it needs a column called 'edge', or latitude and longitude, or a column for each of the edges "
            f"{listed(edges.names, 3)}, but has {listed(table.columns)}"
        )
    columns = edges.in_headers(table, elsewhere)
    read = whole_numbers if counts else Table.numbers
    values = np.concatenate([read(table, header, empty=np.nan) for header in columns])
    rows, targets = np.tile(np.arange(len(table)), len(columns)), np.repeat([*columns.values()], len(table))
    times = clock.read(table, np.zeros(len(table), np.int64)) if timed else None
    return Readings(table, "a column for each edge", rows, targets, values, times)


def _is_timed(table: Table) -> bool:
    """Times under another header would be ignored, and all rows would fall together: refuse them."""
    if time_columns(table):
        return True
    for header in table.columns:
        top = table.rows(np.arange(min(len(table), 20))).strings(header)
        if top.str.contains(_LOOKS_LIKE_A_TIME).all() and not simplified(header).endswith(("id", "ip")):
            raise table.error(f"call the column {header!r} 'time' if it holds the times, or remove it")
    return False


def _refuse_possible_counts(table: Table, named: str | None) -> None:
    """Rows are events only if no column of numbers might be their counts."""
    used = {named, *time_columns(table), table.find(*LATITUDE), table.find(*LONGITUDE)}
    for header in table.columns:
        name = simplified(header)
        is_label = name in ("user", "unnamed0", "unnamed1") or re.search(
            r"(^|[\W_])(?i:id)$|[a-z]I[dD]$", header
        )
        if header not in used and not is_label and table.is_numeric(header):
            raise table.error(
                f"is {header!r} a count? Name it as the count column, or say that the rows are events "
                "(--count-column NAME or --events)"
            )


def _nearest_edges(table: Table, edges: Edges) -> tuple[Ints, float]:
    if edges.coordinates is None:
        raise edges.table.error("it needs latitude and longitude, to place users at their nearest edge")
    targets, away = nearest(edges.coordinates, read_coordinates(table))
    problem = f"is over {_FARTHEST_KM} km from every edge; fix the position, or name its edge in a column"
    table.refuse(away > _FARTHEST_KM, table.column(*LATITUDE), problem)
    return targets, float(away.max())
