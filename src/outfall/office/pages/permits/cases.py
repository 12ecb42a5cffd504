"""A case's page, its actions, its plan versions and its files."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from outfall.core.money import as_dollars
from outfall.documents.review_report import review_report
from outfall.office.actions.outcome import run_and_tell
from outfall.office.actions.registry import ACTIONS, may
from outfall.office.base.people.models import User
from outfall.office.base.records import files
from outfall.office.base.records.models import StoredFile
from outfall.office.base.web.access import SIGNED_IN, Request, allow
from outfall.office.base.web.forms import form_page, posted
from outfall.office.base.web.setup_steps import needs_pack
from outfall.office.cases.desk.pins import pins_in
from outfall.office.cases.inspections.models import Photo
from outfall.office.cases.permits import checklist, fees, open_cases, other_permits, papers
from outfall.office.cases.permits.as_built import as_built
from outfall.office.cases.permits.assessment import Assessment, assess, project_decisions
from outfall.office.cases.permits.case_file import CaseFile
from outfall.office.cases.permits.comparison import compare
from outfall.office.cases.permits.models import Case, PlanVersion, cases_for
from outfall.office.cases.permits.plots import figures_of, plot_of
from outfall.office.cases.permits.sheets import sheets_of
from outfall.office.pages.permits.case_page import page_of, read_ahead, visible_documents, visible_plans
from outfall.office.runtime.memo import all_of
from outfall.plan_review.decisions import OnFinding
from outfall.plan_review.wording import OUTCOMES, decided


def _file(request: Request, case_id: int) -> CaseFile:
    return CaseFile.of(get_object_or_404(cases_for(request.user), pk=case_id))


def _verdict(found: Assessment, plan: PlanVersion | None) -> str:
    version = f", on version {plan.number}" if plan and plan.submitted_on else ""
    return OUTCOMES[found.outcome] + version if found.findings else ""


def visible_file(case: Case, user: User, file_id: int) -> StoredFile:
    ids = {pk for plan in visible_plans(case, user) for pk in (*plan.file_ids, plan.site_file_id)}
    ids |= {
        pk
        for document in visible_documents(case, user)
        for pk in (document.file_id, document.report_id, document.marked_up_id)
    }
    ids |= {
        pk for agreement in case.agreements.all() for pk in (agreement.file_id, agreement.recorded_copy_id)
    }
    if file_id not in ids and file_id not in Photo.objects.filter(inspection__case=case).values_list(
        "file", flat=True
    ):
        raise Http404
    return StoredFile.objects.get(pk=file_id)


def _checklist_note(items: Sequence[checklist.Item], sign_offs: Sequence[checklist.Item]) -> str:
    """A new version clears the sign-offs, and leaves the items."""
    notes = [
        f"{sum(one.satisfied for one in listed)} of {len(listed)} {words}"
        for listed, words in ((items, "items are in"), (sign_offs, "sign-offs are made"))
        if listed
    ]
    return ", and ".join(notes)


def _plan_ends_late(file: CaseFile, found: Assessment) -> date | None:
    """The day on which the erosion control plan has the site stabilized, if the permit ends before it."""
    work = found.review.plan.site.construction if found.review and file.article == "erosion" else None
    ends, expires = (
        work and max((area.stabilized for area in work.areas), default=None),
        file.standing.expires,
    )
    return ends if ends and expires and expires < ends else None


@allow(*SIGNED_IN)
@needs_pack
def case(request: Request, case_id: int) -> HttpResponse:
    file, user = _file(request, case_id), request.user
    if file.is_upkeep:
        return redirect("practice", file.case.practice.pk)
    if file.is_discharge:
        return redirect("discharge", file.case.pk)
    read_ahead(file)
    plan, items, comments = file.plan, checklist.required_items(file), all_of(file.case.comments, "by")
    found, pinned = assess(file, plan), pins_in(file.case, plan) if comments else {}
    may_start = file.standing.status in ("active", "deemed_approved") and not file.standing.has_had(
        "work_started"
    )
    in_review = file.is_draft or file.standing.status in ("received", "under_review", "disapproved")
    sign_offs = checklist.sign_off_items(file, found.sign_offs)
    owed = sum(charge.owed_cents for charge in all_of(file.case.charges))
    context = {
        **page_of(file, user, found),
        "plan": plan,
        "plans": visible_plans(file.case, user),
        "found": found,
        "open_comments": sum(not c.resolved for c in comments if user.is_staff or c.sent_on),
        "to_answer": not user.is_staff and any(c.sent_on and not c.resolved for c in comments),
        "awaits_confirming": fees.reported_cents(file),
        "other_permit": other_permits.before_work(file) if may_start else "",
        "owed": owed,
        "fees_note": f"{as_dollars(owed)} is owed" if owed else "",
        "checklist_note": _checklist_note(items, sign_offs if user.is_staff and in_review else []),
        "verdict": _verdict(found, plan) if found.review or user.is_staff else "",
        "in_review": in_review,
        "built": as_built(file),
        "stopped_under": not file.case.settled and open_cases.stop_work_orders().get(file.case.project_id),
        "plan_ends": _plan_ends_late(file, found),
        "unpermitted": other_permits.since_work(file.case),
        "figures": figures_of(found, file),
        "items": items,
        "sign_offs": sign_offs,
        "rulings": [decided(d) for d in project_decisions(file.case.project) if not isinstance(d, OnFinding)],
        "comments": [(c, pinned.get(c.number)) for c in comments if user.is_staff or c.sent_on],
        "charges": file.case.charges.all(),
        "refunds": fees.to_refund(file),
        "coming_fees": fees.scheduled(file, file.today) if file.is_draft else [],
        "applied": file.has_applicant,
    }
    return render(request, "permits/case.html", context)


@allow(*SIGNED_IN)
@needs_pack
def act(request: Request, case_id: int, slug: str) -> HttpResponse:
    file = _file(request, case_id)
    if slug not in ACTIONS:
        raise Http404
    action, back = ACTIONS[slug], reverse("case", args=[case_id])
    if not may(request.user, action, file.case):
        raise PermissionDenied
    if reason := action.why_not(file, request.user):
        # Someone else may have got there first, so what was typed is shown and not lost.
        typed = [
            text
            for name, text in request.POST.items()
            if name not in ("csrfmiddlewaretoken", "once", "version") and len(str(text)) > 20
        ]
        return render(
            request,
            "permits/blocked.html",
            {"case": file.case, "title": action.title, "reason": reason, "typed": typed},
            status=409,
        )
    form = action(file, request.user, initial={"entry": request.GET.get("entry")}, **posted(request))

    def save() -> str:
        said = run_and_tell(form)
        messages.add_message(request, messages.WARNING if form.afterword else messages.SUCCESS, said)
        return back

    page: dict[str, Any] = {"case": file.case, "intro": action.intro, "template": "permits/action.html"}
    return form_page(
        request,
        form,
        save,
        title=action.title,
        button=action.button,
        done="",
        guarding=file.case,
        **page,
    )


def _version(request: Request, case_id: int, number: int) -> tuple[CaseFile, PlanVersion]:
    file = _file(request, case_id)
    for plan in visible_plans(file.case, request.user):
        if plan.number == number:
            return file, plan
    raise Http404


@allow(*SIGNED_IN)
@needs_pack
def plan_version(request: Request, case_id: int, number: int) -> HttpResponse:
    file, plan = _version(request, case_id, number)
    found = assess(file, plan)
    before = (
        file.design
        if plan.kind == "as_built"
        else file.case.plans.filter(number__lt=number, withdrawn=False).exclude(kind="as_built").last()
    )
    context = {
        "case": file.case,
        "plan": plan,
        "found": found,
        "figures": figures_of(found, file),
        "before": before,
    }
    return render(request, "permits/plan.html", context | {"changes": before and compare(file, before, plan)})


@allow(*SIGNED_IN)
@needs_pack
def plot(request: Request, case_id: int, number: int, kind: str, index: int) -> HttpResponse:
    file, version = _version(request, case_id, number)
    found = assess(file, version)
    if not found.review or not any(figure[:2] == (kind, index) for figure in figures_of(found, file)):
        raise Http404
    svg = plot_of(found.review.plan, kind, index)
    return HttpResponse(
        svg,
        "image/svg+xml",
        headers={"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"},
    )


@allow(*SIGNED_IN)
@needs_pack
def report(request: Request, case_id: int, number: int) -> HttpResponseBase:
    file, plan = _version(request, case_id, number)
    if (review := assess(file, plan).review) is None:
        raise Http404
    document = review_report(review, f"{file.case.label}, version {number}")
    return files.download(f"{file.case.label} review of version {number}.pdf", document)


@allow(*SIGNED_IN)
@needs_pack
def calculations(request: Request, case_id: int, number: int) -> HttpResponse:
    file, plan = _version(request, case_id, number)
    context = {"case": file.case, "plan": plan, "sheets": list(sheets_of(assess(file, plan).review))}
    return render(request, "permits/calculations.html", context)


@allow(*SIGNED_IN)
def download(request: Request, case_id: int, file_id: int) -> HttpResponseBase:
    file = _file(request, case_id)
    stored = visible_file(file.case, request.user, file_id)
    return files.download(stored.name, papers.as_it_stands(file, stored))
