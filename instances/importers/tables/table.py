"""The one reader of tables as people save them. docs/data.md lists what it accepts."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ...arrays import LARGEST_NUMBER, Bools, Floats
from ...errors import InputError, blaming, known
from ...names import simplified
from .rows import TEXT, read_text, read_workbook
from .spellings import BLANKS, DATE_ORDERS, has_offset, plain_numbers, read_numbers, read_times

TableSource: TypeAlias = str | Path | pd.DataFrame

_EPOCH_SECONDS = (1e8, 1e10)  # 1973 to 2286, so that the size of a number gives its unit
_YEARS = (1800, 2250)
_TOTALS = ("total", "totals", "grandtotal", "sum")


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Named columns. A name matches in any letter case and spacing, and errors point at the line."""

    source: str
    cells: pd.DataFrame  # indexed by line; text, or a DataFrame's own numbers and times
    decimal: str | None = None  # the user's word on numbers that can be read two ways
    usual_decimal: str | None = None  # what the kind of file suggests, where no cell shows it
    row_word: str = "line"
    aliases: Mapping[str, str] = field(default_factory=dict)  # a name, and the header that answers to it

    def __len__(self) -> int:
        return len(self.cells)

    def __repr__(self) -> str:
        return f"{self.source}: {len(self):,} rows of {listed(self.columns)}"

    @cached_property
    def columns(self) -> list[str]:
        """The headers. One that is empty in the file is called `unnamed 1`, by its position."""
        return list(self.cells.columns)

    def find(self, *names: str) -> str | None:
        """The header of the first of `names` that the table has."""
        for name in names:
            if name in self.aliases:
                return self.aliases[name]
            matches = self._headers.get(simplified(name), [])
            matches = [header for header in matches if header == name] or matches
            if len(matches) > 1:
                raise self.error(f"it has {len(matches)} columns called {name!r}; rename or remove one")
            if matches:
                return matches[0]
        return None

    def column(self, *names: str) -> str:
        """Like `find`, but the column must be there."""
        header = self.find(*names)
        if header is None:
            wanted = " or ".join(map(repr, names[:3]))
            raise self.error(f"it needs a column called {wanted}, but has {listed(self.columns)}")
        return header

    def rows(self, keep: ArrayLike) -> Self:
        """The rows that a mask or a list of positions selects, with their line numbers."""
        return replace(self, cells=self.cells.iloc[np.asarray(keep)])

    def without(self, headers: Iterable[str]) -> Self:
        return replace(self, cells=self.cells.drop(columns=list(headers)))

    def without_total(self) -> Self:
        """Without the last row, if it is the sum that a spreadsheet puts there."""
        label = next((cell for cell in self.cells.iloc[-1] if isinstance(cell, str) and cell), "")
        is_total = len(self) > 1 and simplified(label) in _TOTALS
        return replace(self, cells=self.cells.iloc[:-1]) if is_total else self

    def calling(self, header: str | None, name: str) -> Self:
        """The table in which the column `header`, if one is given, also answers to `name`."""
        return replace(self, aliases={**self.aliases, name: self.column(header)}) if header else self

    def text(self, name: str) -> NDArray[np.object_]:
        """A column as strings without surrounding spaces; an empty cell is ''."""
        return self.strings(name).to_numpy(object)

    def strings(self, name: str) -> pd.Series:
        """Like `text`, as a compact pandas column."""
        return self.cells[self.column(name)].astype(TEXT).fillna("")

    def blank(self, name: str) -> Bools:
        """Where a column is empty, or says NA, null or the like."""
        return self.strings(name).str.lower().isin(BLANKS).to_numpy(bool)

    def numbers(
        self, name: str, *, empty: float | None = None, largest: float = LARGEST_NUMBER, counts: bool = False
    ) -> Floats:
        """A column as finite numbers. A blank cell becomes `empty`, or is an error without it.

        `counts` are at least 0, and among plain ones 1,234 is a thousand unless the file shows otherwise.
        """
        cells = self.cells[self.column(name)]
        if pd.api.types.is_any_real_numeric_dtype(cells):
            values = cells.to_numpy(float, na_value=np.nan, copy=True)
        else:
            values = self._read_numbers(name, counts)
        self.refuse(counts & (values < 0), name, "must be at least 0")
        self.refuse(np.abs(values) > largest, name, f"is too large; the limit is {largest:g}")
        if empty is None:
            self.refuse(np.isnan(values), name, "is empty; fill it in or remove the row")
        else:
            values[np.isnan(values)] = empty
        return values

    def whole_numbers(self, name: str, *, empty: float | None = None) -> Floats:
        values = self.numbers(name, empty=empty, counts=True)
        self.refuse(values % 1 > 0, name, "must be a whole number")
        return values

    def times(self, name: str, *, date_order: str | None = None) -> pd.DatetimeIndex:
        """A column as times: with a time zone where the cells have offsets or count from 1970, else without.

        `date_order` is day-first or month-first, and is needed only if every date can be read both ways.
        A time of day without a date falls on 1 January 1900.
        """
        times = self._read_times(name, date_order)
        first, last = _YEARS
        self.refuse((times.year < first) | (times.year > last), name, f"is not between {first} and {last}")
        return times

    def is_numeric(self, name: str) -> bool:
        """Whether most of a column's first cells, blank ones aside, are numbers."""
        top = replace(self, cells=self.cells[[self.column(name)]].head(1000))
        text = top.strings(name)[~top.blank(name)]
        unread = np.isnan(read_numbers(text, ".")) & np.isnan(read_numbers(text, ","))
        return bool(2 * unread.sum() < len(text))

    def refuse(self, bad: ArrayLike, name: str, problem: str) -> None:
        """Raise for the first row that `bad` marks: "FILE: line 7, column 'name': 'value' PROBLEM"."""
        for row in np.flatnonzero(bad)[:1]:
            value = self.strings(name).iloc[row]
            place = f"{self.row_word} {self.cells.index[row]}, column {self.column(name)!r}"
            raise self.error(f"{place}: {_shortened(value)} {problem}")

    def error(self, message: str) -> InputError:
        return InputError(f"{self.source}: {message}")

    @cached_property
    def _headers(self) -> dict[str, list[str]]:
        headers: dict[str, list[str]] = {}
        for header in self.columns:
            headers.setdefault(simplified(header), []).append(header)
        return headers

    def _read_numbers(self, name: str, counts: bool) -> Floats:
        text = self.strings(name)
        if (plain := plain_numbers(text)) is not None:
            return plain
        marked = text.str.contains("[.,]").to_numpy(bool)
        point = read_numbers(text, ".")
        comma = read_numbers(text, ",") if marked.any() else point
        values = min(point, comma, key=lambda reading: np.isnan(reading).sum())
        if np.isnan(values).any():
            self.refuse(np.isnan(values) & ~self.blank(name), name, "is not a number; write it like 1234.5")
        differ = (point != comma) & ~np.isnan(values)
        if not differ.any() or np.isnan(point).sum() != np.isnan(comma).sum():
            return values
        # Such as 1.234 or 1,234, with nothing else in the column to tell a thousand from one.
        marks = {self.decimal} if self.decimal else self._decimal_marks
        if not marks and counts and (~marked & (values > 0)).any():
            marks = {mark for mark, read in ((".", point), (",", comma)) if not (read % 1 > 0).any()}
        if not marks and self.usual_decimal and not text.str.contains(",").any():
            marks = {self.usual_decimal}
        if len(marks) != 1:
            fix = "give the decimal mark (--decimal), or write it without a thousands separator"
            self.refuse(differ, name, f"can be read two ways; {fix}")
        return point if marks == {"."} else comma

    @cached_property
    def _decimal_marks(self) -> set[str]:
        """The marks shown by cells that are a number in one convention only."""
        top = self.cells.head(max(1, 200_000 // len(self.columns))).select_dtypes(TEXT)
        text = pd.concat([column for _, column in top.items()], ignore_index=True)
        point, comma = (~np.isnan(read_numbers(text, mark)) for mark in ".,")
        return {mark for mark, shown in ((".", point & ~comma), (",", comma & ~point)) if shown.any()}

    def _read_times(self, name: str, date_order: str | None) -> pd.DatetimeIndex:
        cells = self.cells[self.column(name)]
        if pd.api.types.is_datetime64_any_dtype(cells):
            self.refuse(cells.isna(), name, "is empty; fill it in or remove the row")
            return pd.DatetimeIndex(cells).as_unit("us")
        self.refuse(self.blank(name), name, "is empty; fill it in or remove the row")
        if self.is_numeric(name):
            return self._epoch_times(name)
        codes, distinct = pd.factorize(self.strings(name))
        text = pd.Series(distinct)
        slashed = text.str.match(r"\d\d?[-/]\d").any()
        orders = [known(date_order, DATE_ORDERS, "date order")] if date_order else DATE_ORDERS[: 1 + slashed]
        readings = [read_times(text, order) for order in orders]
        times = max(readings, key=lambda reading: reading.notna().cummin().sum())
        self.refuse(times.isna().to_numpy()[codes], name, "is not a time; write it like 2024-03-31 08:15")
        for other in readings:
            if other.notna().all():
                fix = "write it like 2024-03-31, or give the date order: day-first or month-first"
                self.refuse((other != times).to_numpy()[codes], name, f"can be read two ways; {fix}")
        zoned = has_offset(text)[codes]
        if zoned.any():
            self.refuse(~zoned, name, "has no UTC offset, while others have; give one to all or to none")
        return pd.DatetimeIndex(times if zoned.any() else times.dt.tz_localize(None))[codes]

    def _epoch_times(self, name: str) -> pd.DatetimeIndex:
        values, (low, high) = self.numbers(name), _EPOCH_SECONDS
        per_second = 1000 if np.median(values) > high else 1
        outside = (values < low * per_second) | (values > high * per_second)
        fix = (
            "write it like 2024-03-31 08:15, as seconds or milliseconds since 1970, or head the column 'slot'"
        )
        self.refuse(outside, name, f"is not a time; {fix}")
        microseconds = np.round(values * (1e6 / per_second)).astype("datetime64[us]")
        return pd.DatetimeIndex(microseconds, tz="UTC")


def read_table(
    source: TableSource, expect: Iterable[str] = (), *, name: str = "table", decimal: str | None = None
) -> Table:
    """Read a CSV file with any usual separator, an .xlsx workbook or a DataFrame.

    `expect` lists headers that may be there; they tell the header from titles above it, and pick the sheet.
    `name` stands for a DataFrame in errors. `decimal` is "." or ",", for numbers that can be read both ways.
    """
    if decimal not in (None, ".", ","):
        raise InputError(f"the decimal mark must be '.' or ',', not {decimal!r}")
    if isinstance(source, pd.DataFrame):
        return _tidy(Table(f"the {name} DataFrame", _own_cells(source), decimal, ".", "row"))
    if not isinstance(source, str | Path):
        raise InputError(f"{name} must be a path or a DataFrame, not {type(source).__name__}")
    path, expected = Path(source), set(map(simplified, expect))
    with blaming(path):
        if path.suffix.lower() in (".xlsx", ".xlsm"):
            table = Table(str(path), read_workbook(path, expected), decimal, None, "row")
        else:
            cells, separator = read_text(path, expected)
            table = Table(str(path), cells, decimal, "." if separator == "," else None)
    return _tidy(table)


def listed(names: Iterable[str], most: int = 12) -> str:
    names = list(names)
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(_shortened, names[:most])) + rest


def _shortened(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:37] + "...")


def _own_cells(frame: pd.DataFrame) -> pd.DataFrame:
    """Numbers and times stay as they are, the rest becomes text, and a meaningful index becomes a column."""
    counts_rows = frame.index.names == [None] and pd.api.types.is_integer_dtype(frame.index)
    if not counts_rows:
        frame = frame.rename_axis([name or "" for name in frame.index.names])
    frame = frame.reset_index(drop=counts_rows, allow_duplicates=True).infer_objects()
    columns = {
        at: column if column.dtype.kind in "iufM" else column.astype(TEXT).fillna("").str.strip()
        for at, (_, column) in enumerate(frame.items())
    }
    return pd.DataFrame(columns).set_axis(list(map(str, frame.columns)), axis="columns")


def _tidy(table: Table) -> Table:
    """Drop empty rows and empty unnamed columns, and trim the headers."""
    cells = table.cells
    filled = np.zeros(cells.shape, bool, order="F")
    for at, (_, column) in enumerate(cells.items()):
        filled[:, at] = column != "" if column.dtype == TEXT else column.notna()
    if not filled.any():
        raise table.error("it has no rows below the header")
    headers = [" ".join(header.split()) for header in cells.columns]
    wanted = filled.any(axis=0) | np.array(headers, dtype=object).astype(bool)
    cells = cells.set_axis(
        [header or f"unnamed {at}" for at, header in enumerate(headers, 1)], axis="columns"
    )
    return replace(table, cells=cells.loc[filled.any(axis=1), wanted])
