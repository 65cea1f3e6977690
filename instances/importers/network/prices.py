"""A user's prices: for all edges or for each, fixed, daily or dated, gathered into slots."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...arrays import Floats
from ...instance import MAX_COSTS
from ...names import simplified
from ..imported import Account
from ..tables import Table, TableSource, listed
from ..tables.clock import (
    DAY_MINUTES,
    TIME,
    Clock,
    Slots,
    is_time_of_day,
    on_each_day,
    time_columns,
    with_times,
)
from ..tables.price_feed import PRICE, read_price_table
from .edges import EDGE, Edges
from .readings import Readings


def read_prices(source: TableSource, edges: Edges, clock: Clock, decimal: str | None) -> Readings:
    table = with_times(read_price_table(source, [*TIME, *EDGE, "name", *PRICE], decimal))
    named = edges.label_column(table, *EDGE, "name", *(() if time_columns(table) else ("id",)))
    if not named and edges.among(table):
        return Readings.wide(table, edges, clock, counts=False)
    named = named or _column_of_edges(table, edges)
    if named and (across := Readings.across(table, named, edges, clock, counts=False)):
        return across
    priced = [header for header in table.columns if "price" in simplified(header)]
    header = table.find(*PRICE) or (priced[0] if len(priced) == 1 else table.column("price"))
    targets = edges.in_column(table, named) if named else np.zeros(len(table), np.int64)
    layout = "for each edge" if named else "for all edges"
    return Readings.long(
        table, layout, targets, table.numbers(header, empty=np.nan), clock, for_all_edges=not named
    )


def gather_prices(readings: Readings, slots: Slots, edges: Edges, account: Account) -> Floats:
    """Slots x edges. A slot takes the mean of its prices, or else the last price before it."""
    readings = readings.where(~np.isnan(readings.values))
    copies = readings.repeated(with_value=True)
    readings.refuse_repeats(readings.repeated() & ~copies, "the prices differ, so remove one")
    readings = readings.where(~copies)
    account.count("price_duplicates", copies.sum(), "duplicates, counted once")
    width = 1 if readings.for_all_edges else len(edges)
    if readings.times is None:
        prices = np.full((1, width), np.nan)
        prices[0, readings.edges] = readings.values
    else:
        prices = _by_slot(*_dated(readings, readings.times, slots), slots, width, account)
    if missing := [edges.names[edge] for edge in np.flatnonzero(np.isnan(prices[0]))]:
        raise readings.table.error(f"it has no price for {listed(missing)} in the time of the arrivals")
    account.count("negative_prices", (prices < 0).sum(), "negative slot prices, kept")
    return np.broadcast_to(prices, (slots.count, len(edges)))


def _column_of_edges(table: Table, edges: Edges) -> str | None:
    """Edges' names under an unusual header. Were they ignored, each edge would get the others' prices."""
    for header in table.columns:
        if edges.find(list(table.strings(header).head(1)))[0] >= 0 and not table.is_numeric(header):
            return header
    return None


def _dated(readings: Readings, times: pd.Index, slots: Slots) -> tuple[Readings, pd.Index]:
    """The readings on the horizon's clock. Times of day are a tariff that recurs every day."""
    kind, wanted = _kind(times[0]), _kind(slots.start)
    if kind == wanted:
        return readings, times
    if not is_time_of_day(times[0]) or not isinstance(slots.start, pd.Timestamp):
        raise readings.table.error(
            f"it has {kind}, but the arrivals have {wanted}; write both alike, or give the time zone"
        )
    days = slots.count * slots.minutes // DAY_MINUTES + 4  # with the eve, part days and a clock change
    if days * max(len(readings.values), len(times)) > MAX_COSTS:
        raise readings.table.error(f"over {days:,} days it makes more than {MAX_COSTS:,} prices")
    rows = (len(times) * np.arange(days)[:, None] + readings.rows).ravel()
    edges, values = np.tile(readings.edges, days), np.tile(readings.values, days)
    return replace(readings, rows=rows, edges=edges, values=values), on_each_day(times, slots.start, days)


def _by_slot(readings: Readings, times: pd.Index, slots: Slots, width: int, account: Account) -> Floats:
    at = slots.of(times)[readings.rows]
    inside = (at >= 0) & (at < slots.count)
    useful = (at >= -max(DAY_MINUTES // slots.minutes, 1)) & (at < slots.count)
    if not useful.any():
        raise readings.table.error(
            f"its prices run from {times.min()} to {times.max()}, but the arrivals start at {slots.start}"
        )
    totals, seen = readings.where(inside).totals(at[inside], slots.count, width)
    # Row 0 is the last price before the horizon, and row s + 1 the last in slot s.
    order = np.argsort(times.argsort().argsort()[readings.rows], kind="stable")
    order = order[useful[order]]
    cells = (np.maximum(at[order], -1) + 1) * width + readings.edges[order]
    latest = pd.Series(readings.values[order]).groupby(cells).last()
    last = np.full((slots.count + 1, width), np.nan)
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
    if is_time_of_day(moment):
        return "times of day"
    return "local times" if moment.tz is None else "times with a UTC offset"
