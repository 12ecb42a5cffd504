from collections.abc import Iterator
from datetime import date, timedelta

from django.db.models import Exists, OuterRef
from django.urls import reverse

from outfall.office.municipality.pack import office_rules
from outfall.office.permits.actions.base import CASHIERS, COUNTER
from outfall.office.permits.models import Charge
from outfall.office.practices.funds import fund_of
from outfall.office.practices.models import Agreement, Practice
from outfall.office.web.agenda import Item
from outfall.office.web.tags import dollars
from outfall.ordinance.keys.procedure import IMPACT_FEE_REFUND

MOST_LISTED = 50
WARNING = timedelta(365)


def items(today: date) -> Iterator[Item]:
    later = Agreement.objects.filter(case=OuterRef("case"), pk__gt=OuterRef("pk"))
    drafts = Agreement.objects.filter(~Exists(later), recorded_on=None).exclude(
        case__entries__kind="withdrawn"
    )
    for draft in drafts.select_related("case")[:MOST_LISTED]:
        yield Item(
            None,
            "Have the maintenance agreement recorded",
            draft.case.label,
            reverse("case", args=[draft.case_id]),
            COUNTER,
        )
    for practice in Practice.objects.filter(retired_on=None, parcel__retired_on__isnull=False)[:MOST_LISTED]:
        what = "Give the practice its new parcel and party: its parcel has left the roll"
        yield Item(None, what, practice.name, reverse("practice", args=[practice.pk]), COUNTER)
    if Charge.objects.filter(impact=True).exists() and (years := office_rules().optional(IMPACT_FEE_REFUND)):
        for lot in (
            lot for lot in fund_of("impact").left if lot.fee and lot.refund_on(years) <= today + WARNING
        ):
            what = f"Spend or refund {dollars(lot.cents + lot.interest)} of the impact fee paid on {lot.received_on}"
            yield Item(lot.refund_on(years), what, "Impact fees", reverse("fund", args=["impact"]), CASHIERS)
