"""Limits on the design of each type of practice. A pack sets those that it wants checked."""

from dataclasses import dataclass
from typing import Literal

from outfall.core.schema import Count, NonNegative
from outfall.ordinance.provision import Key

Bound = Literal["at_least", "at_most", "over"]


@dataclass(frozen=True)
class DesignLimit:
    measure: str
    bound: Bound
    label: str
    key: Key[float]


_MEASURES = {
    "mean_pool_depth_ft": ("ft", "Mean pool depth"),
    "safety_shelf_width_ft": ("ft", "Safety shelf width"),
    "safety_shelf_slope": ("H:1V", "Safety shelf slope"),
    "safety_shelf_depth_ft": ("ft", "Water over the safety shelf"),
    "length_to_width": (":1", "Length to width"),
    "width_ft": ("ft", "Width"),
    "ponding_depth_in": ("in", "Ponding depth"),
    "surface_drawdown_h": ("h", "Surface drawdown"),
    "total_drawdown_h": ("h", "Total drawdown"),
    "soil_depth_in": ("in", "Engineered soil depth"),
    "soil_conductivity_in_h": ("in/h", "Engineered soil conductivity"),
    "sand_pct": ("%", "Sand in the engineered soil"),
    "compost_pct": ("%", "Compost in the engineered soil"),
    "drainage_ac": ("ac", "Drainage area"),
    "gravel_depth_in": ("in", "Aggregate depth"),
    "run_on_ratio": (":1", "Run-on from roads and parking"),
}
_BOUNDS: dict[str, Bound] = {"least": "at_least", "most": "at_most", "over": "over"}
_SOAKING = "most_ponding_depth_in most_surface_drawdown_h most_total_drawdown_h"
_CHECKS = {
    "wet_pond": "least_mean_pool_depth_ft least_safety_shelf_width_ft least_safety_shelf_slope "
    "most_safety_shelf_depth_ft least_length_to_width",
    "infiltration_basin": f"{_SOAKING} over_width_ft",
    "dry_pond": "most_total_drawdown_h",
    "infiltration_trench": "most_total_drawdown_h",
    "underground_storage": "most_total_drawdown_h",
    "bioretention": f"{_SOAKING} least_soil_depth_in most_soil_conductivity_in_h least_sand_pct most_sand_pct "
    "least_compost_pct most_compost_pct most_drainage_ac",
    "rain_garden": f"{_SOAKING} most_soil_conductivity_in_h",
    "permeable_pavement": "most_total_drawdown_h least_gravel_depth_in most_run_on_ratio",
}


def _limit(practice: str, check: str) -> DesignLimit:
    side, measure = check.split("_", 1)
    unit, label = _MEASURES[measure]
    meaning = f"{practice.replace('_', ' ')}, {label.lower()}: {_BOUNDS[side].replace('_', ' ')} this"
    return DesignLimit(
        measure,
        _BOUNDS[side],
        label,
        Key(f"stormwater.design.{practice}.{check}", NonNegative, unit, meaning),
    )


DESIGN_LIMITS = {
    practice: [_limit(practice, c) for c in checks.split()] for practice, checks in _CHECKS.items()
}
DRY_SPILLWAY = Key[int](
    "stormwater.design.wet_pond.spillway_dry_in_yr",
    Count,
    "yr",
    "the storm that should not reach a wet pond's spillway",
)
