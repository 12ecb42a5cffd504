"""The inner loops: wash-off from pavement, and mixing and settling in a tank."""

import math

import numpy as np

from outfall.hydrology.published import Floats
from outfall.hydrology.routing import (
    BED_SEEPED,
    EVAPORATED,
    IN_BED,
    INTAKE,
    PRIMARY,
    SECONDARY,
    SEEPED,
    STORED,
    SURFACE,
    UNDERDRAIN,
)

NO_FLOW_CUFT = 1e-15  # a tank that drains for months passes flows too small to divide by
TRACE = 1e-100  # keeps what is suspended from shrinking into numbers that are slow to work with

# Rows of a tank's account, in each source's pounds (cubic feet for water).
SETTLED, INFILTRATED, FILTERED, SUSPENDED, LEFT_IN_BED = range(5)


def wash_off(
    steps_h: Floats, first_steps: np.ndarray, steps: int, washing_per_h: Floats, decay_per_h: float
) -> Floats:
    """Solves dB/dt = 1 - kB - wB exactly, from B = 1/k. Returns what wB took off, by wet hour and step."""
    washed = np.empty((len(first_steps), steps))
    built = most = 1 / decay_per_h
    dry_from = 0
    for hour, first in enumerate(first_steps):
        built = most + (built - most) * math.exp(-decay_per_h * steps_h[dry_from:first].sum())
        rate, step_h = decay_per_h + washing_per_h[hour], steps_h[first]
        level, fading = 1 / rate, math.exp(-rate * step_h)
        for step in range(steps):
            after = level + (built - level) * fading
            washed[hour, step] = (built + step_h - after) * washing_per_h[hour] * level
            built = after
        dry_from = first + steps
    return washed


def pour(
    first_steps: np.ndarray, steady: Floats, profile: Floats, paved: Floats, water_cuft: Floats, mass: Floats
) -> None:
    """Spreads each wet hour's `steady` loads evenly over its steps; wash-off follows its own decay."""
    hours, steps = paved.shape
    for c in range(len(mass)):
        for hour in range(hours):
            each = steady[c, hour] / steps
            for step in range(steps):
                mass[c, first_steps[hour] + step] += each + profile[c] * paved[hour, step]
                if c == 0:
                    water_cuft[first_steps[hour] + step] += each


def mix(
    water: Floats, steps_h: Floats, settling_ft_h: Floats, filtering: Floats, mass: Floats, bypass: Floats
) -> Floats:
    """Solves dM/dt = W - (Q + fA + vA) M/V exactly in each step, with the step's mean volume and area.

    `mass` is inflow by source, constituent and step, and becomes the primary outflow. The secondary
    outflow goes to `bypass`, or with the primary if that is empty. A constituent's place in
    `settling_ft_h`, which starts with 0 for what is dissolved, is its own modulo that length.
    """
    sources, constituents, steps = mass.shape
    primary, secondary = water[PRIMARY, 1:], water[SECONDARY, 1:]
    seeped, intake, stored = water[SEEPED, 1:], water[INTAKE, 1:], water[STORED]
    has_bed, splits = intake.any(), len(bypass) > 0
    account = np.zeros((5, sources, constituents))
    settling, per_cuft, old_kept, new_kept = (
        np.empty(steps),
        np.empty(steps),
        np.empty(steps),
        np.empty(steps),
    )
    swept = (water[SURFACE, :-1] + water[SURFACE, 1:]) / 2 * steps_h
    flowing, volumes = primary + secondary + seeped + intake, (stored[:-1] + stored[1:]) / 2

    for particle in range(len(settling_ft_h)):
        velocity = settling_ft_h[particle]
        for step in range(steps):
            settling[step] = velocity * swept[step]
            leaving, volume = flowing[step] + settling[step], volumes[step]
            if leaving < NO_FLOW_CUFT:
                per, old, new = 0.0, 1.0, 1.0
            elif stored[step + 1] <= 0 or leaving > 1e9 * volume:
                per, old, new = 1 / leaving, 0.0, 0.0
            else:
                x, per = leaving / volume, 1 / leaving
                if x < 0.03:  # (1 - exp(-x)) / x by its series, good to 1e-10 and quicker
                    new = 1 - x * (1 / 2 - x * (1 / 6 - x * (1 / 24 - x * (1 / 120))))
                else:
                    new = (1 - math.exp(-x)) * volume * per
                old = 1 - x * new
            per_cuft[step], old_kept[step], new_kept[step] = per, old, new

        for c in range(particle, constituents, len(settling_ft_h)):
            for s in range(sources):
                flow = mass[s, c]
                if not flow.any():
                    continue
                suspended = settled = infiltrated = filtered = in_bed = 0.0
                for step in range(steps):
                    arriving = flow[step] + TRACE
                    present = suspended + arriving
                    suspended = suspended * old_kept[step] + arriving * new_kept[step]
                    lost = (present - suspended) * per_cuft[step]
                    settled += lost * settling[step]
                    infiltrated += lost * seeped[step]
                    passed = lost * primary[step]
                    if has_bed:
                        in_bed += lost * intake[step]
                        drained = water[UNDERDRAIN, step + 1]
                        soaked = water[BED_SEEPED, step + 1] + water[EVAPORATED, step + 1]
                        if drained + soaked >= NO_FLOW_CUFT:
                            strength = in_bed / (max(water[IN_BED, step + 1], 0.0) + drained + soaked)
                            infiltrated += strength * soaked
                            filtered += strength * drained * filtering[c]
                            passed += strength * drained * (1 - filtering[c])
                            in_bed -= strength * (drained + soaked)
                    if splits:
                        bypass[s, c, step] = lost * secondary[step]
                    else:
                        passed += lost * secondary[step]
                    flow[step] = passed
                account[SETTLED, s, c], account[INFILTRATED, s, c] = settled, infiltrated
                account[FILTERED, s, c], account[SUSPENDED, s, c] = filtered, suspended
                account[LEFT_IN_BED, s, c] = in_bed
    return account
