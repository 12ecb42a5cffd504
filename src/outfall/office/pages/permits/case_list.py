"""The list of cases."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase

from outfall.casework.events import KINDS
from outfall.casework.state import STATUSES
from outfall.office.base.people.models import STAFF
from outfall.office.base.web.access import Request, allow
from outfall.office.base.web.lists import Choice, Column, Listed, choice_of, text
from outfall.office.base.web.setup_steps import needs_pack
from outfall.office.cases.permits import open_cases
from outfall.office.cases.permits.assignments import Staffing
from outfall.office.cases.permits.listing import Standings, rows_of
from outfall.office.cases.permits.models import Case, Project, live_entries
from outfall.office.cases.permits.search import matching, not_applied_for


def _withdrawn() -> Any:
    return live_entries().filter(kind="withdrawn").values_list("case", flat=True)


def _in_status(cases: QuerySet[Case], status: str) -> QuerySet[Case]:
    if status == "withdrawn":
        return cases.filter(pk__in=_withdrawn())
    if status == "closed":
        return cases.filter(settled=True).exclude(pk__in=_withdrawn())
    return cases.filter(pk__in=[key for (key,) in open_cases.cases().where(status=status).values("pk")])


def listed_cases(
    request: Request,
    title: str,
    cases: QuerySet[Case],
    more: Sequence[Choice] = (),
    find: Callable[[str], Sequence[int]] | None = None,
) -> Listed:
    staffing = Staffing()
    standings = cache(Standings)
    columns = (
        text("Case", "number"),
        text("Project", "project__name"),
        Column("Kind", "permit", KINDS),
        text("Address", "project__address"),
        text("Parcel", "project__parcel_number"),
        text("Applicant or owner", "project__applicant"),
        Column("Status", lambda case: standings().of(case).status, STATUSES),
        Column("Work stopped", lambda case: standings().of(case).stopped),
        Column("Waiting on", lambda case: standings().of(case).waiting_on),
        Column("Assigned to", lambda case: (person := staffing.of_case(case.pk)) and person.name),
    )
    choices = (
        Choice("status", "Status", {str(key): words for key, words in STATUSES.items()}, _in_status),
        *more,
        Choice(
            "assigned",
            "Assigned to",
            {str(key): person.name for key, person in staffing.people.items()},
            lambda rows, key: rows.filter(assignments__duty="", assignments__to=key),
        ),
    )
    return Listed(request, title, cases, columns, choices, 30, find)


@allow(*STAFF)
@needs_pack
def cases(request: Request) -> HttpResponseBase:
    kinds = choice_of("permit", "Kind", {kind: name for kind, name in KINDS.items() if kind != "maintenance"})
    listed = listed_cases(
        request,
        "Cases",
        matching(request.user, ""),
        [kinds],
        lambda words: list(matching(request.user, words).values_list("pk", flat=True)),
    )
    newest = not_applied_for(listed.words)[:20]
    unapplied = Project.objects.filter(pk__in=newest).order_by("-pk") if newest else []
    return listed.respond("permits/cases.html", projects=unapplied, rows=rows_of(list(listed.page)))
