"""The utility's records in words."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from outfall.billing.money import figure
from outfall.billing.parcels import OWN
from outfall.core.days import short_date
from outfall.core.errors import InputError
from outfall.core.money import dollars
from outfall.formats.parcels.labels import CLASS_NAMES
from outfall.office.base.municipality.models import municipality
from outfall.office.base.municipality.pack import office_rules
from outfall.office.utility.books import Books
from outfall.office.utility.models import Account, Credit, Determination, SpecialCharge
from outfall.office.utility.models.records import OnParcel
from outfall.ordinance.keys.utility import OWN_CLASSES, Prices
from outfall.ordinance.topics import sentence_case

day = short_date
CLASSES = CLASS_NAMES


def class_name(use: str) -> str:
    return CLASSES.get(use) or sentence_case(use.removeprefix(OWN).replace("_", " "))


def class_choices() -> dict[str, str]:
    """The usual classes and uses, after any that the municipality has defined."""
    own = office_rules().optional(OWN_CLASSES) or () if municipality().has_pack else ()
    return {OWN + each.name: f"{each.name} (our own class)" for each in own} | CLASSES


def finding(use: str, dwelling_units: int | None, impervious_sqft: Decimal | None) -> str:
    named = (
        f"class {use.removeprefix(OWN)}" if use.startswith(OWN) else class_name(use).lower().partition(",")[0]
    )
    parts = [named] if use else []
    if dwelling_units is not None:
        parts.append(f"{dwelling_units} dwelling unit{'s' if dwelling_units != 1 else ''}")
    if impervious_sqft is not None:
        parts.append(f"{figure(impervious_sqft)} sq ft impervious")
    return ", ".join(parts)


def span(start: date | None, until: date | None) -> str:
    if start and until and until < start:
        return "never in force"
    return " ".join([f"from {day(start)}" if start else "", f"through {day(until)}" if until else ""]).strip()


def results(credit: Credit) -> str:
    return ", ".join(
        f"{result['reduction_pct']}%"
        + (f" in the {result.get('storm_yr')}-year storm" if result.get("storm_yr") else "")
        for result in credit.results
    )


def _each_bill() -> str:
    try:
        books = Books()
        return books.period_name(books.today)
    except InputError:  # no rate has been set yet
        return "a billing period"


def what(item: OnParcel) -> str:
    if isinstance(item, Determination):
        return finding(item.use, item.dwelling_units, item.impervious_sqft)
    if isinstance(item, Account):
        return f"account {item.account}" + (
            f", {figure(item.share_pct)}%" if item.share_pct is not None else ""
        )
    if isinstance(item, SpecialCharge):
        amounts = ([dollars(item.amount)] if item.amount else []) + (
            [f"{dollars(item.per_eru)} an ERU"] if item.per_eru else []
        )
        return f"{item.name}, {' and '.join(amounts) or '$0.00'} {_each_bill()}"
    assert isinstance(item, Credit)
    size = f"of {figure(item.credit_pct)}%" if item.credit_pct is not None else ""
    earned = f"for a reduction of {results(item)}" if item.results else ""
    return " ".join(filter(None, ["a", item.kind, "credit", size or earned]))


def when(item: OnParcel) -> str:
    if isinstance(item, Determination):
        return span(item.on, None)
    return span(getattr(item, "start", None), getattr(item, "until", None))


def record(item: OnParcel) -> str:
    return f"{what(item)} {when(item)}".strip()


def overridden_by(later: Sequence[Determination]) -> str:
    if not later:
        return ""
    return (
        f"A determination on file, of {record(later[0])}, overrides this from that day. "
        "If it is wrong, the director can strike it out on the parcel's page."
    )


def prices(set_: Prices) -> str:
    parts = [f"{dollars(set_.eru)} an ERU"] if set_.eru is not None else []
    if set_.base:
        parts.append(f"a base charge of {dollars(set_.base)}")
    for name, price in (("impervious", set_.impervious), ("pervious", set_.pervious)):
        parts += [f"{dollars(price)} an {name} square foot".replace("an per", "a per")] if price else []
    return f"{' and '.join(parts)}, for each {(set_.per or 'billing period').replace('_', ' ')}"
