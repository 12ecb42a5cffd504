"""The inspector's pages, which work with no signal. See static/field/ and templates/inspections/worker.js."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any, TypeVar

from django import forms
from django.db.models import Model, prefetch_related_objects
from django.http import Http404, HttpResponse, HttpResponseBase, JsonResponse
from django.middleware.csrf import get_token
from django.shortcuts import get_object_or_404, render
from django.templatetags.static import static
from django.urls import reverse

from outfall.office.base.municipality.models import municipality
from outfall.office.base.people.models import STAFF
from outfall.office.base.people.roles import FIELD
from outfall.office.base.web.access import ANYONE, Request, allow
from outfall.office.base.web.errors import notice
from outfall.office.base.web.forms import form_page, posted
from outfall.office.base.web.lists import Column, Listed, text
from outfall.office.base.web.setup_steps import needs_pack
from outfall.office.cases.inspections import checklists, visits
from outfall.office.cases.inspections.models import Inspection, inspections_on_record
from outfall.office.cases.inspections.other_visit import OtherVisitForm
from outfall.office.cases.inspections.stops import calling_for_a_visit, missed, reasons, stops_for
from outfall.office.cases.inspections.visit_form import LONG_AGO_DAYS, VisitForm
from outfall.office.cases.permits import open_cases
from outfall.office.cases.permits.case_file import FOR_DUTIES, CaseFile, files_of
from outfall.office.cases.permits.models import Case, Due
from outfall.office.pages.permits.places import Place, map_of

M = TypeVar("M", bound=Model)
AHEAD = {"7": "A week ahead", "30": "A month ahead", "all": "Everything that is scheduled"}
STOPS = 25
COLUMNS = (
    text("Project", "name"),
    text("Address", "address"),
    text("Case", "number"),
    Column("First due", "due"),
    text("Why", "why"),
)


@allow(*STAFF)
@needs_pack
def day(request: Request) -> HttpResponseBase:
    today, ahead = municipality().today(), request.GET.get("ahead", "7")
    ahead = "all" if request.GET.get("q") else ahead if ahead in AHEAD else "7"
    wanted = calling_for_a_visit(None if ahead == "all" else today + timedelta(int(ahead)))
    listed = Listed(request, "Sites to visit", stops_for(wanted), COLUMNS, size=STOPS)
    if download := listed.download():
        return download
    duties: dict[int, list[Due]] = {stop.case: [] for stop in listed.page}
    for duty in wanted.where(summary_id__in=list(duties)):
        duties[duty.summary_id].append(duty)
    places = [
        Place(own[0].case, "bad" if any(duty.state == "missed" for duty in own) else "info", reasons(own))
        for own in duties.values()
        if own
    ]
    sites = [place.case for place in places if place.case.permit == "erosion"]
    prefetch_related_objects(sites, *FOR_DUTIES)
    files = files_of(sites)
    lapses = {file.case.pk: missed(file) for file in files}
    context = {
        "stops": [(place, lapses.get(place.case.pk)) for place in places],
        "places": places,
        "stopped": open_cases.stop_work_orders(),
        "map": map_of(places),
        "ahead": ahead,
        "aheads": AHEAD,
    }
    return render(request, "inspections/day.html", listed.context | context)


def from_the_queue(
    request: Request,
    form: forms.Form,
    model: type[M],
    keep: Callable[[], M],
    answer: Callable[[M], dict[str, str]],
) -> HttpResponse:
    """Takes a report that waited on a phone. `answer` says where it is kept."""
    if "by" not in request.POST:  # the phone lost the body, and still has the report
        return JsonResponse({"again": True}, status=503)
    if request.POST["by"] != str(request.user.pk):
        return JsonResponse(
            {"errors": ["Someone else made this report. They must sign in to send it."]}, status=403
        )
    # One whose answer was lost is already kept, even if it would not pass today.
    valid = form.is_valid()
    report = model._default_manager.filter(key=form.cleaned_data.get("key", "")).first()
    if not (report or valid):
        errors = [f"{field.label or field.name}: {error}" for field in form for error in field.errors]
        wrong = {field.name: " ".join(map(str, field.errors)) for field in form if field.errors}
        return JsonResponse({"errors": errors, "wrong": wrong}, status=400)
    return JsonResponse(answer(report or keep()))


def _from_the_queue(request: Request, form: VisitForm) -> HttpResponse:
    return from_the_queue(
        request,
        form,
        Inspection,
        lambda: visits.keep(request.user, form, whatever_happens=True),
        lambda report: {"kept": reverse("inspection", args=[report.pk]), "apart": report.problem},
    )


def _visit_page(request: Request, form: VisitForm, **page: Any) -> HttpResponse:
    def save() -> str:
        return reverse("inspection", args=[visits.keep(request.user, form).pk])

    page |= {"template": "inspections/visit.html", "long_ago_days": LONG_AGO_DAYS}
    return form_page(request, form, save, button="Save the inspection", **page)


@allow(*FIELD)
@needs_pack
def visit(request: Request, case_id: int) -> HttpResponse:
    file = CaseFile.of(get_object_or_404(Case.objects.select_related("project"), pk=case_id))
    form = VisitForm(file, "village", **posted(request))
    if form.is_bound and request.headers.get("Accept") == "application/json":
        return _from_the_queue(request, form)
    # A refused report must open for correction even if its case has ended meanwhile.
    if not form.is_bound and "correcting" not in request.GET and not visits.may_be_visited(file):
        return notice(request, "This case takes no inspection", "It has ended, or has not begun.", 409)
    last = inspections_on_record().filter(case=file.case, kind="village").order_by("-on", "-pk").first()
    found = last and visits.needing_work(last)
    page: dict[str, Any] = {"case": file.case, "last": last, "last_found": found}
    page["stopped_under"] = open_cases.stop_work_orders().get(file.case.project_id)
    if form.is_final:
        page["intro"] = (
            "Compare the practices with the as-builts. Afterwards, pass or fail them on the case's page."
        )
    return _visit_page(request, form, title="Final inspection" if form.is_final else "Inspection", **page)


@allow(*FIELD)
@needs_pack
def other_visit(request: Request, name: str) -> HttpResponse:
    """The phone keeps this form too, for a site that is not on the day's list."""
    if name not in checklists.TITLES:
        raise Http404
    form = OtherVisitForm(name, **posted(request))
    if form.is_bound and request.headers.get("Accept") == "application/json":
        return _from_the_queue(request, form)
    return _visit_page(request, form, title=f"Inspection of another {name}")


@allow(ANYONE)
def manifest(request: Request) -> HttpResponse:
    """Safari clears a site's storage after seven days without a visit, unless the site is on the home screen."""
    about = {
        "name": f"{municipality().name}: stormwater inspections",
        "short_name": "Inspections",
        "start_url": reverse("inspections"),
        "scope": "/",
        "display": "standalone",
        "icons": [{"src": static("mark.svg"), "sizes": "any", "type": "image/svg+xml"}],
    }
    return JsonResponse(about, content_type="application/manifest+json")


@allow(*FIELD)
def who(request: Request) -> HttpResponse:
    """A form that was kept on a phone has an old token, so the queue asks for a fresh one."""
    return JsonResponse({"user": str(request.user.pk), "token": get_token(request)})


@allow(ANYONE)
def service_worker(request: Request) -> HttpResponse:
    response = render(request, "inspections/worker.js", content_type="text/javascript")
    response["Service-Worker-Allowed"] = "/"  # so that it sees a sign-out
    return response
