"""Tables as files, in which users' text stays text."""

from pathlib import Path
from typing import TYPE_CHECKING

from ..instances.storage import atomic_path

if TYPE_CHECKING:
    import pandas as pd


def save_csv(table: "pd.DataFrame", path: str | Path) -> None:
    """Write atomically. Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    with atomic_path(path) as draft:
        table.map(_defuse).rename(columns=_defuse).to_csv(draft, index=False)


def _defuse(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell
