"""Prices come as a table, or as a JSON feed such as ComEd's."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from ...errors import InputError, blaming
from ...names import simplified
from ...storage import MEGABYTE, read_json
from .clock import TIME
from .table import Table, TableSource, read_table

PRICE = ("price", "prices", "cost", "rate", "tariff", "lmp", "value")
_MAX_FEED_BYTES = 100 * MEGABYTE  # eight years of prices


def read_price_table(source: TableSource, expect: list[str], decimal: str | None = None) -> Table:
    """Any table, or a JSON feed: an array of readings, bare or under `items`."""
    if not isinstance(source, str | Path) or Path(source).suffix.lower() != ".json":
        return read_table(source, expect, name="prices", decimal=decimal).without_total()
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
    return replace(read_table(frame), source=str(source), row_word="item")
