"""Numbers and times as people write them. Each function reads text in one convention, and never guesses."""

import re
from contextlib import suppress
from datetime import datetime
from itertools import product

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Bools, Floats

CLOCK = r"\d\d?:\d\d"
LIKE_A_TIME = rf"{CLOCK}|\d[-/.]\d\d?[-/.]\d\d|^1\d{{9}}(?:\d{{3}})?$"
BLANKS = ("", "-", "na", "n/a", "#n/a", "nan", "null", "none")
DATE_ORDERS = ("day-first", "month-first")

_GAPS = " '\u2019\u00a0\u2009\u202f"  # what may stand between thousands, whatever the decimal mark
_MINUS = "\u2212"
_ISO = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d.*)?"
_PLAIN_DATES = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y")
_NAMED_DATES = ("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d %Y", "%B %d %Y")
_ORDERED_DATES = {
    "day-first": ("%d/%m/%Y", "%d/%m/%y", "%d-%m-%Y"),
    "month-first": ("%m/%d/%Y", "%m/%d/%y", "%m-%d-%Y"),
}
_CLOCKS = ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p", "%I:%M%p", "%I %p")
_ZONES = ("", "%z", " %z", " UTC", " GMT")


def plain_numbers(text: pd.Series) -> Floats | None:
    """The quick way, for a column of digits alone, which reads the same in every convention."""
    cells = pa.array(text)
    return np.array(cells.cast(pa.float64())) if pc.all(pc.ascii_is_decimal(cells)).as_py() else None


def read_numbers(text: pd.Series, decimal: str) -> Floats:
    """The numbers, with `decimal` as the decimal mark; NaN where a cell is not one."""
    between = _GAPS + ("," if decimal == "." else ".")
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{between}][0-9]{{3}})+)"
    number = rf"[-+{_MINUS}]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    digits = text.where(text.str.fullmatch(number), "nan")
    if digits.str.contains(f"[{between},{_MINUS}]").any():
        digits = digits.str.replace(f"[{between}]", "", regex=True)
        digits = digits.str.replace(",", ".").str.replace(_MINUS, "-")
    return np.array(pa.array(digits).cast(pa.float64()))


def has_offset(text: pd.Series) -> Bools:
    return text.str.contains(r":\d\d.*(?:Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)$", case=False).to_numpy(bool)


def read_times(text: pd.Series, order: str) -> pd.Series:
    """The times, in UTC where an offset is given; NaT at the first cell that is not one, and maybe later."""
    times = _parse(text.where(text.str.fullmatch(_ISO)), "ISO8601")
    if times.isna().any():
        text = text.str.replace("[,\\s\u00a0\u202f]+", " ", regex=True)
        dates = (*_PLAIN_DATES, *_ORDERED_DATES[order], *_NAMED_DATES)
        layouts = [*map("".join, product(dates, " T", _CLOCKS, _ZONES)), *dates, *_CLOCKS]
        while times.isna().any():
            unread = text[times.isna()]
            layout = _first_that_fits(unread.iloc[0], layouts)
            if layout is None:
                break
            layouts.remove(layout)
            times[times.isna()] = _parse(unread, layout)
    return times


def _parse(text: pd.Series, layout: str) -> pd.Series:
    return pd.to_datetime(text, format=layout, errors="coerce", utc=True).dt.as_unit("us")


def _first_that_fits(text: str, layouts: list[str]) -> str | None:
    marks = _marks(text)
    for layout in layouts if any(map(str.isdigit, text)) else ():
        # Trying a layout compiles it, so first compare the punctuation; an offset may add a colon.
        if marks in (_marks(layout), _marks(layout.replace("%z", ":"))):
            with suppress(ValueError):
                datetime.strptime(text, layout)
                return layout
    return None


def _marks(text: str) -> str:
    return re.sub("[^/.:]", "", text)
