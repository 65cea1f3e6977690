"""A user's own edges, arrivals and prices."""

from .assemble import import_csv

__all__ = ["import_csv"]
