"""Where a run's water went. Each entry is summed apart, so the error shows any leak."""

from dataclasses import dataclass

from outfall.core.units import SQFT_PER_ACRE
from outfall.hydrology.routing import BED_SEEPED, EVAPORATED, SEEPED, Routed


@dataclass
class Ledger:
    rain_acft: float = 0.0
    retained_acft: float = 0.0  # by the land, before any practice
    discharged_acft: float = 0.0
    exfiltrated_acft: float = 0.0
    evapotranspired_acft: float = 0.0
    stored_at_start_acft: float = 0.0
    stored_at_end_acft: float = 0.0
    given_inflow_acft: float = 0.0

    def add_land(self, rain_cuft: float, runoff_cuft: float) -> None:
        self.rain_acft += rain_cuft / SQFT_PER_ACRE
        self.retained_acft += (rain_cuft - runoff_cuft) / SQFT_PER_ACRE

    def add_tank(self, routed: Routed) -> None:
        self.exfiltrated_acft += routed.total_cuft(SEEPED, BED_SEEPED) / SQFT_PER_ACRE
        self.evapotranspired_acft += routed.total_cuft(EVAPORATED) / SQFT_PER_ACRE
        self.stored_at_start_acft += routed.held_cuft(0) / SQFT_PER_ACRE
        self.stored_at_end_acft += routed.held_cuft(-1) / SQFT_PER_ACRE

    @property
    def error_pct(self) -> float:
        given = self.rain_acft + self.given_inflow_acft + self.stored_at_start_acft
        left = self.retained_acft + self.discharged_acft + self.exfiltrated_acft + self.evapotranspired_acft
        return 100 * (given - left - self.stored_at_end_acft) / given if given else 0.0
