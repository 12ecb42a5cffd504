"""When the municipality's office is open."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from outfall.ordinance.provision import Key

Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
Holiday = Literal[
    "new_years_day",
    "martin_luther_king_day",
    "presidents_day",
    "good_friday",
    "memorial_day",
    "juneteenth",
    "independence_day",
    "labor_day",
    "columbus_day",
    "veterans_day",
    "thanksgiving",
    "day_after_thanksgiving",
    "christmas_eve",
    "christmas",
    "new_years_eve",
]

OPEN_DAYS = Key[tuple[Weekday, ...]](
    "office.open_days", Annotated[tuple[Weekday, ...], Field(min_length=1)], "", "weekdays the office is open"
)
HOLIDAYS = Key[tuple[Holiday, ...]](
    "office.holidays", tuple[Holiday, ...], "", "holidays on which the office is closed"
)
OBSERVED = Key[bool](
    "office.observes_weekend_holidays", bool, "", "a Saturday holiday closes Friday, and a Sunday one Monday"
)
CLOSURES = Key[tuple[date, ...]](
    "office.closures", tuple[date, ...], "", "other dates on which the office is closed"
)
