"""When each row of a table happened, across time zones and clock changes, and the slot that it falls in."""

from dataclasses import dataclass, replace
from typing import Self
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pandas as pd

from ..arrays import Bools, Ints
from ..errors import InputError
from .tables import Table

SLOT = ("slot", "time slot", "step", "period", "t")
_MOMENT = ("millisUTC", "timestamp", "datetime", "time", "start time", "start", "ts", "ts utc", "time utc")
_DATE = ("date", "day")
TIME = (*_MOMENT, "hour", *_DATE, *SLOT)
USUAL_MINUTES = 15
_MINUTE = pd.Timedelta(minutes=1)


def time_columns(table: Table) -> list[str]:
    return [header for name in TIME if (header := table.find(name))]


@dataclass(frozen=True)
class Clock:
    """How to read times: the zone of those without an offset, and the order of day and month."""

    timezone: str | None = None
    date_order: str | None = None

    def read(self, table: Table, series: Ints | None = None) -> pd.Index:
        """Each row's time, or its number if the table counts slots.

        `series` says which rows belong together, each time once. Without it, the rows are events.
        """
        header = table.column(*TIME)
        if header == table.find(*SLOT) and table.is_numeric(header):
            slots = table.numbers(header)
            table.refuse((slots < 0) | (slots % 1 != 0), header, "must be a whole number, at least 0")
            return pd.Index(slots.astype(np.int64))
        times = self._times(table, header)
        if self.timezone is None:
            return times
        zone = _zone(self.timezone)
        if times.tz is not None:
            return times.tz_convert(zone)
        summer, winter = (
            times.tz_localize(zone, ambiguous=np.full(len(times), first), nonexistent="NaT")
            for first in (True, False)
        )
        table.refuse(summer.isna(), header, f"never happened in {zone}: the clocks went forward")
        repeated = np.flatnonzero(summer != winter)
        if not repeated.size:
            return summer
        repeated = repeated if times[0] <= times[-1] else repeated[::-1]
        later = np.zeros(len(times), bool)
        within = None if series is None else series[repeated]
        later[repeated] = _second_pass(table.rows(repeated), header, times[repeated], within)
        return summer.where(~later, winter)

    def _times(self, table: Table, header: str) -> pd.DatetimeIndex:
        """A column of times of day takes its dates from another column, if there is one."""
        date = table.find(*_DATE)
        if date not in (None, header) and table.strings(header).str.match(r"\d\d?:\d\d").any():
            days = table.strings(str(date)).str.replace(r"[ T]00:00:00$", "", regex=True)
            table = replace(table, cells=table.cells.assign(**{header: days + " " + table.strings(header)}))
        return table.times(header, date_order=self.date_order)


@dataclass(frozen=True)
class Slots:
    """`count` slots from `start`, which is a time or a slot's number."""

    start: pd.Timestamp | int
    count: int
    minutes: int = USUAL_MINUTES

    @classmethod
    def covering(cls, times: pd.Index, minutes: int) -> Self:
        """From the slot of the first time to that of the last. Slots line up with the first midnight."""
        start = times.min()
        if isinstance(start, pd.Timestamp):
            wall = start.tz_localize(None)
            start -= (wall - wall.normalize()) % (minutes * _MINUTE)
        return cls(start, int(cls(start, 0, minutes).of(times).max()) + 1, minutes)

    def of(self, times: pd.Index) -> Ints:
        """The slot of each time, which may be outside the horizon."""
        length = self.minutes * _MINUTE if isinstance(self.start, pd.Timestamp) else 1
        return np.asarray((times - self.start) // length)

    def labels(self) -> list[str] | None:
        if not isinstance(self.start, pd.Timestamp):
            return None
        starts = pd.date_range(self.start, periods=self.count, freq=self.minutes * _MINUTE)
        return [start.isoformat(" ", "minutes").removeprefix("1900-01-01 ") for start in starts]


def natural_minutes(times: pd.Index) -> int:
    """The shortest slot of at least a quarter hour that holds a whole number of the counts' own intervals."""
    if not isinstance(times, pd.DatetimeIndex):
        return USUAL_MINUTES
    minutes = np.round(np.asarray((times.unique() - times[0]) / _MINUTE)).astype(np.int64)
    step = int(np.gcd.reduce(minutes)) or USUAL_MINUTES
    return -(-USUAL_MINUTES // step) * step


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        for zone in available_timezones():
            if zone.lower() == name.strip().lower():
                return ZoneInfo(zone)
        raise InputError(f"unknown time zone {name!r}; write it like Europe/London or UTC") from None


def _second_pass(table: Table, header: str, times: pd.DatetimeIndex, series: Ints | None) -> Bools:
    """Which rows of a repeated hour come after the clocks went back, as the order of the rows shows."""
    groups = [times.normalize(), np.zeros(len(times)) if series is None else series]
    steps = pd.Series(times).groupby(groups).diff()
    back = (steps < pd.Timedelta(0) if series is None else steps <= pd.Timedelta(0)).groupby(groups)
    problem = "happened twice as the clocks went back, and the order does not say which; add UTC offsets"
    table.refuse(back.transform("sum") != 1, header, problem)
    return back.cumsum().to_numpy(bool)
