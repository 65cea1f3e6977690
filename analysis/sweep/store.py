"""Finished runs by key, in one SQLite file. Each is its own transaction, so a kill loses none."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ...instances.errors import InputError

# With an exclusive lock the log needs no shared memory, which network file systems lack.
_SET_UP = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS runs (key TEXT PRIMARY KEY, record TEXT NOT NULL);
COMMIT;
"""


class Store(NamedTuple):
    database: sqlite3.Connection

    def get(self, key: str) -> dict[str, Any] | None:
        row = self.database.execute("SELECT record FROM runs WHERE key = ?", [key]).fetchone()
        return row and json.loads(row[0])

    def put(self, key: str, record: dict[str, Any]) -> None:
        with self.database:
            self.database.execute("INSERT OR REPLACE INTO runs VALUES (?, ?)", [key, json.dumps(record)])

    def forget(self, keys: Iterable[str]) -> None:
        with self.database:
            self.database.executemany("DELETE FROM runs WHERE key = ?", ([key] for key in keys))


@contextmanager
def open_store(folder: Path) -> Iterator[Store]:
    path = folder / "runs.sqlite"
    try:
        with closing(sqlite3.connect(path, timeout=1)) as database:
            database.executescript(_SET_UP)
            yield Store(database)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname == "SQLITE_BUSY":
            raise InputError(f"{folder}: another sweep is writing to this folder") from None
        raise InputError(f"{path}: {error}") from None
