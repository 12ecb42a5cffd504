from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render

from outfall.office.guarantees import holding
from outfall.office.municipality.models import municipality
from outfall.office.people.models import STAFF
from outfall.office.web.access import Request, allow


@allow(*STAFF)
def guarantees(request: Request) -> HttpResponse:
    held, today = list(holding.held()), municipality().today()
    page = Paginator(held, 25).get_page(request.GET.get("page"))
    rows = [
        (
            found,
            found.expires_on
            and next((d for d in (-1, *holding.WARN_DAYS) if (found.expires_on - today).days <= d), None),
        )
        for found in page
    ]
    context = {"page": page, "rows": rows, "total": sum(found.held_cents for found in held)}
    return render(request, "guarantees/list.html", context)
