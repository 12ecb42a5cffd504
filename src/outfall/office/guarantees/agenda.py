from collections.abc import Iterator
from datetime import date

from django.urls import reverse

from outfall.office.guarantees import holding
from outfall.office.web.agenda import Item
from outfall.office.web.tags import dollars


def items(today: date) -> Iterator[Item]:
    for found in holding.expiring(today):
        what = f"Have the guarantee of {dollars(found.held_cents)} renewed before it expires"
        yield Item(
            found.expires_on,
            what,
            found.case.label,
            reverse("case", args=[found.case_id]),
            ("director", "clerk"),
        )
    for found in holding.held().filter(case__settled=True, construction_cents__gt=0):
        what = f"Release the guarantee for construction, {dollars(found.construction_cents)}"
        yield Item(None, what, found.case.label, reverse("case", args=[found.case_id]), ("director",))
