"""Transport for London's station counts by quarter hour, and the stations' coordinates."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ...arrays import Floats
from ...errors import check_number, known
from ...generators import FIRST_HOUR, SLOTS_A_DAY
from ...names import folded, simplified
from ..imported import Account
from ..tables import Table, TableSource, listed, read_table
from ..tables.places import LATITUDE, LONGITUDE, read_coordinates
from ..tables.spellings import read_numbers

SLOT_TIMES = tuple(f"{(FIRST_HOUR + slot // 4) % 24:02}:{slot % 4 * 15:02}" for slot in range(SLOTS_A_DAY))

_CODE = ("tfl_nlc_id", "NLC", "MNLC")
_DIRECTION = ("dir", "direction")
_DAY = ("day", "day type")
# TfL's codes differ by year: Monday to Friday, Monday to Thursday, or Tuesday to Thursday.
_DAY_CODES = {
    "weekday": ("mtf", "mtt", "twt"),
    "monday": ("mon",),
    "friday": ("fri",),
    "saturday": ("sat",),
    "sunday": ("sun",),
}
_DIRECTIONS = {"in": ("in",), "out": ("out",), "both": ("in", "out"), "entries": ("in",), "exits": ("out",)}
# The quarter hour that ends at midnight is headed 2345-0000 or 2345-2400.
_QUARTERS = [
    (f"{start}-{end}", f"{start}-{end.replace('00:00', '24:00')}")
    for start, end in zip(SLOT_TIMES, SLOT_TIMES[1:] + SLOT_TIMES[:1], strict=True)
]


class Stations(NamedTuple):
    """Stations, the busiest first."""

    codes: list[str]  # national location codes
    names: list[str]
    passengers: Floats  # slots x stations
    selection: str  # such as "the 25 busiest of 268 (LU, MTF, IN)"


def read_stations(
    source: TableSource,
    account: Account,
    busiest: int | None = None,
    day: str | None = None,
    direction: str | None = None,
    mode: str | None = None,
    decimal: str | None = None,
) -> Stations:
    """By default, all Underground stations' weekday entries. A file with a single choice needs none."""
    expect = [*_CODE, *_DAY, *_DIRECTION, "mode", "station", _QUARTERS[0][0]]
    table = read_table(source, expect, name="counts", decimal=decimal).without_total()
    code, station = table.column(*_CODE), table.column("station", "station name", "name")
    quarters = [table.column(*spellings) for spellings in _QUARTERS]
    table = _select(table, ("mode",), mode, ("lu",))
    table = _select(table, _DAY, day, _DAY_CODES["weekday"], _DAY_CODES)
    ways = _DIRECTIONS[known(direction, _DIRECTIONS, "direction")] if direction else (None,)
    parts = [_select(table, _DIRECTION, way, ("in",)) for way in ways]

    counts = pd.concat([_counts(part, code, quarters) for part in parts])
    names = {
        key: name for part in parts for key, name in zip(_codes(part, code), part.text(station), strict=True)
    }
    totals = counts.groupby(level=0).sum()
    if busiest is not None:
        check_number("stations", busiest, 1, len(totals), whole=True)
    chosen = totals.iloc[np.argsort(-totals.sum(axis=1).to_numpy(), kind="stable")[:busiest]]
    headers = filter(None, (table.find("mode"), table.find(*_DAY), table.find(*_DIRECTION)))
    choices = ["+".join(dict.fromkeys(part.text(header)[0] for part in parts)) for header in headers]
    passengers = round(chosen.to_numpy().sum())
    account.counts["passengers"] = passengers
    selection = f"the {len(chosen)} busiest of {len(totals)} ({', '.join(choices) or 'all rows'})"
    ranked = [names[key] for key in chosen.index]
    account.say(f"stations: {selection}, from {ranked[0]} to {ranked[-1]}, with {passengers:,} passengers")
    account.count("empty_counts", counts.loc[chosen.index].isna().sum().sum(), "empty counts, taken as 0")
    return Stations(list(chosen.index), ranked, chosen.to_numpy().T, selection)


def locate(stations: Stations, source: TableSource, decimal: str | None = None) -> Floats:
    """The stations' coordinates, joined by location code: publishers spell the names differently."""
    table = read_table(source, [*_CODE, *LATITUDE, *LONGITUDE], name="coordinates", decimal=decimal)
    code = table.column(*_CODE)
    table = table.rows(np.isin(_codes(table, code), stations.codes))
    codes = pd.Index(_codes(table, code))
    table.refuse(codes.duplicated(), code, "is given twice; keep one row for each station")
    rows = codes.get_indexer(stations.codes)
    if missing := [f"{stations.names[at]} ({stations.codes[at]})" for at in np.flatnonzero(rows < 0)]:
        raise table.error(f"it has no coordinates for {listed(missing)}; add them, or take fewer stations")
    return read_coordinates(table.rows(rows))


def _select(
    table: Table,
    names: tuple[str, ...],
    choice: str | None,
    usual: tuple[str, ...],
    aliases: dict[str, tuple[str, ...]] | None = None,
) -> Table:
    """The rows with `choice` in a column; with no choice, those with its usual or its only value."""
    if choice is None and not table.find(*names):
        return table
    header = table.column(*names)
    table.refuse(table.blank(header), header, "is empty; fill it in or remove the row")
    values = table.strings(header)
    values = values.map({value: simplified(value) for value in values.unique()})
    present = list(values.unique())
    if choice is None:
        wanted = present if len(present) == 1 else list(usual)
    else:
        wanted = [simplified(choice), *(aliases or {}).get(simplified(choice), ())]
    for value in wanted:
        if value in present:
            return table.rows(values == value)
    raise table.error(
        f"it has no {header} {choice or usual[0]!r}; choose from {listed(map(str.upper, present))}"
    )


def _codes(table: Table, header: str) -> list[str]:
    """500, 0500 and 500.00 are one code."""
    text = table.strings(header)
    numbers = read_numbers(text.str.replace(",", "."), ".")
    return [folded(code if np.isnan(number) else number) for code, number in zip(text, numbers, strict=True)]


def _counts(table: Table, code: str, quarters: list[str]) -> pd.DataFrame:
    codes = pd.Index(_codes(table, code))
    table.refuse(table.blank(code), code, "is empty; every station needs its location code")
    table.refuse(codes.duplicated(), code, "is given twice for this day and direction; keep one row")
    return pd.DataFrame({at: table.numbers(at, empty=np.nan, counts=True) for at in quarters}, index=codes)
