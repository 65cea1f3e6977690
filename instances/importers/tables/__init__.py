"""Tables as people save them, and the numbers, times and places in their columns."""

from .table import Table, TableSource, listed, read_table

__all__ = ["Table", "TableSource", "listed", "read_table"]
