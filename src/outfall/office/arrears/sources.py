"""What the rest of the office knows that bears on the tax roll."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from outfall.billing.arrears import KINDS
from outfall.billing.ids import id_key
from outfall.office.arrears.models import Item
from outfall.office.parcels.models import Sale
from outfall.office.people.models import User
from outfall.office.utility.models import Account, Adjustment, Listing
from outfall.office.utility.models.disputes import parcels_on_hold


@dataclass(frozen=True)
class Known:
    """By parcel: its latest sale, and the latest adjustment that lowered one of its bills."""

    sales: dict[int, Sale]
    lowered: dict[int, Adjustment]
    disputed: set[int]


def about(parcels: Any, day: date) -> Known:
    sales = Sale.objects.filter(parcel__in=parcels).order_by("on", "pk")
    lowered = Adjustment.objects.filter(parcel__in=parcels, cents__lt=0, struck_out=False).order_by(
        "on", "pk"
    )
    return Known({s.parcel_id: s for s in sales}, {a.parcel_id: a for a in lowered}, parcels_on_hold(day))


def parcel_of_each_account() -> dict[str, str]:
    """Only accounts that have never been on a second parcel, since a customer may take one along in a move."""
    parcels = defaultdict[str, set[str]](set)
    for rows in (Account.objects.filter(struck_out=False), Listing.objects.exclude(account="")):
        for account, number in rows.values_list("account", "parcel__parcel_id"):
            parcels[id_key(account)].add(id_key(number))
    return {account: numbers.pop() for account, numbers in parcels.items() if len(numbers) == 1}


@dataclass(frozen=True)
class LeftOff:
    parcel_number: str
    kind: str
    cents: int
    why: str

    @property
    def kind_name(self) -> str:
        return KINDS[self.kind]


def special_items(day: date) -> tuple[list[Item], list[LeftOff]]:
    return [], []


def mark_certified(by: User, items: Sequence[Item], day: date) -> None:
    pass
