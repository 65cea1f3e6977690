"""A user's arrivals: counts (long or wide), events, or positions, gathered into slots."""

import numpy as np

from ...arrays import Floats, Ints
from ...names import is_identifier, simplified
from ..imported import Account
from ..tables import Table, TableSource, listed, read_table
from ..tables.clock import TIME, Clock, Slots, interval, time_columns, with_times
from ..tables.places import LATITUDE, LONGITUDE, has_coordinates, nearest, read_coordinates
from .edges import EDGE, ROW_NUMBERS, Edges
from .readings import Readings

DUPLICATES = ("refuse", "sum", "first")
_COUNT = ("count", "counts", "arrivals", "samples", "requests", "passengers", "demand", "n", "value")
_FARTHEST_KM = 500


def read_arrivals(
    source: TableSource,
    edges: Edges,
    clock: Clock,
    time_column: str | None,
    edge_column: str | None,
    count_column: str | None,
    events: bool,
    decimal: str | None,
) -> Readings:
    given = filter(None, (time_column, edge_column, count_column))
    expect = [*given, *TIME, *EDGE, "name", *_COUNT, *LATITUDE, *LONGITUDE]
    table = read_table(source, expect, name="arrivals", decimal=decimal).without_total()
    table = with_times(table, time_column)
    placed = has_coordinates(table)
    if edge_column:
        named: str | None = table.column(edge_column)
    else:
        named = edges.label_column(table, *EDGE, *(() if placed else ("name", "id")))
    if not named and not placed:
        if events or count_column or not edges.among(table):
            raise table.error(
                "it needs a column called 'edge' (or give --edge-column), or latitude and longitude, or a "
                f"column for each of the edges {listed(edges.names, 3)}, but has {listed(table.columns)}"
            )
        return Readings.wide(table, edges, clock, counts=True)
    if named and (across := Readings.across(table, named, edges, clock, counts=True)):
        return across

    counted = None if events else table.column(count_column) if count_column else _count_column(table, named)
    values = table.whole_numbers(counted, empty=np.nan) if counted else np.ones(len(table))
    layout = f"counts in {counted!r}" if counted else "one sample a row"
    if named:
        targets = edges.in_column(table, named)
    else:
        targets, farthest = _nearest_edges(table, edges)
        layout += f", each at its nearest edge (at most {farthest:.2f} km away)"
    return Readings.long(table, layout, targets, values, clock, are_events=not (counted and named))


def gather_arrivals(
    readings: Readings, slots: Slots, edges: int, duplicates: str, account: Account
) -> Floats:
    """Slots x edges. Counts in one slot add up, a gap is 0, and arrivals without times recur in each slot."""
    empty = np.isnan(readings.values)
    account.count("empty_counts", empty.sum(), "empty counts, skipped")
    readings = readings.where(~empty)
    if not readings.are_events:
        repeated = readings.repeated()
        if duplicates == "refuse":
            readings.refuse_repeats(repeated, "remove one, or give --duplicates sum or first")
        elif duplicates == "first":
            readings = readings.where(~repeated)
        account.count("duplicates", repeated.sum(), f"duplicates ({duplicates})")
        if (step := interval(readings.times)) and slots.minutes % step:
            account.say(f"  counts come every {step} minutes; each goes whole to the slot that it starts in")
    if readings.times is None:
        return np.tile(np.bincount(readings.edges, readings.values, edges), (slots.count, 1))
    totals, seen = readings.totals(slots.of(readings.times)[readings.rows], slots.count, edges)
    gaps = 0 if readings.are_events else (seen == 0).sum()
    account.count("arrivals_filled", gaps, "gaps (an edge with no count in a slot), filled with 0")
    account.count("empty_slots", (~seen.any(axis=1)).sum(), "slots with no row at all")
    return totals


def _count_column(table: Table, named: str | None) -> str | None:
    """None, which makes the rows events, only if no column of numbers might be their counts."""
    if header := table.find(*_COUNT):
        return header
    used = {named, *time_columns(table), table.find(*LATITUDE), table.find(*LONGITUDE)}
    for header in table.columns:
        is_label = simplified(header) in ("user", *ROW_NUMBERS) or is_identifier(header)
        if header not in used and not is_label and table.is_numeric(header):
            raise table.error(
                f"is {header!r} a count? Name it as the count column, or say that the rows are events "
                "(--count-column NAME or --events)"
            )
    return None


def _nearest_edges(table: Table, edges: Edges) -> tuple[Ints, float]:
    if edges.coordinates is None:
        raise edges.table.error("it needs latitude and longitude, to place users at their nearest edge")
    targets, away = nearest(edges.coordinates, read_coordinates(table))
    problem = f"is over {_FARTHEST_KM} km from every edge; fix the position, or name its edge in a column"
    table.refuse(away > _FARTHEST_KM, table.column(*LATITUDE), problem)
    return targets, float(away.max())
