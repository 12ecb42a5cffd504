"""A parcel's class and ERUs on one day."""

import math
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeVar

from outfall.billing.development import developed_on
from outfall.billing.money import ZERO, figure, tidy
from outfall.billing.own_classes import own_class
from outfall.billing.parcels import Hold, Parcel, Use, row_fault
from outfall.core.days import short_date
from outfall.core.units import SQFT_PER_ACRE
from outfall.ordinance.keys import utility
from outfall.ordinance.keys.utility import Method, Rounding, Tier
from outfall.ordinance.rules import MissingValue, Rules

T = TypeVar("T")
BY_AREA = frozenset({"impervious_area", "impervious_acre", "tier", "square_foot"})
_MISSING = {
    "use": row_fault("no_class", "It has no class.", "Give one."),
    "dwelling_units": row_fault("no_dwelling_units", "It needs a count of dwelling units.", "Give one."),
    "impervious_sqft": row_fault(
        "no_impervious_area",
        "It needs an impervious area.",
        "Give one, measure it, or record a determination.",
    ),
    "lot_sqft": row_fault("no_lot_area", "It needs a lot area.", "Give one."),
}
_NO_UNITS = Method(per="parcel", eru=ZERO)


@dataclass(slots=True)
class Assessment:
    """`keys` names the pack's values that were used. A class with no ERUs pays its `price` for each of `quantity`."""

    customer_class: str
    method: Method
    eru: Decimal
    arithmetic: str
    keys: tuple[str, ...]
    developed_on: date | None = None
    note: str = ""
    price: Decimal | None = None
    quantity: Decimal | None = None


def needed(value: T | None, parcel: Parcel, field: str) -> T:
    """The value of one of the parcel's fields. Holds the row if it is missing or unsound."""
    missing = _MISSING[field]
    if gap := parcel.gap(field):
        if field == "use" or value is not None:
            raise Hold(gap.code or missing.code, gap.problem, gap.mend)
        raise Hold(gap.code or missing.code, missing.problem, str(gap))
    if value is None:
        raise Hold(missing.code, missing.problem, missing.mend)
    return value


def determined(parcel: Parcel, day: date) -> Parcel:
    """The parcel as the determinations made by `day` leave it."""
    for finding in sorted((d for d in parcel.determinations if d.on <= day), key=lambda d: d.on):
        changes: dict[str, Any] = {}
        if finding.impervious_sqft is not None:
            changes = {
                "impervious_sqft": finding.impervious_sqft,
                "area_source": str(finding),
                "area_is_shared": bool(finding.share),
                "area_is_determined": True,
            }
            if parcel.area_source == "measured" and parcel.impervious_sqft is not None:
                changes["notes"] = (*parcel.notes, f"The map shows {figure(parcel.impervious_sqft)} sq ft.")
        stated = {"use": finding.use, "dwelling_units": finding.dwelling_units}
        if stated := {field: value for field, value in stated.items() if value is not None}:
            changes |= stated
            changes["notes"] = (*changes.get("notes", parcel.notes), f"Class or units {finding}.")
        gaps = {field: gap for field, gap in (parcel.gaps or {}).items() if field not in changes}
        parcel = replace(parcel, gaps=gaps, **changes)
    return parcel


def rounded(quotient: Fraction, steps: tuple[Rounding, ...]) -> tuple[Decimal, str]:
    shown = Decimal(math.floor(quotient * 10_000)).scaleb(-4)
    text = f"{tidy(shown)}{'' if shown == quotient else '...'}"
    for rounding in steps:
        count = quotient / Fraction(rounding.step)
        if rounding.direction == "nearest":
            count += Fraction(1, 2)
        eru = tidy((math.ceil(count) if rounding.direction == "up" else math.floor(count)) * rounding.step)
        if eru != quotient:
            text += f", rounded {'' if rounding.direction == 'nearest' else rounding.direction + ' '}to {eru}"
        quotient = Fraction(eru)
    return eru, text


def _limited(eru: Decimal, text: str, method: Method) -> tuple[Decimal, str]:
    if method.min_eru is not None and eru < method.min_eru:
        return tidy(method.min_eru), f"{text}, raised to the minimum of {tidy(method.min_eru)}"
    if method.max_eru is not None and eru > method.max_eru:
        return tidy(method.max_eru), f"{text}, cut to the maximum of {tidy(method.max_eru)}"
    return tidy(eru), text


def _by_area(parcel: Parcel, method: Method, rules: Rules) -> tuple[Decimal, str]:
    size = rules[utility.ERU_SQFT]
    if method.lot_pct is not None:
        lot = needed(parcel.lot_sqft, parcel, "lot_sqft")
        quotient = Fraction(lot) * Fraction(method.lot_pct) / 100 / Fraction(size)
        text = f"{figure(method.lot_pct)}% of a {figure(lot)} sq ft lot / {figure(size)}"
    else:
        area, semi = needed(parcel.impervious_sqft, parcel, "impervious_sqft"), parcel.semi_impervious_sqft
        quotient, text = Fraction(area) / Fraction(size), f"{figure(area)} sq ft / {figure(size)}"
        if semi and (share := rules.optional(utility.SEMI_SHARE)) is not None:
            quotient += Fraction(semi) * Fraction(share) / 100 / Fraction(size)
            text += f" + {figure(share)}% of {figure(semi)} sq ft semi-impervious / {figure(size)}"
        elif semi:
            quotient += Fraction(semi) / Fraction(rules[utility.SEMI_ERU_SQFT])
            text += f" + {figure(semi)} sq ft semi-impervious / {figure(rules[utility.SEMI_ERU_SQFT])}"
    eru, steps = rounded(quotient, method.rounding or rules[utility.ROUNDING])
    return eru, f"{text} = {steps}"


def counted_area(parcel: Parcel, rules: Rules) -> tuple[Decimal, str]:
    """The impervious area with the part of the semi-impervious that counts, and how it was reached."""
    area, semi = needed(parcel.impervious_sqft, parcel, "impervious_sqft"), parcel.semi_impervious_sqft
    if not semi:
        return area, f"{figure(area)} sq ft"
    if (share := rules.optional(utility.SEMI_SHARE)) is not None:
        whole, part = area + semi * share / 100, f"{figure(share)}%"
    else:
        size, semi_size = rules[utility.ERU_SQFT], rules[utility.SEMI_ERU_SQFT]
        whole, part = area + semi * size / semi_size, f"{figure(size)}/{figure(semi_size)}"
    shown = figure(round(whole, 1))
    return whole, f"{shown} sq ft ({figure(area)} + {part} of {figure(semi)} semi-impervious)"


def _area(parcel: Parcel, method: Method, rules: Rules) -> tuple[Decimal, str]:
    if method.way in BY_AREA:
        return counted_area(parcel, rules)
    lot = needed(parcel.lot_sqft, parcel, "lot_sqft")
    return lot, f"{figure(lot)} sq ft"


def _tier(parcel: Parcel, method: Method, rules: Rules) -> tuple[Tier, str]:
    area, text = _area(parcel, method, rules)
    number, tier = next(
        (number, tier)
        for number, tier in enumerate(method.tiers or (), 1)
        if tier.edge is None or area < tier.edge or area == tier.up_to_sqft
    )
    return tier, f"{'a lot of ' if method.of == 'lot' else ''}{text} is in tier {number}"


def _by_tier(parcel: Parcel, method: Method, rules: Rules) -> tuple[Decimal, str]:
    tier, text = _tier(parcel, method, rules)
    eru, steps = _by_area(parcel, method, rules) if tier.eru is None else (tier.eru, str(tidy(tier.eru)))
    return eru, f"{text}: {steps}"


def _by_acre(
    parcel: Parcel, method: Method, rules: Rules, steps: tuple[Rounding, ...] | None
) -> tuple[Decimal, str]:
    (area, text), factor = (
        _area(parcel, method, rules),
        Decimal(1) if method.factor is None else method.factor,
    )
    text += f" / 43,560{'' if method.factor is None else f' x {factor}'}"
    if steps:
        count, shown = rounded(Fraction(area) * Fraction(factor) / SQFT_PER_ACRE, steps)
        return count, f"{text} = {shown}"
    return area * factor / SQFT_PER_ACRE, text


def _counted_units(parcel: Parcel, method: Method) -> tuple[int, str]:
    if method.per == "unit":  # a business is one unit, unless it is listed with more
        units = needed(parcel.dwelling_units or 1, parcel, "dwelling_units")
    else:
        units = needed(_units(parcel), parcel, "dwelling_units")
    return units, f"{units} {method.per.replace('_', ' ')}{'s' if units != 1 else ''}"


def _without_erus(parcel: Parcel, method: Method, rules: Rules) -> tuple[Decimal, Decimal, str] | None:
    """The price, how many times it is paid, and the arithmetic, for what is charged straight in dollars."""
    if method.per == "tier":
        tier, text = _tier(parcel, method, rules)
        return None if tier.dollars is None else (tier.dollars, Decimal(1), text)
    if method.dollars is None or method.eru is not None or method.per in ("impervious_area", "lot_area"):
        return None
    if method.per == "acre":
        return method.dollars, *_by_acre(parcel, method, rules, method.rounding)
    units, text = (1, "1 parcel") if method.per == "parcel" else _counted_units(parcel, method)
    return method.dollars, Decimal(units), text


def _units(parcel: Parcel) -> int | None:
    if parcel.dwelling_units or parcel.gap("dwelling_units"):
        return parcel.dwelling_units
    usual: dict[Use | None, int] = {"single_family": 1, "farmstead": 1, "duplex": 2, "condominium": 1}
    return usual.get(parcel.use, parcel.dwelling_units)


def count(parcel: Parcel, method: Method, rules: Rules) -> tuple[Decimal, str]:
    """ERUs by one method, with the arithmetic."""
    each = method.eru or ZERO
    if method.per == "square_foot":
        return tidy(ZERO), f"{counted_area(parcel, rules)[1]} impervious"
    if method.per == "parcel":
        eru, text = each, f"1 parcel = {tidy(each)}"
    elif method.per in ("dwelling_unit", "unit"):
        units, counted = _counted_units(parcel, method)
        eru, text = units * each, f"{counted} x {each} = {tidy(units * each)}"
    elif method.per == "acre":
        eru, text = _by_acre(parcel, method, rules, method.rounding or rules[utility.ROUNDING])
    else:
        eru, text = (_by_tier if method.per == "tier" else _by_area)(parcel, method, rules)
    eru, text = _limited(eru, text, method)
    return eru, f"{text} ERU"


def _usual_class(parcel: Parcel, rules: Rules) -> Use:
    """One of the five classes, or a use that one of the municipality's own takes."""
    use, units = needed(parcel.use, parcel, "use"), parcel.dwelling_units
    if use == "residential":
        units = needed(units or None, parcel, "dwelling_units")
        return "single_family" if units == 1 else "duplex" if units == 2 else "multifamily"
    if use == "commercial_condominium":
        return "nonresidential"
    if units and units > {"single_family": 1, "duplex": 2, "undeveloped": 0}.get(use, units):
        raise Hold(
            "unclear_class",
            f"It is classed {use.replace('_', '-')} but has {units} dwelling unit{'s' if units > 1 else ''}.",
            "Correct one of them.",
        )
    name = "condominium" if use == "condominium_master" else use
    if use in utility.CLASSES or own_class(name, rules):
        return name
    for listed, customer_class in (rules.optional(utility.USES) or {}).items():
        if listed == name:
            return customer_class
    raise Hold(
        "use_not_in_pack", f"The ordinance does not say which class {name} is in.", "Add it to utility.uses."
    )


def _named(use: Use, rules: Rules) -> str:
    return own.name if (own := own_class(use, rules)) else use


def classify(parcel: Parcel, rules: Rules) -> str:
    return _named(_usual_class(parcel, rules), rules)


def _methods(customer_class: str, rules: Rules) -> tuple[Method, ...]:
    classes = rules.fresh().optional(utility.OWN_CLASSES) or ()
    if own := next((own for own in classes if own.name == customer_class), None):
        return own.charge
    if classes and not rules.find(utility.METHODS[customer_class]):
        if customer_class == "undeveloped" and _least_developed(rules.fresh()):
            return (_NO_UNITS,)
        problem = f"None of the ordinance's classes takes {customer_class.replace('_', '-')} land."
        raise Hold("use_not_in_pack", problem, "Give it one of those classes.")
    return rules[utility.METHODS[customer_class]]


def _least_developed(rules: Rules) -> tuple[Decimal, bool] | None:
    """The impervious area that makes a parcel developed, and whether just that much is enough."""
    if (over := rules.optional(utility.DEVELOPED_OVER)) is not None:
        return over, False
    return None if (least := rules.optional(utility.DEVELOPED_SQFT)) is None else (least, True)


def method_for(parcel: Parcel, customer_class: str, rules: Rules) -> Method:
    own = rules.optional(utility.METHODS["condominium"]) if parcel.use == "condominium" else None
    methods = own or _methods(customer_class, rules)
    units = needed(_units(parcel), parcel, "dwelling_units") if len(methods) > 1 else 0
    return next(m for m in methods if m.up_to_units is None or units <= m.up_to_units)


def _overlooked(parcel: Parcel, method: Method, eru: Decimal, customer_class: str, rules: Rules) -> str:
    """A reason to look twice at a row that pays nothing."""
    if eru or method.per == "square_foot":
        return ""
    if method.per == "dwelling_unit":
        return "It has no dwelling units, so it is taken as a condominium's master row."
    size = rules.fresh().optional(utility.ERU_SQFT) or ZERO
    if customer_class == "undeveloped" and (parcel.impervious_sqft or ZERO) * 10 > size:
        return "It is classed undeveloped but has impervious area. Check its class."
    return ""


def _doubt_zero_area(parcel: Parcel) -> None:
    """Holds developed land whose area is zero, which is how tables write "not known" and maps show a gap."""
    if parcel.impervious_sqft == 0 and not (parcel.semi_impervious_sqft or parcel.area_is_determined):
        needed(parcel.impervious_sqft, parcel, "impervious_sqft")
        raise Hold(
            "zero_area",
            "It is classed as developed but has no impervious area.",
            "Give its area, class it as undeveloped, or record a determination.",
        )


def _assess(parcel: Parcel, rules: Rules) -> Assessment:
    start, reason = None, ""
    if parcel.development:
        start = developed_on(parcel.development, rules)
        if start is None or rules.day < start:
            reason = f"undeveloped until {short_date(start)}: " if start else "not yet developed: "
        elif parcel.use == "undeveloped":
            raise Hold(
                "unclear_class",
                f"It has been developed since {short_date(start)} but is classed undeveloped.",
                "Give its new class.",
            )
    use = "undeveloped" if reason else _usual_class(parcel, rules)
    if parcel.use == "condominium_master":
        text, customer_class = "a master row with no units of its own = 0.0 ERU", _named(use, rules)
        if customer_class in utility.METHODS:
            rules.find(utility.METHODS[customer_class])
        return Assessment(customer_class, _NO_UNITS, tidy(ZERO), text, tuple(rules.used), start)
    if not reason and (area := parcel.impervious_sqft) is not None and (threshold := _least_developed(rules)):
        least, is_enough = threshold
        area += ZERO if is_enough else parcel.semi_impervious_sqft or ZERO
        bare = area < least or (area == least and not is_enough)
        if use != "undeveloped" and bare and not parcel.is_condominium:
            needed(parcel.impervious_sqft, parcel, "impervious_sqft")
            _doubt_zero_area(parcel)
        if bare and parcel.use not in ("condominium", "commercial_condominium"):
            use, reason = (
                "undeveloped",
                f"{'under' if is_enough else 'not over'} {figure(least)} sq ft, so undeveloped: ",
            )
        elif not bare and use == "undeveloped":
            raise Hold(
                "unclear_class",
                "It is classed undeveloped, "
                f"but {'' if is_enough else 'over '}{figure(least)} sq ft makes it developed.",
                "Give its class.",
            )
    customer_class = _named(use, rules)
    method = method_for(parcel, customer_class, rules)
    if use != "undeveloped" and method.way in BY_AREA:
        _doubt_zero_area(parcel)
    price: Decimal | None
    quantity: Decimal | None
    if in_dollars := _without_erus(parcel, method, rules):
        (price, quantity, text), eru = in_dollars, tidy(ZERO)
    else:
        (eru, text), price, quantity = count(parcel, method, rules), method.dollars, None
    if method.way in BY_AREA and parcel.area_source not in ("table", "measured"):
        text = f"{parcel.area_source}: {text}"
    note = (
        "" if reason or (in_dollars and price and quantity) else _overlooked(parcel, method, eru, use, rules)
    )
    if parcel.development and parcel.use != "undeveloped" and (start is None or rules.day < start):
        note = "By its construction dates it is not yet developed. If the work is an addition, remove them."
    return Assessment(
        customer_class, method, eru, reason + text, tuple(rules.used), start, note, price, quantity
    )


class Assessor:
    """Assesses parcels under one day's rules. Most rows are alike, and are worked out once."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._alike: dict[tuple[Use | None, int | None], Assessment] = {}
        self._area_decides = _least_developed(rules.fresh()) is not None

    def assess(self, parcel: Parcel) -> Assessment:
        doubted = parcel.gaps and (parcel.gap("dwelling_units") or parcel.gap("use"))
        usual = not (parcel.development or self._area_decides or doubted)
        if usual and (known := self._alike.get((parcel.use, parcel.dwelling_units))):
            return known
        found = _assess(parcel, self.rules.fresh())
        if (
            usual
            and found.method.per in ("parcel", "dwelling_unit")
            and parcel.use != "undeveloped"
            and found.customer_class != "undeveloped"
        ):
            self._alike[parcel.use, parcel.dwelling_units] = found
        return found

    def describe(self, parcel: Parcel) -> tuple[str, bool]:
        """The class, as far as it can be told, and whether it goes by impervious area."""
        rules = self.rules.fresh()
        customer_class = ""
        try:
            customer_class = found = classify(parcel, rules)
            return found, method_for(parcel, found, rules).way in BY_AREA
        except (Hold, MissingValue):
            return customer_class, False
