"""The steps that every node of a season shares: short while it rains, and longer as tanks drain."""

import math

import numpy as np

from outfall.hydrology.published import Floats

WET_STEPS = 6  # an hour
# The dry hours at which each length of step starts and ends, and the length.
_DRY_STEPS_H = (
    (0.0, 1.0, 1 / 6),
    (1.0, 4.0, 1 / 2),
    (4.0, 24.0, 1.0),
    (24.0, 72.0, 3.0),
    (72.0, math.inf, 12.0),
)


def clock(wet: np.ndarray, hours: int, refinement: int) -> tuple[Floats, np.ndarray]:
    """Every step's length, and the first step of each wet hour."""
    each = WET_STEPS * refinement
    steps_h, first_steps = np.empty(hours * each), np.empty(len(wet), np.int64)
    now = 0
    for index in range(len(wet) + 1):  # a dry spell before the first wet hour, and one after each
        dry_h = wet[index] if index < len(wet) else hours
        if index:
            dry_h -= wet[index - 1] + 1
            first_steps[index - 1] = now
            steps_h[now : now + each] = 1 / each
            now += each
        for starts_h, ends_h, longest_h in _DRY_STEPS_H:
            span_h = min(dry_h, ends_h) - starts_h
            if span_h > 0:
                count = refinement * math.ceil(span_h / longest_h - 1e-9)
                steps_h[now : now + count] = span_h / count
                now += count
    return steps_h[:now].copy(), first_steps
