"""What one practice does, by its plan's review. Credits and the annual report read these."""

from typing import Any

from outfall.hydrology.network import area_sqft
from outfall.hydrology.season.result import Pollutant
from outfall.plan_review.plan import Plan

_NAMES: dict[Pollutant, str] = {"tss": "tss_pct", "tp": "phosphorus_pct"}


def figures_of(plan: Plan, practice: str) -> dict[str, Any]:
    """Percentages are of what reaches the practice. A run that is not reliable gives no figure."""
    sheet, covers = plan.sheet("", practice, "", ""), plan.network("post").covers(practice)
    figures: dict[str, Any] = {
        "drainage_sqft": round(area_sqft(covers)),
        "impervious_sqft": round(sum(cover.impervious_sqft for cover in covers)),
        "peak_pct": {},
    }
    for years in sorted(years for name, years in plan.storm_runs if name == "post"):
        run = plan.storm("post", years, sheet)
        node = run.nodes.get(practice)
        if (
            node
            and node.inflow
            and node.inflow.peak_cfs
            and not plan.unreliable(sheet, "post", run, practice)
        ):
            figures["peak_pct"][str(years)] = 100 * (1 - node.outflow.peak_cfs / node.inflow.peak_cfs)
    season = plan.season("post", sheet)
    own = season.practices.get(practice)
    if own and not plan.unreliable(sheet, "post", season, practice):
        for pollutant, name in _NAMES.items():
            arrived, removed = (
                season.pounds(loads, pollutant, lambda _: True) for loads in (own.arrived, own.removed)
            )
            figures[f"{pollutant}_removed_lb"] = round(removed, 2)
            figures[name] = min(100 * removed / arrived, 100.0) if arrived else None
    return figures | {"provisional": sheet.finding("met", "").provisional}
