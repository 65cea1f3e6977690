"""Tables as files, in which users' text stays text."""

import math
from collections.abc import Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..instances.storage import atomic_path

if TYPE_CHECKING:
    import pandas as pd

_LATEX = str.maketrans(
    {symbol: f"\\{symbol}" for symbol in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " ", "\r": " "}
    | {"[": "{[}", "*": "{*}"}  # at the start of a row, they would be options of the line break before it
)


def save_csv(table: "pd.DataFrame", path: str | Path) -> None:
    """Write atomically. Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    with atomic_path(path) as draft:
        table.map(_defuse).rename(columns=_defuse).to_csv(draft, index=False)


def save_latex(table: "pd.DataFrame", path: str | Path, formats: Mapping[str, str] | None = None) -> None:
    """Write a `tabular` for the booktabs package, atomically. Columns of sentences wrap."""
    rows = as_text(table, formats)
    is_prose = [any(len(row[place]) > 40 for row in rows) for place in range(table.shape[1])]
    wrapped = rf"p{{{0.5 / max(1, sum(is_prose)):.2f}\linewidth}}"
    columns = "".join(
        "r" if numeric else wrapped if prose else "l"
        for numeric, prose in zip(number_columns(table), is_prose, strict=True)
    )
    header, *body = (
        " & ".join(str(cell).translate(_LATEX) for cell in row) + r" \\" for row in [table.columns, *rows]
    )
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", header, r"\midrule", *body, r"\bottomrule"]
    with atomic_path(path) as draft:
        draft.write_text("\n".join([*lines, r"\end{tabular}", ""]), encoding="utf-8", errors="replace")


def as_text(table: "pd.DataFrame", formats: Mapping[str, str] | None = None) -> list[list[str]]:
    """The rows as a reader sees them. `formats` holds format specifications by column, such as ".1%"."""
    specifications = [(formats or {}).get(column) for column in table.columns]
    filled = table.astype(object).where(table.notna(), "-")
    return [list(map(cell_text, row, specifications)) for row in filled.itertuples(index=False)]


def cell_text(cell: Any, specification: str | None = None) -> str:
    """By default, two decimals for numbers of everyday size and significant digits for the rest."""
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if not isinstance(cell, Real):
        return str(cell)
    if math.isnan(cell):
        return "-"
    everyday = "d" if isinstance(cell, Integral) else ",.2f" if 1 <= abs(float(cell)) < 1e10 else ".4g"
    return format(cell, specification or everyday)


def number_columns(table: "pd.DataFrame") -> list[bool]:
    return [dtype.kind in "iuf" for dtype in table.dtypes]


def _defuse(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell
