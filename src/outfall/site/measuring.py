"""Areas and distances among shapes that lie in one plane, in feet."""

from collections.abc import Hashable, Iterator, Mapping
from typing import Any, TypeVar

import shapely

Shape = Any  # a shapely geometry
K = TypeVar("K", bound=Hashable)
L = TypeVar("L", bound=Hashable)
GRID_FT = 0.001  # overlays are snapped to it, so that edges drawn on one another leave no slivers


def areal(shape: Shape) -> Shape:
    """Without the lines and points that are left where two shapes only touch."""
    parts = shapely.get_parts(shapely.get_parts(shape))
    return shapely.multipolygons(parts[shapely.get_dimensions(parts) == 2])


def divided(whole: Shape, layers: Mapping[K, Shape]) -> Iterator[tuple[K | None, Shape]]:
    """`whole` in pieces that do not overlap. The earlier of two layers takes what both cover; None, what none does."""
    for key, shape in layers.items():
        if shapely.intersects(whole, shape):
            piece = areal(shapely.intersection(whole, shape, grid_size=GRID_FT))
            if not piece.is_empty:
                yield key, piece
                whole = areal(shapely.difference(whole, shape, grid_size=GRID_FT))
    if not whole.is_empty:
        yield None, whole


def areas_sqft(
    catchment: Shape, covers: Mapping[K, Shape], soils: Mapping[L, Shape]
) -> dict[tuple[K | None, L | None], float]:
    """A catchment's area by cover and soil. The parts add up to the whole."""
    return {
        (cover, soil): float(piece.area)
        for cover, part in divided(catchment, covers)
        for soil, piece in divided(part, soils)
    }


def overlaps_sqft(shapes: Mapping[K, Shape], within: Shape | None = None) -> Iterator[tuple[K, K, float]]:
    """Each two shapes that share some ground, the earlier first."""
    keys, held = list(shapes), list(shapes.values())
    pairs = shapely.STRtree(held).query(held, predicate="intersects").T.tolist() if held else []
    for first, second in sorted(pair for pair in pairs if pair[0] < pair[1]):
        shared = areal(shapely.intersection(held[first], held[second], grid_size=GRID_FT))
        if sqft := float(
            (shared if within is None else shapely.intersection(shared, within, grid_size=GRID_FT)).area
        ):
            yield keys[first], keys[second], sqft
