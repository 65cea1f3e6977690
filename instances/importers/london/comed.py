"""ComEd's five-minute electricity prices, as days of quarter-hour slots."""

import numpy as np
import pandas as pd

from ...arrays import Floats
from ...generators import FIRST_HOUR, SLOTS_A_DAY
from ...scenario import PRICE_RANGE
from ..imported import Account
from ..tables import Table, TableSource
from ..tables.clock import TIME, Clock
from ..tables.price_feed import PRICE, read_price_table

_ZONE = "America/Chicago"
_LEAST_SLOTS = 72  # with a price, for a day to be used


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
