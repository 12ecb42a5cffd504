"""Storage and outflow by water level, for ponds and for open channels."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import AfterValidator, Field

from outfall.core.schema import NonNegative, Number, Schema
from outfall.core.units import INCHES_PER_FOOT, SECONDS_PER_HOUR, SQFT_PER_ACRE
from outfall.hydrology.published import Floats
from outfall.hydrology.travel_time import manning_fps

STEP_FT = 0.01
DEEPEST_FT = 200


class StageTable(NamedTuple):
    """Row 0 repeats row 1 with no outflow, so that an empty tank passes what it is given and no more."""

    elev_ft: Floats
    volume_cuft: Floats
    surface_sqft: Floats
    primary_cfs: Floats
    secondary_cfs: Floats
    exfiltration_cfs: Floats

    def volume_at(self, elev_ft: float) -> float:
        return float(np.interp(elev_ft, self.elev_ft, self.volume_cuft))

    def surface_at(self, elev_ft: float) -> float:
        return float(np.interp(elev_ft, self.elev_ft, self.surface_sqft))


class Stage(Schema):
    elev_ft: Number
    area_sqft: NonNegative


class RatingRow(Schema):
    elev_ft: Number
    flow_cfs: NonNegative
    storage_acft: NonNegative


def _check_rising(elevations: Sequence[float]) -> None:
    for row, (low, high) in enumerate(pairwise(elevations), start=2):
        if high <= low:
            raise ValueError(
                f"Out of order: row {row} ({high:g} ft) is not above row {row - 1} ({low:g} ft). "
                "List the rows from the bottom up, each higher than the last."
            )
    if elevations[-1] - elevations[0] > DEEPEST_FT:
        raise ValueError(f"The table is over {DEEPEST_FT} ft deep. Check its elevations.")


def _check_stages(stages: tuple[Stage, ...]) -> tuple[Stage, ...]:
    _check_rising([stage.elev_ft for stage in stages])
    if not any(stage.area_sqft for stage in stages):
        raise ValueError("Every area is zero. Give the area at each elevation.")
    return stages


def _check_rating(rating: tuple[RatingRow, ...]) -> tuple[RatingRow, ...]:
    _check_rising([row.elev_ft for row in rating])
    for low, high in pairwise(rating):
        if high.flow_cfs < low.flow_cfs or high.storage_acft < low.storage_acft:
            raise ValueError(
                f"Flow or storage falls at {high.elev_ft:g} ft. Give running totals from the bottom up."
            )
    return rating


Stages = Annotated[tuple[Stage, ...], Field(min_length=2), AfterValidator(_check_stages)]
Rating = Annotated[tuple[RatingRow, ...], Field(min_length=2), AfterValidator(_check_rating)]


class Volume(Schema):
    name: str = ""
    voids_pct: Annotated[Number, Field(gt=0, le=100)] = 100
    storage: Stages


def levels_between(bottom: float, top: float, breaks: Iterable[float]) -> Floats:
    """Every 0.01 ft, and each level at which a shape or an outlet begins."""
    steps = np.linspace(bottom, top, min(math.ceil((top - bottom) / STEP_FT), 5000) + 1)
    exact = np.array([*{bottom, top, *(level for level in breaks if bottom < level < top)}])
    apart = np.abs(steps - exact[:, None]).min(axis=0) > 1e-6
    return np.sort(np.concatenate([steps[apart], exact]), kind="stable")


def storage_by_level(volumes: Sequence[Volume], levels: Floats) -> tuple[Floats, Floats, Floats]:
    """Water volume (by average end area), water surface, and the footprint wetted so far."""
    stored, surface, footprint = (np.zeros_like(levels) for _ in range(3))
    for volume in volumes:
        elevations = [stage.elev_ft for stage in volume.storage]
        area = np.interp(levels, elevations, [stage.area_sqft for stage in volume.storage])
        within = (levels[:-1] >= elevations[0]) & (levels[1:] <= elevations[-1])
        stored[1:] += (
            np.cumsum(within * np.diff(levels) * (area[:-1] + area[1:]) / 2) * volume.voids_pct / 100
        )
        # A level belongs to the layer below it, so volumes that are stacked share no level.
        wet = area * np.append(within[0], within)
        surface += wet * volume.voids_pct / 100
        footprint += wet
    return stored, surface, np.maximum.accumulate(footprint)


def exfiltration_cfs(
    levels: Floats, footprint: Floats, rate_in_h: float, groundwater_ft: float | None
) -> Floats:
    """Rate x area; over groundwater, each ring of the bed has the gradient (level - gw) / (bed - gw)."""
    rate_fps = rate_in_h / INCHES_PER_FOOT / SECONDS_PER_HOUR
    if groundwater_ft is None:
        return rate_fps * footprint
    rings = np.diff(footprint, prepend=0.0)
    return rate_fps * (levels - groundwater_ft) * np.cumsum(rings / (levels - groundwater_ft))


def stage_table(levels: Floats, stored: Floats, surface: Floats, *outflows: Floats) -> StageTable:
    """`outflows` are primary, secondary and exfiltration. Routing needs each never to fall."""
    columns = np.zeros((len(StageTable._fields), len(levels) + 1))
    columns[:, 1:] = levels, stored, surface, *map(np.maximum.accumulate, outflows)
    columns[:3, 0] = columns[:3, 1]
    return StageTable(*columns)


def rating_table(
    rating: Sequence[RatingRow], exfiltration_in_h: float, groundwater_ft: float | None
) -> StageTable:
    elevations = [row.elev_ft for row in rating]
    levels = levels_between(elevations[0], elevations[-1], elevations)
    stored = np.interp(levels, elevations, [row.storage_acft * SQFT_PER_ACRE for row in rating])
    layers = np.diff(stored) / np.diff(levels)
    surface = np.append(layers[0], layers)
    flow = np.interp(levels, elevations, [row.flow_cfs for row in rating])
    seepage = exfiltration_cfs(levels, np.maximum.accumulate(surface), exfiltration_in_h, groundwater_ft)
    return stage_table(levels, stored, surface, flow, np.zeros_like(levels), seepage)


class Trapezoid(NamedTuple):
    length_ft: float
    bottom_width_ft: float
    side_slope: float  # horizontal to 1 vertical
    depth_ft: float
    slope: float
    n: float

    def section_sqft(self, depth_ft: float) -> float:
        return depth_ft * (self.bottom_width_ft + self.side_slope * depth_ft)

    def velocity_fps(self, depth_ft: float) -> float:
        perimeter = self.bottom_width_ft + 2 * depth_ft * math.hypot(1, self.side_slope)
        return manning_fps(self.n, self.section_sqft(depth_ft) / perimeter, self.slope) if depth_ft else 0.0

    def normal_depth_ft(self, flow_cfs: float) -> float:
        """By bisection, taking the banks as high as they need to be."""
        low, high = 0.0, float(DEEPEST_FT)
        for _ in range(50):
            depth = (low + high) / 2
            low, high = (
                (depth, high)
                if self.section_sqft(depth) * self.velocity_fps(depth) < flow_cfs
                else (low, depth)
            )
        return low


def channel_table(channel: Trapezoid, exfiltration_in_h: float) -> StageTable:
    """A reach at normal depth, as one tank. Its levels are depths above the bed."""
    depths = channel.depth_ft * np.linspace(0, 1, 200) ** 2  # most of a season's flow is very shallow
    section = np.array([channel.section_sqft(depth) for depth in depths.tolist()])
    flow = section * np.array([channel.velocity_fps(depth) for depth in depths.tolist()])
    surface = channel.length_ft * (channel.bottom_width_ft + 2 * channel.side_slope * depths)
    seepage = exfiltration_cfs(depths, surface, exfiltration_in_h, None)
    return stage_table(depths, section * channel.length_ft, surface, flow, np.zeros_like(flow), seepage)
