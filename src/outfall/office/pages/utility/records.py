"""The office's own records on a parcel: determinations, drawings, accounts and special charges."""

from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from outfall.billing.money import figure
from outfall.billing.parcels import ONE_DAY
from outfall.billing.roll import Held
from outfall.core.errors import InputError, refusal
from outfall.office.base.records.audit import record
from outfall.office.base.web.access import Request, allow
from outfall.office.base.web.forms import Amount, day_field, long_text
from outfall.office.pages.utility.common import (
    BILLERS,
    KEEPERS,
    after_change,
    books_or_refuse,
    finding_fields,
    finding_from,
    form_of,
    page_with,
    percent_field,
    text_field,
    tick,
    to_parcel,
    unit_field,
)
from outfall.office.parcels.models import Parcel
from outfall.office.parcels.plat import plat_of
from outfall.office.utility import wording
from outfall.office.utility.books import BARE, Books, WhatIf, in_force, overriding
from outfall.office.utility.disputes import disputes
from outfall.office.utility.models import Account, Determination, Listing, Proposal, SpecialCharge
from outfall.office.utility.models.records import OnParcel
from outfall.office.utility.profile import Profile, surfaces_of
from outfall.office.utility.proposals import proposals
from outfall.office.utility.runs import corrections

RECORDS: dict[str, type[OnParcel]] = {
    "determination": Determination,
    "account": Account,
    "charge": SpecialCharge,
}
_SOURCE = "Such as the assessor, an aerial photograph, the owner's survey or a field measurement."


def _refuse_holding(books: Books, item: OnParcel, day: date) -> None:
    given, period, key = books.family_of(item.parcel), books.unpriced(max(day, books.today)), item.parcel_id
    before, after = (books.billed(given, period, tried)[key] for tried in (WhatIf(), WhatIf([item])))
    for was, now in zip(before, after, strict=True):
        if isinstance(now, Held) and not isinstance(was, Held):
            raise refusal(f"With this the parcel could not be billed. {now.reason}")


def _from_field(books: Books, parcel: Parcel) -> forms.Field:
    """A finding from today would leave a held period unbilled."""
    try:
        since = corrections.held_since(books, parcel)
    except InputError:  # such as a period before the utility began, which leaves nothing to cover
        since = None
    hint = since and (
        f"Its bill is held, and can still be made, from {wording.day(since)}. "
        "With a later day, that period stays unbilled. "
        "Give one only if this was not yet true then."
    )
    return day_field("From", initial=since or books.today, help_text=hint or "")


def _proposed(request: Request, books: Books, proposal: Proposal) -> str:
    proposal.basis = f"Proposed by {request.user.name}. {proposal.basis}".strip()
    proposals.by_hand(request.user, books, proposal)
    if request.user.holds(*BILLERS):
        return reverse("proposal", args=[proposal.pk])
    return reverse("parcel", args=[proposal.parcel_id])


@allow(*KEEPERS)
def determine(request: Request, pk: int) -> HttpResponse:
    parcel, books, decides = (
        get_object_or_404(Parcel, pk=pk),
        books_or_refuse(),
        request.user.holds("director"),
    )
    fields = finding_fields() | (unit_field(parcel) if decides else {})
    fields |= {"on": _from_field(books, parcel), "source": text_field("Source", 300, help_text=_SOURCE)}
    form = form_of(request, fields)

    def save() -> str:
        given, found = form.cleaned_data, finding_from(form)
        if not decides:
            return _proposed(
                request, books, Proposal(parcel=parcel, title=given["source"], start=given["on"], **found)
            )
        item = Determination(parcel=parcel, by=request.user, author=request.user.name, **given)
        item.develops = item.use not in ("", *BARE) and proposals.is_bare(books, parcel, item.on)
        _refuse_holding(books, item, item.on)
        if later := overriding(item):
            messages.error(request, wording.overridden_by(later))
        return after_change(record(request.user, "Made a determination", item).parcel, item.on)

    title = f"{'Determine' if decides else 'Propose'} the class or area of {parcel}"
    intro = "From its date it overrides the assessor's files, and later imports keep it."
    done = "Saved." if decides else "It waits for the director's approval."
    return page_with(request, form, save, to_parcel(parcel), title=title, intro=intro, done=done)


@allow(*KEEPERS, "inspector")
def draw(request: Request, pk: int) -> HttpResponse:
    parcel, books = get_object_or_404(Parcel, pk=pk), books_or_refuse()
    disputed = [d for d in parcel.disputes.order_by("pk") if d.stage != "decided"]
    begun = (disputed[0].remeasurement or {}).get("surfaces") if disputed else None
    known = begun or surfaces_of(parcel)
    if (plat := plat_of(parcel.outline, known)) is None:
        raise refusal(
            "The parcel has no outline to draw on. Import a map of the parcels, or give its area as a figure."
        )
    hint = (
        "A line for each surface: a name, a colon, and its corners in feet east and north of the lot's south-west "
        "corner, like Shed: 10,10 30,10 30,22 10,22. Begin a line with the word cut to take an area out."
    )
    fields: dict[str, forms.Field] = {
        "surfaces": long_text("Surfaces", 6, max_length=1_500_000, required=False, help_text=hint),
        "on": _from_field(books, parcel),
        "source": text_field("Source", 200, help_text=_SOURCE),
    }
    if disputed:
        fields["dispute"] = tick(f"It is the remeasurement for dispute {disputed[0].label}")
        if run := disputed[0].run:
            hint = f"Bills from this day are corrected. The disputed one is for {run.period}."
            fields["on"].initial, fields["on"].help_text = min(run.first_day, fields["on"].initial), hint
    form = form_of(request, fields, surfaces=plat.text(), dispute=True)

    def save() -> str:
        from outfall.billing.maps.plats import covered_sqft  # the map libraries are slow to load

        given = form.cleaned_data
        surfaces = plat.read(given["surfaces"])
        area = covered_sqft(plat.outline, surfaces)
        if given.get("dispute"):
            disputes.remeasure(
                request.user,
                disputed[0],
                given["on"],
                given["source"],
                impervious_sqft=area,
                surfaces=surfaces,
            )
            return (
                reverse("dispute", args=[disputed[0].pk])
                if request.user.holds(*BILLERS)
                else to_parcel(parcel)[0]
            )
        proposal = Proposal(parcel=parcel, start=given["on"], impervious_sqft=area, surfaces=surfaces)
        proposal.title = f"Drawing from {given['source']}"
        on_file = sum(
            (entry.impervious_sqft or Decimal(0) for entry in Profile(parcel, books).entries), Decimal(0)
        )
        proposal.basis = (
            f"The drawing covers {figure(area)} sq ft of the lot, and {figure(on_file)} are on file."
        )
        if not known and area < on_file:
            proposal.doubt = (
                "It replaces a larger area that was never drawn. Check that it shows every surface."
            )
        return _proposed(request, books, proposal)

    done = "The drawing is kept. It changes no bill until the director approves it."
    context: dict[str, Any] = {
        "plat": plat,
        "template": "utility/draw.html",
        "button": "Measure it",
        "done": done,
    }
    return page_with(request, form, save, to_parcel(parcel), title=f"Draw on parcel {parcel}", **context)


def _span_fields() -> dict[str, forms.Field]:
    return {
        "start": day_field("From"),
        "until": day_field("Through", required=False, help_text="If it has an end."),
    }


def _saved(request: Request, item: Account | SpecialCharge, action: str) -> str:
    if item.start and item.until and item.until < item.start:
        raise refusal("It would end before it starts. Check both days.")
    item.by = request.user
    return after_change(record(request.user, action, item).parcel, item.start)


def _share_equally(request: Request, others: Iterable[Account], start: date) -> None:
    """Accounts with no shares divide a charge only if they begin together, since a later one may be a buyer's."""
    for other in others:
        if other.share_pct is None and (other.start or date.min) < start:
            terms = {"account": other.account, "unit": other.unit, "start": start, "until": other.until}
            other.until = start - ONE_DAY
            record(request.user, "Ended an account", other)
            record(
                request.user,
                "Shared an account's charge",
                Account(parcel=other.parcel, by=request.user, **terms),
            )


@allow(*BILLERS)
def add_account(request: Request, pk: int) -> HttpResponse:
    parcel, books = get_object_or_404(Parcel, pk=pk), books_or_refuse()
    fields: dict[str, forms.Field] = {
        "account": text_field("Account", 60),
        "share_pct": percent_field(
            "Its share, in percent", required=False, help_text="With none, accounts share equally."
        ),
        **unit_field(parcel),
        **_span_fields(),
        "replaces": tick("It takes over from the parcel's other accounts, as after a sale"),
    }
    form = form_of(request, fields, start=books.today)

    def save() -> str:
        given = dict(form.cleaned_data)
        others = (
            in_force(Account)
            .filter(parcel=parcel, unit=given.get("unit", ""))
            .exclude(until__lt=given["start"])
        )
        if given.pop("replaces"):
            for other in others:
                other.until = given["start"] - ONE_DAY
                record(request.user, "Ended an account", other)
        elif given["share_pct"] is None:
            _share_equally(request, others, given["start"])
        if not in_force(Account).filter(parcel=parcel).exists():
            # Accounts entered here replace the one in the files, which would leave earlier days with no payer.
            listed = Listing.objects.filter(parcel=parcel).values_list("account", flat=True).first()
            if listed or given["share_pct"] not in (None, 100):
                payer, until = listed or given["account"], given["start"] - ONE_DAY
                earlier = Account(parcel=parcel, by=request.user, account=payer, until=until)
                record(request.user, "Kept an account for the earlier days", earlier)
            else:
                given["start"] = None
        return _saved(request, Account(parcel=parcel, **given), "Added an account")

    intro = "The shares in force on each day must come to 100%, or the parcel's bill is held."
    return page_with(request, form, save, to_parcel(parcel), title=f"Add an account to {parcel}", intro=intro)


@allow(*BILLERS)
def add_special_charge(request: Request, pk: int) -> HttpResponse:
    parcel, books = get_object_or_404(Parcel, pk=pk), books_or_refuse()
    fields: dict[str, forms.Field] = {
        "name": text_field("What it is for"),
        "amount": Amount("Dollars for each billing period", required=False),
        "per_eru": Amount("Dollars for each ERU and billing period", 6, required=False),
        **unit_field(parcel),
        **_span_fields(),
    }
    form = form_of(request, fields, start=books.today)

    def save() -> str:
        given = form.cleaned_data | {
            name: form.cleaned_data[name] or Decimal(0) for name in ("amount", "per_eru")
        }
        if not given["amount"] and not given["per_eru"]:
            raise refusal("Give an amount.")
        if given["amount"] and "unit" in given and not given["unit"]:
            rows = [entry for entry in books.family_of(parcel) if entry[0] == parcel.pk]
            if given["per_eru"] or sum(row.get("use") == "condominium_master" for _, row in rows) != 1:
                raise refusal("Each of the parcel's units would pay the whole amount. Choose one of them.")
        return _saved(request, SpecialCharge(parcel=parcel, **given), "Added a special charge")

    return page_with(request, form, save, to_parcel(parcel), title=f"Add a special charge to {parcel}")


@allow(*BILLERS)
def end_record(request: Request, kind: str, record_id: int) -> HttpResponse:
    if kind not in RECORDS:
        raise Http404
    item: Any = get_object_or_404(RECORDS[kind], pk=record_id)
    if kind == "determination" and not request.user.holds("director"):
        raise PermissionDenied
    mistake = tick("Strike it out, as if it had never been entered", required=kind == "determination")
    last_day = {} if kind == "determination" else {"until": day_field("Its last day", required=False)}
    form = form_of(request, {**last_day, "strike": mistake})

    def save() -> str:
        until, start = form.cleaned_data.get("until"), item.on if kind == "determination" else item.start
        if form.cleaned_data["strike"] == bool(until):
            raise refusal("Give its last day or strike it out, and not both.")
        if until and start and until < start:
            raise refusal("It would end before it starts.")
        item.struck_out = item.struck_out or not until
        if until:
            item.until = until
        record(request.user, "Ended a record" if until else "Struck out a record", item)
        return after_change(item.parcel, start)

    intro = f"Parcel {item.parcel}: {wording.record(item)}."
    return page_with(
        request, form, save, to_parcel(item.parcel), title="End a record", intro=intro, guarding=item
    )
