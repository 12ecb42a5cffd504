"""The guarantees that are held, and the warnings before each expires."""

from datetime import date, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Sum

from outfall.office.municipality.models import municipality
from outfall.office.people.models import holding
from outfall.office.permits import letters
from outfall.office.permits.models import Guarantee

WARN_DAYS = (30, 60)


def _held(**part: str) -> Any:
    def total(kinds: Q) -> Sum:
        of_part = {f"case__movements__{name}": value for name, value in part.items()}
        return Sum(
            "case__movements__cents", filter=kinds & Q(case__movements__void_because="", **of_part), default=0
        )

    deposits = Q(case__movements__kind="deposit")
    return total(deposits) - total(Q(case__movements__kind__in=("draw", "release")))


def held() -> QuerySet[Any]:
    """Each has `held_cents` and `construction_cents`. The soonest to expire is first."""
    later = Guarantee.objects.filter(case=OuterRef("case"), pk__gt=OuterRef("pk"))
    standing = (
        Guarantee.objects.filter(~Exists(later)).exclude(deposited_on=None).select_related("case__project")
    )
    amounts = standing.annotate(held_cents=_held(), construction_cents=_held(part="construction"))
    return amounts.filter(held_cents__gt=0).order_by(F("expires_on").asc(nulls_last=True), "pk")


def expiring(today: date) -> QuerySet[Any]:
    return held().filter(expires_on__lte=today + timedelta(max(WARN_DAYS)))


def warn() -> None:
    today = municipality().today()
    for found in expiring(today).filter(expires_on__gte=today):
        stage = next(days for days in WARN_DAYS if (found.expires_on - today).days <= days)
        what = f"The guarantee expires after {letters.long_date(found.expires_on)}. It must be renewed before then."
        people = [
            *(person.email for person in holding("director", "clerk")),
            *letters.applicants_of(found.case),
        ]
        with transaction.atomic():
            letters.tell(found.case, people, what, key=f"guarantee:{found.pk}:{found.expires_on}:{stage}")
