"""The paper's day, from Transport for London's counts and ComEd's prices."""

from .day import import_london, london_files

__all__ = ["import_london", "london_files"]
