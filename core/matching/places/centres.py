"""Where each commune is. See NOTICE for the source, and `build.py` to refresh it."""

import gzip
from collections.abc import Iterable
from functools import cache
from math import asin, cos, radians, sin, sqrt
from pathlib import Path

CENTRES = Path(__file__).with_name("centres.tsv.gz")
_EARTH_RADIUS_KM = 6371

Point = tuple[float, float]  # latitude and longitude, in radians


@cache
def centres() -> dict[str, Point]:
    lines = map(str.split, gzip.decompress(CENTRES.read_bytes()).decode().splitlines())
    return {code: (radians(float(latitude)), radians(float(longitude))) for code, latitude, longitude in lines}


def _distance_km(one: Point, other: Point) -> float:
    haversine = sin((one[0] - other[0]) / 2) ** 2 + cos(one[0]) * cos(other[0]) * sin((one[1] - other[1]) / 2) ** 2
    return 2 * _EARTH_RADIUS_KM * asin(sqrt(haversine))


def communes_around(codes: Iterable[str], radius_km: float) -> list[str]:
    """The communes whose centre is within that distance of the middle of these, such as a city's arrondissements."""
    if not (points := [centres()[code] for code in codes if code in centres()]):
        return []
    middle = (sum(point[0] for point in points) / len(points), sum(point[1] for point in points) / len(points))
    return [code for code, centre in centres().items() if _distance_km(middle, centre) <= radius_km]
