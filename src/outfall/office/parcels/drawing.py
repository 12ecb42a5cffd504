"""Parcels as the shapes of an SVG map, which needs no tiles and no script."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from outfall.office.parcels.models import Parcel

WIDTH, MARGIN = 900, 20
LEAST_SPAN_DEGREES = 0.003


@dataclass(frozen=True)
class Shape:
    parcel: Parcel
    points: str  # empty for a parcel that has only a place
    x: int
    y: int


def _extent(ring: list[list[float]]) -> float:
    return math.prod(max(axis) - min(axis) for axis in zip(*ring, strict=True))


def _ring(parcel: Parcel) -> list[list[float]]:
    outline = parcel.outline or {}
    if outline["type"] == "Point":
        return [outline["coordinates"]]
    parts = outline["coordinates"] if outline["type"] == "MultiPolygon" else [outline["coordinates"]]
    return list(max((part[0] for part in parts), key=_extent)[:-1])  # the largest part stands for the whole


def draw(parcels: Sequence[Parcel]) -> tuple[list[Shape], int]:
    """The shapes, north up, and the height of the drawing."""
    if not parcels:
        return [], 0
    longitudes, latitudes = zip(*(point for parcel in parcels for point in _ring(parcel)), strict=True)
    squeeze = math.cos(math.radians(latitudes[0]))
    across, down = (max(longitudes) - min(longitudes)) * squeeze, max(latitudes) - min(latitudes)
    scale = (WIDTH - 2 * MARGIN) / max(across, down, LEAST_SPAN_DEGREES)
    left, north = (WIDTH - across * scale) / 2, max(latitudes)
    west = min(longitudes)
    shapes = []
    for parcel in parcels:
        ring = [(left + (x - west) * squeeze * scale, MARGIN + (north - y) * scale) for x, y in _ring(parcel)]
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in ring) if len(ring) > 1 else ""
        shapes.append(
            Shape(parcel, points, *(round(sum(axis) / len(ring)) for axis in zip(*ring, strict=True)))
        )
    return shapes, round(down * scale) + 2 * MARGIN
