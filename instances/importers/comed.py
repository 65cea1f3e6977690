"""ComEd's five-minute electricity prices, as days of quarter-hour slots."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import InputError, blaming
from ..generators import SLOTS_A_DAY
from ..names import simplified
from ..scenario import PRICE_RANGE
from ..storage import MEGABYTE, read_json
from .clock import TIME, Clock
from .imported import Account
from .tables import Table, TableSource, read_table
from .tfl import FIRST_HOUR

PRICE = ("price", "prices", "cost", "rate", "tariff", "lmp", "value")
_ZONE = "America/Chicago"
_LEAST_SLOTS = 72  # with a price, for a day to be used
_MAX_FEED_BYTES = 100 * MEGABYTE  # eight years of prices


def read_price_table(source: TableSource, expect: list[str], decimal: str | None = None) -> Table:
    """Any table, or a JSON feed: an array of readings, bare or under `items`."""
    if not isinstance(source, str | Path) or Path(source).suffix.lower() != ".json":
        return read_table(source, expect, name="prices", decimal=decimal)
    with blaming(source):
        if Path(source).stat().st_size > _MAX_FEED_BYTES:
            raise InputError(f"a price feed may be at most {_MAX_FEED_BYTES // MEGABYTE} MB")
        feed = read_json(Path(source))
        if isinstance(feed, dict):
            feed = {simplified(key): value for key, value in feed.items()}.get("items")
        if not (isinstance(feed, list) and feed and all(isinstance(item, dict) for item in feed)):
            raise InputError("not a price feed: it must be an array of objects with millisUTC and price")
        keys = [key for key in feed[0] if simplified(key) in map(simplified, (*TIME, *PRICE))]
        frame = pd.DataFrame({key: [str(item.get(key, "")) for item in feed] for key in keys})
        if frame.empty:
            raise InputError("not a price feed: its first item has neither millisUTC nor price")
    return replace(read_table(frame, decimal=decimal), source=str(source), row_word="item")


def comed_prices(
    source: TableSource,
    edges: int,
    rng: np.random.Generator,
    account: Account,
    date: str | None = None,
    decimal: str | None = None,
) -> Floats:
    """Slots x edges, held within the paper's range. Each edge draws its own day, unless `date` names one."""
    table = read_price_table(source, [*TIME, *PRICE], decimal)
    days = _days(table)
    if date is None:
        rows = np.resize(rng.permutation(len(days)), edges)
    elif str(date) in days.index:
        rows = np.full(edges, days.index.get_loc(str(date)))
    else:
        span = f"{days.index[0]} to {days.index[-1]}"
        raise table.error(f"it has too few prices on {date}; write a date from {span} in that form")
    used = days.iloc[rows]
    prices = used.ffill(axis=1).bfill(axis=1).to_numpy().T
    low, high = PRICE_RANGE
    account.say(
        f"prices: {len(table):,} ComEd readings; {prices.size:,} slot prices from {len(set(rows))} of their "
        f"{len(days)} usable days, {min(used.index)} to {max(used.index)}"
    )
    account.count("prices_filled", used.isna().sum().sum(), "gaps, filled with the price before")
    account.count("prices_raised", (prices < low).sum(), f"moved up to {low:g} cents")
    account.count("prices_lowered", (prices > high).sum(), f"moved down to {high:g} cents")
    return np.clip(prices, low, high)


def _days(table: Table) -> pd.DataFrame:
    """The mean price by day and slot, on Chicago's clock. A day starts when London's counts do."""
    header = table.column(*PRICE)
    prices = table.numbers(header, empty=np.nan)
    times = pd.DatetimeIndex(Clock(_ZONE).read(table, np.zeros(len(table), int)))
    readings = pd.DataFrame({"time": times, "price": prices}).dropna()
    clash = readings.duplicated("time") & ~readings.duplicated()
    table.rows(readings.index).refuse(clash, header, "differs from an earlier price for the same time")
    readings = readings.drop_duplicates()
    shifted = readings["time"].dt.tz_localize(None) - pd.Timedelta(hours=FIRST_HOUR)
    slot = shifted.dt.hour * 4 + shifted.dt.minute // 15
    # The feed's default reply is the last 24 hours, which make a whole day only when wrapped around.
    for day in (shifted.dt.normalize(), pd.Series(shifted.min(), shifted.index).dt.normalize()):
        days = readings["price"].groupby([day, slot]).mean().unstack().reindex(columns=range(SLOTS_A_DAY))
        days = days[days.count(axis=1) >= _LEAST_SLOTS]
        if len(days):
            return days.set_axis(days.index.strftime("%Y-%m-%d"))
    raise table.error(f"its prices cover fewer than {_LEAST_SLOTS} of a day's {SLOTS_A_DAY} quarter hours")
