"""Results go to standard output, as tables or one JSON document. Progress goes to standard error."""

import json
import math
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, redirect_stdout
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text


def print_json(document: Any) -> None:
    print(json.dumps(_plain(document), allow_nan=False))


def _plain(value: Any) -> Any:
    """Lists for arrays, and null for a missing or infinite number."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_table(
    headers: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None, text_columns: int = 1
) -> None:
    """The first `text_columns` align left, the rest right. Cells are text, never markup, and never cut."""
    table = Table(title=title and Text(title), title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    for index, header in enumerate(headers):
        table.add_column(Text(header), justify="left" if index < text_columns else "right", overflow="fold")
    for row in rows:
        table.add_row(*(Text(number(cell) if isinstance(cell, float) else str(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 160).print(table)


def number(value: float) -> str:
    """As the reports' tables show it."""
    from ..analysis.tables import cell_text

    return cell_text(value)


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def prints_as_notes() -> AbstractContextManager:
    """A user's policy or learner may print, which must not spoil the results."""
    return redirect_stdout(sys.stderr)


@contextmanager
def status(message: str) -> Iterator[Callable[[str], None]]:
    """Say what the command is waiting for. The function that it yields adds the latest detail."""
    console = Console(stderr=True)
    if console.is_terminal:
        with console.status(Text(message)) as spinner:
            yield lambda detail: spinner.update(Text(f"{message}: {detail}"))
    else:
        note(message)
        yield _at_most_once_a_second()


def _at_most_once_a_second() -> Callable[[str], None]:
    last = time.monotonic()

    def report(detail: str) -> None:
        nonlocal last
        if time.monotonic() - last >= 1:
            last = time.monotonic()
            note(f"  {detail}")

    return report
