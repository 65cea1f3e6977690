"""When each row of a table happened, across time zones and clock changes, and the slot that it falls in."""

from dataclasses import dataclass, replace
from typing import Self
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pandas as pd

from ...arrays import Bools, Ints
from ...errors import InputError
from ...names import is_identifier
from .spellings import CLOCK, LIKE_A_TIME
from .table import Table, listed

_MOMENT = ("timestamp", "millisUTC", "datetime", "time", "start time", "start", "ts", "ts utc", "time utc")
_SLOT = ("slot", "time slot", "step", "period", "t")
_DATE = ("date", "day")
TIME = (*_MOMENT, "hour", *_SLOT, *_DATE)  # the first that a table has is used
USUAL_MINUTES = 15
DAY_MINUTES = 1440
_MINUTE = pd.Timedelta(minutes=1)
_NO_DATE = pd.Timestamp(1900, 1, 1)  # where a time of day falls


def time_columns(table: Table) -> list[str]:
    return list(dict.fromkeys(header for name in TIME if (header := table.find(name))))


def with_times(table: Table, header: str | None = None) -> Table:
    """Find times under an unusual header. Were they ignored, all rows would fall together."""
    known = time_columns(table)
    if header or (known and known[0] != table.find(*_DATE)):
        return table.calling(header, TIME[0])
    top = table.rows(np.arange(min(len(table), 20)))
    likely = [
        other
        for other in table.columns
        if other not in known
        and top.strings(other).str.contains(CLOCK if known else LIKE_A_TIME).mean() > 0.5
        and not is_identifier(other)
    ]
    if not likely:
        return table
    if known or len(likely) > 1 or table.is_numeric(likely[0]):
        raise table.error(
            f"does {listed(likely)} hold the times? Head the right column 'time' "
            "(or, for arrivals, give --time-column), or remove it"
        )
    return table.calling(likely[0], TIME[0])


def is_time_of_day(moment: object) -> bool:
    return isinstance(moment, pd.Timestamp) and moment.date() == _NO_DATE.date()


def on_each_day(times: pd.Index, start: pd.Timestamp, days: int) -> pd.DatetimeIndex:
    """Times of day on that many days from the eve of `start`, by its clock."""
    eves = pd.date_range(start.tz_localize(None).normalize() - pd.Timedelta(days=1), periods=days)
    wall = pd.DatetimeIndex(np.add.outer(eves.to_numpy(), (times - _NO_DATE).to_numpy()).ravel())
    return wall.tz_localize(start.tz, ambiguous=np.ones(len(wall), bool), nonexistent="shift_forward")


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
        if header == table.find(*_SLOT) and table.is_numeric(header):
            return _slot_numbers(table, header)
        times = self._times(table, header)
        if self.timezone is None or is_time_of_day(times[0]):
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
        if date not in (None, header) and table.strings(header).str.match(CLOCK).any():
            days = table.strings(str(date)).str.replace(r"[ T]00:00:00$", "", regex=True)
            table = replace(table, cells=table.cells.assign(**{header: days + " " + table.strings(header)}))
        times = table.times(header, date_order=self.date_order)
        undated = times.year == _NO_DATE.year
        table.refuse(undated & ~undated.all(), header, "has no date, while others have")
        return times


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
        return [start.isoformat(" ", "minutes").removeprefix(f"{_NO_DATE.date()} ") for start in starts]


def interval(times: pd.Index | None) -> int:
    """The longest number of minutes that divides all the gaps between the times; 0 if there is none."""
    if not isinstance(times, pd.DatetimeIndex):
        return 0
    return int(np.gcd.reduce(np.round(np.asarray((times.unique() - times[0]) / _MINUTE)).astype(np.int64)))


def natural_minutes(times: pd.Index) -> int:
    """The shortest slot, from a quarter hour up, that holds a whole number of the counts' own intervals."""
    step = interval(times)
    if not 0 < step <= 7 * DAY_MINUTES:  # a longer one is a mistyped date, which the size limit then names
        return USUAL_MINUTES
    return -(-USUAL_MINUTES // step) * step


def _slot_numbers(table: Table, header: str) -> pd.Index:
    slots = pd.Index(table.whole_numbers(header).astype(np.int64))
    if date := table.find(*_DATE):
        on_another_day = slots.duplicated() & ~table.cells[[header, date]].duplicated()
        table.refuse(on_another_day, header, "comes on two days; number the slots through, or give times")
    return slots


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
