"""How long a practice that is full to its lowest outlet takes to soak away."""

import math
from dataclasses import dataclass

import numpy as np

from outfall.core.units import SECONDS_PER_HOUR
from outfall.hydrology.bed import Bed, bed_step
from outfall.hydrology.compiled import compiled
from outfall.hydrology.network import Tank

_STEP_H = 0.05
_LONGEST_H = 30 * 24
_DRAINED_FT = 0.001


@dataclass(frozen=True)
class Drawdown:
    """Infinite where the water stays over 30 days."""

    surface_h: float
    total_h: float


def _through_bed(bed: Bed, ponded_cuft: float) -> tuple[float, float]:
    """From a saturated bed. Soil drains ever more slowly, so the total ends when the gravel is empty."""
    ponded, surface_h = ponded_cuft / bed.area_sqft, 0.0
    soil, gravel = bed.porosity * bed.soil_depth_ft, bed.gravel_depth_ft * bed.gravel_voids
    # With no gravel, water stands in the soil until it percolates more slowly than the ground takes it.
    for step in range(1, round(_LONGEST_H / _STEP_H)):
        surface_h = step * _STEP_H if ponded > 1e-9 else surface_h
        soil, gravel, intake, drain, seeped, _ = bed_step(bed, soil, gravel, ponded, ponded, 0.0, _STEP_H)
        ponded -= intake
        keeping_up = seeped < bed.exfiltration_ft_h * _STEP_H or (drain > 0 and bed.exfiltration_ft_h == 0)
        lowest = 0.0 if bed.exfiltration_ft_h else bed.drain_level_ft * bed.gravel_voids
        if ponded <= 1e-9 and gravel <= lowest + _DRAINED_FT and keeping_up:
            return surface_h, step * _STEP_H
    return math.inf if ponded > 1e-9 else surface_h, math.inf


def drawdown(tank: Tank, full_elev_ft: float) -> Drawdown:
    table = tank.table
    full_cuft = table.volume_at(full_elev_ft)
    if tank.bed.area_sqft:
        return Drawdown(*compiled(_through_bed)(Bed(*map(float, tank.bed)), full_cuft))
    layers = np.diff(np.minimum(table.volume_cuft, full_cuft))
    rates = ((table.exfiltration_cfs[1:] + table.exfiltration_cfs[:-1]) / 2)[layers > 0]
    hours = float((layers[layers > 0] / rates).sum()) / SECONDS_PER_HOUR if rates.all() else math.inf
    hours = hours if hours <= _LONGEST_H else math.inf
    return Drawdown(hours, hours)
