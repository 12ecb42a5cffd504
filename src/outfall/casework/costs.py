"""What is owed on a bill for the municipality's work. Amounts are cents."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from fractions import Fraction

from dateutil.relativedelta import relativedelta

from outfall.ordinance.keys.enforcement import Interest


@dataclass(frozen=True)
class Owing:
    principal: int
    interest: int

    @property
    def total(self) -> int:
        return self.principal + self.interest


def _elapsed(terms: Interest, start: date, day: date) -> Fraction:
    """In the periods that the rate is for."""
    if day <= start:
        return Fraction(0)
    if terms.per == "year":
        return Fraction((day - start).days, 365)
    span = relativedelta(day, start)
    return Fraction(12 * span.years + span.months + (span.days > 0))


def owing(
    cents: int,
    billed_on: date,
    due: date,
    terms: Interest | None,
    payments: Iterable[tuple[date, int]],
    day: date,
) -> Owing:
    """Simple interest, rounded half up at each payment. A payment meets interest first."""
    principal, interest, counted = cents, 0, Fraction(0)
    for on, paid in [*sorted(p for p in payments if p[0] <= day), (day, 0)]:
        if terms:
            elapsed = _elapsed(terms, due if terms.starts == "due" else billed_on, on)
            interest += int(
                max(principal, 0) * Fraction(terms.pct) / 100 * (elapsed - counted) + Fraction(1, 2)
            )
            counted = elapsed
        to_interest = min(paid, interest)
        principal, interest = principal - (paid - to_interest), interest - to_interest
    return Owing(principal, interest)
