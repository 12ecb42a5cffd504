"""Treatment off the site, at a regional facility: its conditions, and a fair share of its cost."""

from dataclasses import dataclass
from datetime import date
from fractions import Fraction

from outfall.core.days import short_date


@dataclass(frozen=True)
class Facility:
    """Capacity is the impervious area that it was designed to treat."""

    plan_approved_on: date | None
    in_place_on: date | None
    maintainer: str
    capacity_sqft: int
    allotted_sqft: int
    cost_cents: int  # land, design, construction and upkeep

    @property
    def left_sqft(self) -> int:
        return self.capacity_sqft - self.allotted_sqft


def unmet(facility: Facility, sqft: int, needed_on: date, today: date) -> list[str]:
    """The conditions that fail. Whether the control is equal to on-site practices is an engineer's judgment."""
    approved, ready = facility.plan_approved_on, facility.in_place_on
    failing = {
        "No approved system plan covers it.": approved is None or approved > today,
        f"It will not be in place before {short_date(needed_on)}, when the site needs it.": ready is None
        or ready >= needed_on,
        f"It has room for {facility.left_sqft:,} sq ft, not {sqft:,}.": sqft > facility.left_sqft,
        "No one is legally bound to maintain it.": not facility.maintainer,
    }
    return [condition for condition, fails in failing.items() if fails]


def fair_share_cents(facility: Facility, sqft: int) -> int:
    """The site's share of the capacity, times the whole cost, to the nearest cent.

    >>> fair_share_cents(Facility(None, None, "", 400_000, 0, 25_000_000), 50_000)
    3125000
    """
    return int(Fraction(facility.cost_cents * sqft, facility.capacity_sqft) + Fraction(1, 2))
