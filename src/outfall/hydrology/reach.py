"""Routing along a pipe or channel, as a row of level pools that each drain at normal depth.

One pool flattens a flood far more than a long channel does. Pools of the characteristic length
L0 = Q / (s dQ/dy) spread it as the diffusion wave does (Kalinin and Milyukov), which is also what
Muskingum-Cunge routing comes to.
"""

import numpy as np

from outfall.core.units import SECONDS_PER_HOUR
from outfall.hydrology import routing
from outfall.hydrology.network import Reach, Tank
from outfall.hydrology.published import Floats
from outfall.hydrology.sections import Section
from outfall.hydrology.stage_table import stage_table

MOST_POOLS = 200
_REFERENCE_SHARE = 2 / 3  # of the peak inflow
_SUMMED = [routing.STORED, routing.SURFACE]


def pool_count(reach: Reach, section: Section, peak_cfs: float, step_h: float) -> int:
    """No more than the wave crosses in one step each, since shorter pools would add nothing."""
    depth, area, flow = section
    reference = min(_REFERENCE_SHARE * peak_cfs, 0.9 * float(flow[-1]))
    if reach.one_pool or reference <= 0:
        return 1
    row = int(np.searchsorted(flow, reference))
    deeper, larger, more = (float(column[row] - column[row - 1]) for column in (depth, area, flow))
    by_diffusion = reach.length_ft * reach.slope * more / deeper / reference
    by_step = reach.length_ft * larger / more / (step_h * SECONDS_PER_HOUR)
    return max(round(min(by_diffusion, by_step, MOST_POOLS)), 1)


def pool(reach: Reach, section: Section, count: int) -> Tank:
    """One of `count` equal lengths of the reach. Its levels are depths above the bed."""
    stored = section.area_sqft * reach.length_ft / count
    layers, nothing = np.diff(stored) / np.diff(section.depth_ft), np.zeros_like(stored)
    surface = np.append(layers[0], layers)
    table = stage_table(section.depth_ft, stored, surface, section.flow_cfs, nothing, nothing)
    return Tank(reach.id, reach.type, reach.to, reach.to, lambda _: table, 0.0, settling=False)


def route_reach(
    reach: Reach, section: Section, steps_h: Floats, inflow_cuft: Floats, peak_cfs: float
) -> routing.Routed:
    """The outflow is the last pool's, the storage is all of theirs, and the depth is the deepest."""
    count = pool_count(reach, section, peak_cfs, float(steps_h[0]))
    tank = pool(reach, section, count)
    routed = routing.route_storm(tank, steps_h, inflow_cuft)
    for _ in range(count - 1):
        above, routed = routed.rows, routing.route_storm(tank, steps_h, routed.primary_cuft)
        routed.rows[_SUMMED] += above[_SUMMED]
        for row in (routing.ELEV, routing.SPILLED):
            np.maximum(routed.rows[row], above[row], out=routed.rows[row])
    return routed
