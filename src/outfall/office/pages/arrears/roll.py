"""Certifying, and a certification's page and files."""

from typing import Any

from django import forms
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from outfall.billing.arrears import KINDS
from outfall.core.errors import InputError, refusal
from outfall.core.money import in_dollars
from outfall.formats.rolls.layout import Layout, load_layout, shipped_layouts
from outfall.office.arrears import certifying, tables
from outfall.office.arrears.models import Certification, Correction, Item
from outfall.office.arrears.season import Season
from outfall.office.base.records import files
from outfall.office.base.records.audit import log, name_of
from outfall.office.base.web.access import Request, allow
from outfall.office.base.web.forms import (
    FAULTS_SHOWN,
    Amount,
    Upload,
    cents,
    form_page,
    long_text,
    posted,
    radios,
)
from outfall.office.base.web.lists import Column, Listed, text
from outfall.office.pages.arrears.common import BILLING, all_payments_in, step_page, unconfirmed
from outfall.office.pages.utility.layout_settings import setting_fields, settings_for

SHOWN = 100
COLUMNS = (
    text("Parcel", "parcel_number"),
    text("Address", "address"),
    text("Owner", "owner"),
    Column("Kind", "kind", KINDS),
    text("For", "description"),
    Column("Unpaid", "cents", in_dollars),
    Column("Penalty or interest", "added_cents", in_dollars),
    Column("Total", "total_cents", in_dollars),
)


@allow(*BILLING)
def certify(request: Request) -> HttpResponseBase:
    season, form = Season(), all_payments_in(request, "Every payment received so far is entered")
    found = certifying.draft(season)
    listed = Listed(request, f"Not yet certified, {season.year}", found.items, COLUMNS, size=SHOWN)

    def save() -> str:
        return reverse(
            "certification", args=[certifying.certify(request.user, request.POST.get("seen", "")).pk]
        )

    page = {
        "title": f"Certify to the {season.year} tax roll",
        "button": "Certify",
        "done": "Certified.",
        "intro": "Once certified, the list is fixed. A mistake is put right by a later correction.",
        "template": "arrears/certify.html",
        "seen": found.digest,
        "totals": certifying.totals(found.items),
        **listed.context,
        "left_off": found.left_off[:SHOWN],
        "more_left_off": max(len(found.left_off) - SHOWN, 0),
    }
    blocked = unconfirmed(season) or certifying.why_no_certification(season, len(found.items))
    return listed.download() or step_page(request, form, save, blocked, **page)


@allow(*BILLING)
def certification(request: Request, certification_id: int) -> HttpResponseBase:
    found = get_object_or_404(Certification, pk=certification_id)
    items = list(certifying.with_corrections(found.items.all()))
    context = {
        "certification": found,
        "totals": certifying.totals(items),
        "corrections": Correction.objects.filter(item__certification=found)
        .select_related("item", "by")
        .order_by("pk"),
    }
    columns = (*COLUMNS, Column("Taken off since", "taken_off", in_dollars))
    listed = Listed(request, f"Certified on {found.on}", items, columns, size=SHOWN)
    return listed.respond("arrears/certification.html", **context)


@allow(*BILLING, locking=False)
def certificate(request: Request, certification_id: int) -> HttpResponseBase:
    found = get_object_or_404(Certification, pk=certification_id)
    return files.download(f"Tax roll certification {found.on}.pdf", tables.certificate(found))


@allow(*BILLING, locking=False)
def certification_workbook(request: Request, certification_id: int) -> HttpResponseBase:
    found = get_object_or_404(Certification, pk=certification_id)
    return files.download(f"Tax roll certification {found.on}.xlsx", tables.certification_workbook(found))


class ExportForm(forms.Form):
    layout = radios("Layout", ())
    own = Upload("Your own layout file", 1, "For a county that takes none of these.", required=False)
    corrected = forms.BooleanField(label="Take off the corrections made since", required=False)

    def offer_layouts(self) -> None:
        layouts = {name: load_layout(name) for name in shipped_layouts()}
        choices = [
            (name, layout.title) for name, layout in layouts.items() if layout.one_record_per != "account"
        ]
        self.fields["layout"] = radios("Layout", [*choices, ("own", "The file given below")])
        self.fields |= setting_fields()

    def chosen(self) -> Layout:
        if self.cleaned_data["layout"] != "own":
            if self.cleaned_data["own"]:
                raise refusal("You gave a layout file. Choose “The file given below”, or leave the file out.")
            return load_layout(self.cleaned_data["layout"])
        if not (own := self.cleaned_data["own"]):
            raise refusal("Choose the layout file.")
        with files.on_disk(own.name, files.content_of(own)) as path:
            return load_layout(str(path))


@allow(*BILLING, locking=False)
def export(request: Request, certification_id: int, kind: str) -> HttpResponseBase:
    found = get_object_or_404(Certification, pk=certification_id)
    if kind not in KINDS:
        raise Http404
    form = ExportForm(
        **posted(request), initial={"year": found.year, "layout": "parcel-charges", "corrected": True}
    )
    form.offer_layouts()
    if not Correction.objects.filter(item__certification=found, item__kind=kind).exists():
        del form.fields["corrected"]
    if form.is_valid():
        try:
            layout, corrected = form.chosen(), form.cleaned_data.get("corrected", False)
            content = certifying.roll_file(
                found, kind, layout, settings_for(layout, form.cleaned_data), corrected
            )
        except InputError as error:
            for fault in error.faults[:FAULTS_SHOWN]:
                form.add_error(None, str(fault))
        else:
            log(request.user, f"Exported for the tax roll: {KINDS[kind].lower()}", name_of(found))
            edition = " corrected" if corrected else ""
            name = f"{KINDS[kind]} {found.on}{edition}.{'csv' if layout.kind == 'csv' else 'txt'}"
            return files.download(name, content)
    page = {
        "form": form,
        "title": f"File of {KINDS[kind].lower()}",
        "button": "Download the file",
        "certification": found,
    }
    return render(request, "arrears/certification_form.html", page, status=400 if form.errors else 200)


@allow(*BILLING)
def correct(request: Request, item_id: int) -> HttpResponse:
    item, form = get_object_or_404(Item, pk=item_id), forms.Form(**posted(request))
    form.fields["amount"] = Amount("Dollars to take off")
    if item.debt and item.debt.cents > 0:
        standing = item.total_cents - sum(correction.cents for correction in item.corrections.all())
        if (paid := standing - Season(item.debt.year).standing_of(item.debt).due.owed) > 0:
            form.fields["amount"].initial = in_dollars(paid)
            form.fields["amount"].help_text = (
                "This much has been paid or lowered since it was certified. "
                "What comes off here for a lowered bill is not credited again on a later one."
            )
    form.fields["reason"] = long_text("Why", 3)
    if item.kind != "utility":
        fates = [
            ("on", "It is still owed: return the bill to its case"),
            ("paid", "It has been paid"),
            ("forgiven", "It is forgiven"),
            ("no", "It is not owed, for another reason"),
        ]
        form.fields["still_owed"] = radios("What is taken off", fates)

    def save() -> str:
        data, fate = form.cleaned_data, form.cleaned_data.get("still_owed", "")
        certifying.correct(
            request.user,
            item,
            cents(data["amount"]),
            data["reason"],
            still_owed=fate == "on",
            how=fate if fate in ("paid", "forgiven") else "",
        )
        return reverse("certification", args=[item.certification_id])

    intro = "The certification stays as it was, with this correction beside it. Send the county the corrected file."
    page: dict[str, Any] = {
        "template": "arrears/certification_form.html",
        "certification": item.certification,
        "item": item,
    }
    return form_page(
        request, form, save, title=f"Correct the item on {item.parcel_number}", intro=intro, **page
    )
