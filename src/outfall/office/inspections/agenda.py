from collections.abc import Iterator
from datetime import date, timedelta

from django.urls import reverse

from outfall.office.inspections.models import Inspection, rain_between
from outfall.office.permits.models import Summary
from outfall.office.web.agenda import Item

ROLES = ("director", "inspector")
RAIN_DAYS = 7


def items(today: date) -> Iterator[Item]:
    for report in Inspection.objects.filter(entry=None, struck_out=False).select_related("case"):
        what = f"Look at the inspection of {report.on}, which its case could not take"
        yield Item(None, what, report.case.label, reverse("inspection", args=[report.pk]), ROLES)
    lacking = RAIN_DAYS - len(rain_between(today - timedelta(RAIN_DAYS), today - timedelta(1)))
    if lacking and Summary.objects.filter(started=True, status="active", case__settled=False).exists():
        yield Item(
            None,
            f"Enter the rain, which is missing for {lacking} of the last {RAIN_DAYS} days",
            "Rain",
            reverse("gauge"),
            ROLES,
        )
