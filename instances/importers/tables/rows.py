"""Find the table in a text file or a workbook: its separator or sheet, its header, and the rows below."""

import csv
import warnings
import zipfile
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Ints
from ...errors import InputError
from ...names import simplified
from ...storage import MEGABYTE, check_archive, unreadable_as

MAX_TEXT_BYTES = 200 * MEGABYTE
MAX_WORKBOOK_BYTES = 100 * MEGABYTE  # unpacked; TfL's workbook is 10 MB
_MAX_PACKING = 50  # times its own size that a workbook may unpack to; real ones reach about 15
_MAX_SHEET_ROWS = 1_048_576
MAX_CELLS = 15_000_000
MAX_COLUMNS = 16_384
TEXT = pd.StringDtype("pyarrow")
_SEPARATORS = "\t;|,"  # the comma comes last, and so loses ties: it also stands inside numbers
_TOP_ROWS = 60  # the header is among these
_CELLS_A_BATCH = 200_000

Row = tuple[int, list[str]]  # a line number, and the cells


def read_text(path: Path, expected: set[str]) -> tuple[pd.DataFrame, str]:
    """The cells as text, indexed by line, and the separator."""
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise InputError(f"a table may be at most {MAX_TEXT_BYTES // MEGABYTE} MB")
    tally = _tally_bytes(path)
    try:
        headers = {mark: _find_header(_text_rows(path, mark), expected) for mark in _SEPARATORS}
        separator = max(headers, key=lambda mark: headers[mark][0])
        # Quotes may hide separators; such a file has its cells counted as it is read.
        _check_cells(0 if tally[ord('"')] else tally[ord(separator)] + max(tally[list(b"\r\n")]))
        return _gather(_text_rows(path, separator), headers[separator][1]), separator
    except UnicodeDecodeError:
        raise InputError("its encoding is not UTF-8; save it as CSV UTF-8") from None


def read_workbook(path: Path, expected: set[str]) -> pd.DataFrame:
    """The cells as text, indexed by row, of the sheet that has the most expected columns."""
    import openpyxl

    damage = (LookupError, SyntaxError, TypeError, AttributeError, OverflowError)
    with unreadable_as(".xlsx", *damage), path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        limit = min(MAX_WORKBOOK_BYTES, max(5 * MEGABYTE, _MAX_PACKING * path.stat().st_size))
        check_archive(zipfile.ZipFile(file), limit)
        with closing(openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)) as book:
            headers = {sheet.title: _find_header(_sheet_rows(sheet), expected) for sheet in book.worksheets}
            best = max(headers, key=lambda title: headers[title][0])
            matches = headers[best][0][0]
            rivals = [title for title, (score, _) in headers.items() if score[0] == matches]
            if matches and len(rivals) > 1:
                raise InputError(f"the sheets {rivals} all hold such a table; save the right one as CSV")
            return _gather(_sheet_rows(book[best]), headers[best][1], pad=True)


def _tally_bytes(path: Path) -> Ints:
    """How often each byte occurs, in a file that must be lines of text."""
    tally = np.zeros(256, np.int64)
    with path.open("rb") as file:
        for block in iter(lambda: file.read(MEGABYTE), b""):
            if b"\0" in block:
                raise InputError("it has NUL bytes, so it is UTF-16 or not text; save it as CSV UTF-8")
            if len(block) == MEGABYTE and b"\n" not in block and b"\r" not in block:
                raise InputError("it has a line longer than 1 MB")
            tally += np.bincount(np.frombuffer(block, np.uint8), minlength=256)
    return tally


def _check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise InputError(f"a table may have at most {MAX_CELLS:,} cells")


def _text_rows(path: Path, separator: str) -> Iterator[Row]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        reader, line = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True), 1
        try:
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            raise InputError(f"line {line} has a misplaced quote or an overlong cell: {error}") from None


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # the declared size may be anything
    for line, cells in enumerate(sheet.iter_rows(values_only=True), 1):
        if line > _MAX_SHEET_ROWS:
            raise InputError(f"a sheet may have at most {_MAX_SHEET_ROWS:,} rows")
        yield line, ["" if cell is None else _cell_text(cell) for cell in cells]


def _cell_text(cell: object) -> str:
    """A true number never gets exactly three decimals, which would look like the text for a thousand."""
    text = str(cell)
    return f"{text}0" if isinstance(cell, float) and text[-4:-3] == "." and "e" not in text else text


def _width(cells: Sequence[str]) -> int:
    """The number of cells, without the empty ones at the end."""
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1].strip()), 0)


def _find_header(rows: Iterable[Row], expected: set[str]) -> tuple[tuple[int, int, int], int]:
    """How much the rows look like the table that is wanted, and the line of their header.

    The header has the most expected names. Failing that, it is the first row as wide as most rows.
    """
    top: list[Row] = []
    with suppress(InputError):  # the wrong separator misplaces quotes; the right one reports them later
        top.extend(row for row in islice(rows, _TOP_ROWS) if _width(row[1][:MAX_COLUMNS]))
    if not top:
        return (0, 0, 0), 1
    widths = Counter(_width(cells) for _, cells in top)
    usual = max(widths, key=lambda width: (widths[width], width))
    regular = max(Counter(len(cells) for _, cells in top if len(cells) > 1).values(), default=0)

    def fitness(row: Row) -> tuple[int, bool]:
        names = {simplified(cell) for cell in row[1][:MAX_COLUMNS]} if expected else set()
        matches = len(names & expected)
        if matches == 1 and any(name[:1].isdigit() for name in names):
            matches = 0  # it may be a row of data, about a place called Station
        return matches, _width(row[1]) >= usual

    header = max(top, key=fitness)
    fits = all(_width(cells) <= len(header[1]) for line, cells in top if line > header[0])
    return (fitness(header)[0], regular, fits), header[0]


def _gather(rows: Iterator[Row], header_line: int, pad: bool = False) -> pd.DataFrame:
    header = next((cells for line, cells in rows if line >= header_line), [])
    width = _width(header)
    if not width:
        raise InputError("it is empty")
    if width > MAX_COLUMNS:
        raise InputError(f"a table may have at most {MAX_COLUMNS:,} columns")
    lines, batches, batch, count = array("q"), [], [], 0
    for line, cells in rows:
        count += len(cells) or 1
        if len(cells) != width:
            count += max(width - len(cells), 0) if pad and cells else 0
            cells = _fitted(cells, width, line, pad)
        _check_cells(count)
        if cells:
            lines.append(line)
            batch += cells
            if len(batch) > _CELLS_A_BATCH:
                batches.append(_columns(batch, width))
                batch = []
    batches.append(_columns(batch, width))
    columns = {
        at: TEXT.__from_arrow__(pa.chunked_array(parts))
        for at, parts in enumerate(zip(*batches, strict=True))
    }
    frame = pd.DataFrame(columns, index=np.asarray(lines))
    return frame.set_axis(header[:width], axis="columns")


def _columns(cells: list[str], width: int) -> list[pa.Array]:
    return [pc.utf8_trim_whitespace(pa.array(cells[at::width], pa.large_string())) for at in range(width)]


def _fitted(cells: list[str], width: int, line: int, pad: bool) -> list[str]:
    """A row at the header's width, or no cells for an empty line or a comment."""
    if not "".join(cells).strip() or (len(cells) < width and cells[0].startswith("#")):
        return []
    if pad:
        return cells[:width] + [""] * (width - len(cells))
    if len(cells) < width or "".join(cells[width:]).strip():
        fix = "is the file cut short?" if len(cells) < width else "put quotes around a cell with a separator"
        raise InputError(f"line {line} has {len(cells)} cells, but the header has {width}; {fix}")
    return cells[:width]
