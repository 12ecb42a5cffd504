"""What a parcel owes for a stretch of days in which nothing about it changes."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from outfall.billing.credits import credit_pct
from outfall.billing.eru import Assessment, Assessor, counted_area, needed
from outfall.billing.money import ZERO, figure, tidy
from outfall.billing.own_classes import district_of
from outfall.billing.parcels import Hold, Parcel
from outfall.billing.rates import NO_RATE, Rates
from outfall.core.days import short_date
from outfall.core.errors import Fault
from outfall.core.money import dollars
from outfall.ordinance.keys import utility
from outfall.ordinance.keys.utility import District, Prices
from outfall.ordinance.rules import MissingValue, Ordinance

ONE = Decimal(1)


@dataclass(slots=True)
class Amounts:
    """Each is for a whole period, times `Rates.divisor`, and is not rounded."""

    assessment: Assessment
    base: Decimal | None
    use: Decimal
    credit: Decimal
    special: Decimal
    net_eru: Decimal
    arithmetic: str
    keys: tuple[str, ...]
    rate_share: Decimal  # of the ERU rate, as on a roll's line
    own_rate: Decimal | None  # for an ERU and a period, where it has a price of its own


class Tariff:
    """The law and the prices of one day."""

    def __init__(self, ordinance: Ordinance, rates: Rates, day: date) -> None:
        self.rules = rules = ordinance.on(day)
        rules.require("utility")
        self.assessor = Assessor(rules.fresh())
        self.prices, self.citation, provision = rates.on(rules)
        self.rates, self.districts = rates, rules.fresh().optional(utility.DISTRICTS)
        self.scale, self.divisor = rates.scale(self.prices), rates.divisor
        self.base_at_zero = bool(rules.optional(utility.BASE_AT_ZERO))
        self.base_per_account = rules.optional(utility.BASE_PER) == "account"
        base_keys = (utility.BASE_AT_ZERO.name, utility.BASE_PER.name) if self.prices.base else ()
        self.keys = (*([provision.key] if provision else ()), *(k for k in base_keys if k in rules.used))
        self.eru_rate = None if self.prices.eru is None else self.for_period(self.prices.eru)
        self.base_rate = self.for_period(self.prices.base)
        self._eru_price = "" if self.prices.eru is None else self._price(self.prices.eru)
        self._base_price = f" + base {self._price(self.prices.base)}" if self.prices.base else ""

    def for_period(self, price: Decimal) -> Decimal:
        return tidy(round(price * self.scale / self.divisor, 10), 2)

    def _price(self, price: Decimal, scale: int | None = None) -> str:
        scale = scale or self.scale
        if scale == self.divisor:
            return dollars(price)
        times = f" x {scale}" if scale > 1 else ""
        over = f" / {self.divisor}" if self.divisor > 1 else ""
        return f"{dollars(price)}{times}{over}"

    def _set(self, price: Decimal | None, what: str) -> Decimal:
        if price is None:
            raise MissingValue(
                Fault("", f"No {what} is in force on {short_date(self.rules.day)}.", NO_RATE, "no_rate")
            )
        return price

    def _by_square_foot(self, parcel: Parcel) -> tuple[Decimal, str]:
        area, price = (
            counted_area(parcel, self.rules.fresh())[0],
            self._set(self.prices.impervious, "rate per square foot"),
        )
        amount, text = area * price, f"{figure(area)} x {self._price(price)}"
        if self.prices.pervious:
            lot = needed(parcel.lot_sqft, parcel, "lot_sqft")
            if area > lot:
                raise Hold(
                    "area_over_lot",
                    f"Its impervious area is more than its {figure(lot)} sq ft lot.",
                    "Correct one of them.",
                )
            amount += (lot - area) * self.prices.pervious
            text += f" + {figure(lot - area)} sq ft pervious x {self._price(self.prices.pervious)}"
        return amount, text

    def _credit(self, parcel: Parcel, found: Assessment) -> tuple[Decimal, Decimal, str, tuple[str, ...]]:
        """The share taken off, the ERUs left, the arithmetic and the keys used."""
        rules = self.rules.fresh()
        percent, text = credit_pct(parcel.credits, found.customer_class, rules)
        left = found.eru * (100 - percent) / 100
        if percent and (floor := rules.optional(utility.CREDIT_FLOOR)) and left < min(floor, found.eru):
            left, text = min(floor, found.eru), f"{text}, but not below {tidy(floor)} ERU"
        return percent / 100, tidy(left), f" - credit ({text})" if text else "", tuple(rules.used)

    def _for_use(
        self, parcel: Parcel, found: Assessment, district: District | None
    ) -> tuple[Decimal, str, bool]:
        """The charge before credits, its arithmetic, and whether it goes by the ERU rate."""
        if found.method.per == "square_foot":
            amount, text = self._by_square_foot(parcel)
            return amount * self.scale, text, False
        price, every = found.price, found.method.every
        if price is None and district:
            price, every = district.dollars, district.every
        if price is not None:
            count, scale = (
                found.eru if found.quantity is None else found.quantity,
                self.rates.scale(Prices(per=every)),
            )
            shown = (
                found.eru
                if found.quantity is None
                else f"{figure(round(count, 4))}{'' if count == round(count, 4) else '...'}"
            )
            return count * price * scale, f"{shown} x {self._price(price, scale)}", False
        if not found.eru:
            return ZERO, "no ERU charge", True
        return (
            found.eru * self._set(self.prices.eru, "ERU rate") * self.scale,
            f"{found.eru} x {self._eru_price}",
            True,
        )

    def amounts(self, parcel: Parcel, found: Assessment) -> Amounts:
        by_foot, keys = found.method.per == "square_foot", found.keys + self.keys
        pays = by_foot or bool(found.eru or (found.price and found.quantity))
        district = district_of(parcel, self.districts) if self.districts and pays else None
        use, text, by_rate = self._for_use(parcel, found, district)
        rate_share = ONE
        if district:
            rate_share, keys = district.share_pct / 100, (*keys, utility.DISTRICTS.name)
            use *= rate_share
            text += f"{'' if rate_share == 1 else f' x {figure(district.share_pct)}%'} in {district.name}"
        credit, left = ZERO, found.eru
        if parcel.credits and use:
            share, left, credited, used = self._credit(parcel, found)
            credit = use * (found.eru - left) / found.eru if found.eru else use * share
            text, keys = text + credited, keys + used
        own_rate = tidy(round(use / found.eru / self.divisor, 10), 2) if found.eru and not by_rate else None
        pays_base = pays or (self.base_at_zero and parcel.use != "condominium_master")
        text += self._base_price if pays_base else ""
        special = ZERO
        for charge in parcel.special_charges:
            if charge.in_force(self.rules.day):
                amount = charge.amount + charge.per_eru * found.eru
                special, text = special + amount, f"{text} + {charge.name} {dollars(amount)}"
        base = self.prices.base * self.scale if pays_base else None
        arithmetic = f"{found.arithmetic}; {text}"
        rate_share = rate_share if by_rate or by_foot else ZERO
        return Amounts(
            found, base, use, credit, special * self.divisor, left, arithmetic, keys, rate_share, own_rate
        )
