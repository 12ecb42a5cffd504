from collections.abc import Iterator
from datetime import date

from django.urls import reverse

from outfall.office.enforcement.models import Report
from outfall.office.permits.actions.base import FIELD
from outfall.office.web.agenda import Item

MOST_LISTED = 50


def items(today: date) -> Iterator[Item]:
    for report in Report.objects.filter(closed_on=None).order_by("pk")[:MOST_LISTED]:
        yield Item(
            None, "Look into a reported problem", report.where, reverse("problem", args=[report.pk]), FIELD
        )
