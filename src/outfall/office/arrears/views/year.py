"""The year's arrears, and the steps that take them to the roll."""

from collections import Counter
from datetime import timedelta
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.db.models import Count, Sum
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from outfall.billing import arrears
from outfall.formats.tables import Style
from outfall.office.arrears import certifying, importing, notices, tables
from outfall.office.arrears.models import Certification, Mailing, Upload, setup
from outfall.office.arrears.season import STATES, Season, Standing
from outfall.office.records import files
from outfall.office.records.audit import record
from outfall.office.web import forms as fields
from outfall.office.web.access import Request, allow
from outfall.office.web.forms import day_field, form_page, long_text, posted, radios, refusal
from outfall.ordinance.provision import what_would_settle

BILLING = ("director", "clerk")


def _years() -> set[int]:
    return {
        year for model in (Upload, Certification) for year in model.objects.values_list("year", flat=True)
    }


def _asked(request: Request) -> Season:
    return Season({str(year): year for year in _years()}.get(request.GET.get("year", "")))


def _matches(standing: Standing, words: str) -> bool:
    debt, parcel = standing.debt, standing.debt.parcel
    texts = (
        standing.number,
        debt.account,
        debt.customer,
        *((parcel.owner, parcel.address) if parcel else ()),
    )
    return any(words.casefold() in text.casefold() for text in texts)


def _next_step(season: Season, found: certifying.Draft) -> tuple[str, str] | None:
    if season.year != season.today.year:
        return None
    if season.handled_here and not notices.why_no_notices(season):
        return "arrears-notices", "Give the notices"
    if season.handled_here and not notices.why_no_penalty(season):
        return "arrears-penalty", "Add the penalty"
    if not certifying.why_no_certification(season, found):
        return "arrears-certify", "Certify to the tax roll"
    if not season.handled_here or season.today >= season.terms.certify_on:
        return None
    if season.standings:
        return "arrears-payments", "Import payments"
    return ("arrears-balances", "Import unpaid balances") if season.today < season.terms.penalty_on else None


@allow(*BILLING)
def overview(request: Request) -> HttpResponse:
    season, q, state = _asked(request), request.GET.get("q", "").strip(), request.GET.get("state", "")
    current, counts = season.year == season.today.year, Counter(s.state for s in season.standings)
    found = certifying.draft(season) if current else certifying.Draft()
    shown = [s for s in season.standings if (state not in STATES or s.state == state) and _matches(s, q)]
    shown.sort(key=lambda standing: standing.state != "held")
    provisions = arrears.provisions(season.rules)
    mailings = Mailing.objects.filter(year=season.year).annotate(count=Count("notices"))
    context = {
        "season": season,
        "terms": season.terms,
        "current": current,
        "years": sorted({*_years(), season.today.year}, reverse=True),
        "next": _next_step(season, found),
        "states": [(name, label, counts[name]) for name, (label, _) in STATES.items() if counts[name]],
        "counts": dict(counts),
        "state": state,
        "q": q,
        "page": Paginator(shown, 50).get_page(request.GET.get("page")),
        "listed": sum(s.owing.arrears for s in season.standings),
        "paid": sum(s.owing.paid for s in season.standings),
        "penalties": sum(s.owing.penalty for s in season.standings),
        "waiting": certifying.totals(found.items),
        "uploads": Upload.objects.filter(year=season.year).select_related("file").order_by("-pk"),
        "mailings": mailings.order_by("pk"),
        "certifications": Certification.objects.filter(year=season.year).order_by("pk"),
        "unconfirmed": any(p.basis == "unconfirmed" for p in provisions),
        "to_settle": what_would_settle(provisions),
    }
    return render(request, "arrears/overview.html", context)


@allow(*BILLING)
def balances_workbook(request: Request) -> HttpResponseBase:
    season = _asked(request)
    return files.download(f"Arrears {season.year}.xlsx", tables.balances_workbook(season))


@allow("director")
def switch(request: Request) -> HttpResponse:
    current = setup()
    form = forms.Form(**posted(request), initial={"by": "outfall" if current.handled_here else "billing"})
    choices = [("outfall", "Outfall does"), ("billing", "Our billing system does")]
    form.fields["by"] = radios("Who gives notice, adds the penalty and certifies utility arrears?", choices)

    def save() -> str:
        current.handled_here = form.cleaned_data["by"] == "outfall"
        record(request.user, f"Switched arrears {'on' if current.handled_here else 'off'}", current)
        return reverse("arrears")

    intro = (
        "Only one system may do this, or owners are penalized twice. Special charges and assessments from "
        "enforcement are certified here either way."
    )
    return form_page(
        request, form, save, title="Who handles arrears", intro=intro, guarding=current, back="arrears"
    )


def _file_form(request: Request, label: str, hint: str) -> forms.Form:
    form = forms.Form(**posted(request))
    form.fields["file"] = fields.Upload(label, help_text=f"A CSV file or workbook. {hint}")
    # A week of November's payments never shows which comes first.
    orders = [("month_first", "Month first"), ("day_first", "Day first")]
    form.fields["order"] = radios(
        "How it writes a date such as 11/2/2026", orders, initial="month_first", required=False
    )
    return form


def _style(form: forms.Form) -> Style:
    return Style(date_order=form.cleaned_data["order"] or None)


def _content(form: forms.Form) -> tuple[str, bytes]:
    return form.cleaned_data["file"].name, files.content_of(form.cleaned_data["file"])


def _off(season: Season) -> str:
    return "" if season.handled_here else "The billing system handles arrears, so this is switched off."


def step_page(request: Request, form: forms.Form, save: Any, blocked: str, **options: Any) -> HttpResponse:
    options = {"template": "arrears/step.html", "back": "arrears", "blocked": blocked, **options}
    return form_page(request, form, save, **options)


@allow(*BILLING)
def import_balances(request: Request) -> HttpResponse:
    season = Season()
    form = _file_form(
        request, "Unpaid balances", "It needs a parcel or account number, and the amount unpaid."
    )
    form.fields["as_of"] = day_field(
        "Unpaid at the end of",
        initial=season.today - timedelta(1),
        help_text="The last day whose payments are all taken off these balances.",
    )
    form.fields["vouched"] = forms.BooleanField(
        label=f"All of it is for service before {season.terms.service_before:%B} {season.terms.service_before.day}",
        help_text="Needed only if the file has no column for the last day of service.",
        required=False,
    )
    choices = [("add", "Add them to the balance"), ("included", "The balance includes them")]
    form.fields["late_fees"] = radios("If the file has a column of late fees", choices, required=False)

    def save() -> str:
        data = form.cleaned_data
        add = {"add": True, "included": False}.get(data["late_fees"])
        upload = importing.import_balances(
            request.user,
            *_content(form),
            data["as_of"],
            vouched=data["vouched"],
            add_late_fees=add,
            style=_style(form),
        )
        return reverse("arrears-upload", args=[upload.pk])

    intro = "Give the whole list from the billing system. It replaces the last, except for amounts already noticed."
    page = {"title": "Import unpaid balances", "button": "Import", "done": "Imported.", "intro": intro}
    return step_page(request, form, save, _off(season), **page)


@allow(*BILLING)
def import_payments(request: Request) -> HttpResponse:
    form = _file_form(
        request, "Payments", "It needs a parcel or account number, the date, and the amount paid."
    )

    def save() -> str:
        return reverse(
            "arrears-upload", args=[importing.import_payments(request.user, *_content(form), _style(form)).pk]
        )

    intro = (
        "The file may hold every customer's payments, and may overlap an earlier one. None is counted twice."
    )
    page = {"title": "Import payments", "button": "Import", "done": "Imported.", "intro": intro}
    return step_page(request, form, save, _off(Season()), **page)


@allow(*BILLING)
def upload(request: Request, upload_id: int) -> HttpResponse:
    found, form = get_object_or_404(Upload, pk=upload_id), forms.Form(**posted(request))
    standing = found.payments.filter(void=False)

    def save() -> str:
        if not standing.update(void=True):
            raise refusal("This file has no payments to take back.")
        found.notes = [*found.notes, f"Its payments were taken back by {request.user.name}."]
        record(request.user, "Took back imported payments", found)
        return reverse("arrears-upload", args=[found.pk])

    page: dict[str, Any] = {
        "upload": found,
        "undoable": standing.exists(),
        "template": "arrears/upload.html",
        "back": "arrears",
    }
    title = f"{found.get_kind_display()} imported"
    return form_page(
        request, form, save, title=title, button="Take back these payments", done="Taken back.", **page
    )


def all_payments_in(request: Request, label: str) -> forms.Form:
    form = forms.Form(**posted(request))
    form.fields["complete"] = forms.BooleanField(
        label=label, error_messages={"required": "Import them, then tick this."}
    )
    return form


@allow(*BILLING)
def give_notices(request: Request) -> HttpResponse:
    season, form = Season(), all_payments_in(request, "Every payment received so far is entered")
    due, blocked = season.terms.notice_on, _off(season) or notices.why_no_notices(season)
    if season.today > due and request.user.holds("director"):
        hint = f"Notice was due on {due}. Ask the attorney whether a late one supports a lien."
        form.fields["late_because"] = long_text("Why notice is given late", 2, help_text=hint)
    elif season.today > due:
        blocked = blocked or f"Notice was due on {due}. Only the director may give it late."

    def save() -> str:
        mailing = notices.give_notices(request.user, form.cleaned_data.get("late_because", ""))
        return reverse("arrears-mailing", args=[mailing.pk])

    waiting = season.having("unnoticed")
    facts = {
        "count": len(waiting),
        "cents": sum(s.owing.owed for s in waiting),
        "held": len(season.having("held")),
    }
    intro = "The notices are dated today, and their amounts are then fixed. Print and mail them today."
    page = {
        "title": "Give notice of arrears",
        "button": "Write the notices",
        "done": "Written.",
        "intro": intro,
    }
    return step_page(request, form, save, blocked, facts=facts | {"what": "Arrears"}, **page)


@allow(*BILLING)
def mailing(request: Request, mailing_id: int) -> HttpResponse:
    found, form = get_object_or_404(Mailing, pk=mailing_id), forms.Form(**posted(request))
    form.fields["reason"] = long_text("Why they are withdrawn", 2)

    def save() -> str:
        notices.withdraw_notices(request.user, found, form.cleaned_data["reason"])
        return reverse("arrears")

    pages = Paginator(found.notices.order_by("pk"), notices.NOTICES_A_FILE)
    page = {"mailing": found, "parts": pages, "cents": found.notices.aggregate(all=Sum("cents"))["all"]}
    page |= {"template": "arrears/mailing.html", "back": "arrears", "button": "Withdraw these notices"}
    return form_page(request, form, save, title="Notices of arrears", done="Withdrawn.", **page)


@allow(*BILLING, locking=False)
def mailing_pdf(request: Request, mailing_id: int, part: int) -> HttpResponseBase:
    found = get_object_or_404(Mailing, pk=mailing_id)
    pages = Paginator(found.notices.order_by("pk"), notices.NOTICES_A_FILE)
    if part not in pages.page_range:
        raise Http404
    name = f"{'Withdrawn notices' if found.withdrawn_because else 'Notices'} of arrears {found.on}, part {part}.pdf"
    return files.download(name, notices.notices_pdf(found, pages.page(part)))


@allow(*BILLING)
def add_penalty(request: Request) -> HttpResponse:
    season = Season()
    last = season.terms.penalty_on
    form = all_payments_in(request, f"Every payment made through {last:%B} {last.day} is entered")

    def save() -> str:
        notices.add_penalties(request.user)
        return reverse("arrears")

    waiting = season.awaiting_penalty
    facts = {
        "count": len(waiting),
        "cents": sum(s.due.penalty for s in waiting),
        "held": len(season.having("held")),
    }
    intro = "It falls on noticed arrears still unpaid. A payment made in time but entered later takes it off."
    page = {
        "title": "Add the penalty",
        "button": "Add the penalty",
        "done": "The penalty is added.",
        "intro": intro,
    }
    blocked = _off(season) or notices.why_no_penalty(season)
    return step_page(request, form, save, blocked, facts=facts | {"what": "Penalties"}, **page)
