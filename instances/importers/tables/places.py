"""Positions on the Earth: read from a table, and measured along its surface."""

import numpy as np

from ...arrays import Floats, Ints
from .table import Table

LATITUDE = ("latitude", "lat")
LONGITUDE = ("longitude", "lon", "lng", "long")
_EARTH_RADIUS_KM = 6371.0088


def has_coordinates(table: Table) -> bool:
    return bool(table.find(*LATITUDE, *LONGITUDE))


def read_coordinates(table: Table) -> Floats:
    """Latitude and longitude in degrees, one row each."""
    columns = []
    for names, limit in ((LATITUDE, 90), (LONGITUDE, 180)):
        header = table.column(*names)
        columns.append(table.numbers(header))
        problem = f"must be from -{limit} to {limit} degrees; are the two columns swapped?"
        table.refuse(np.abs(columns[-1]) > limit, header, problem)
    return np.column_stack(columns)


def distances_km(coordinates: Floats) -> Floats:
    from scipy.spatial.distance import cdist

    points = _on_unit_sphere(coordinates)
    return _arc_km(cdist(points, points))


def nearest(sites: Floats, positions: Floats) -> tuple[Ints, Floats]:
    """The site that is nearest to each position, and how many kilometres away it is."""
    from scipy.spatial import KDTree

    chords, indices = KDTree(_on_unit_sphere(sites)).query(_on_unit_sphere(positions))
    return indices, _arc_km(chords)


def _on_unit_sphere(coordinates: Floats) -> Floats:
    latitude, longitude = np.radians(coordinates).T
    ring = np.cos(latitude)
    return np.column_stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)])


def _arc_km(chords: Floats) -> Floats:
    return 2 * _EARTH_RADIUS_KM * np.arcsin(np.minimum(chords / 2, 1))
