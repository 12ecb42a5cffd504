"""The rates that the board has set, as the engine takes them."""

from dataclasses import dataclass
from datetime import date

from outfall.billing import rates
from outfall.office.municipality.pack import office_ordinance
from outfall.office.utility.models import Rate
from outfall.ordinance.keys import utility
from outfall.ordinance.keys.utility import Prices


@dataclass(frozen=True)
class InForce:
    prices: Prices
    start: date
    citation: str


def schedule() -> tuple[rates.Rate, ...]:
    """Where it is empty, the pack's own rates apply."""
    entered = Rate.objects.filter(struck_out=False).order_by("start")
    return tuple(rates.Rate(Prices.model_validate(r.prices), r.start, r.resolution) for r in entered)


def rates_on(day: date) -> InForce | None:
    if entered := schedule():
        begun = [rate for rate in entered if rate.start <= day]
        return InForce(begun[-1].prices, begun[-1].start, begun[-1].citation) if begun else None
    provision = office_ordinance().on(day).find(utility.RATES)
    return InForce(provision.value, provision.in_force_from, provision.citation) if provision else None
