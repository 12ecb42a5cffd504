"""Regional facilities, and the funds that are kept apart."""

from typing import Any

from django import forms
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse

from outfall.core.days import short_date
from outfall.core.errors import refusal
from outfall.core.money import as_dollars, in_dollars
from outfall.office.base.municipality.pack import office_rules
from outfall.office.base.people.models import STAFF
from outfall.office.base.people.roles import CASHIERS, DIRECTOR
from outfall.office.base.records.audit import record
from outfall.office.base.web.access import Request, allow
from outfall.office.base.web.forms import Amount, cents, day_field, form_page, posted, radios
from outfall.office.base.web.lists import Column, Listed, text
from outfall.office.base.web.setup_steps import needs_pack
from outfall.office.cases.practices.funds import Fund, fund_of, save_line
from outfall.office.cases.practices.models import FUNDS, Facility, FundLine
from outfall.ordinance.keys.procedure import IMPACT_FEE_REFUND

_COSTS = {"land": "Land", "design": "Design", "construction": "Construction", "upkeep": "Long-term upkeep"}
_LINES = {"spent": "Money spent", "interest": "Interest earned", "refund": "A refund of a receipt"}


@allow(*STAFF)
def facilities(request: Request) -> HttpResponseBase:
    columns = (
        text("Facility", "name"),
        Column("Capacity, sq ft", "facts__capacity_sqft"),
        Column("Room left, sq ft", "facts__left_sqft"),
        Column("Whole cost", "facts__cost_cents", in_dollars),
    )
    listed = Listed(request, "Regional facilities", list(Facility.objects.order_by("name")), columns)
    rows = [
        (facility, facility.facts, facility.standing_allotments.select_related("charge__case__project"))
        for facility in listed.page
    ]
    return listed.respond("practices/facilities.html", rows=rows)


@allow(*DIRECTOR)
def edit_facility(request: Request, facility_id: int | None = None) -> HttpResponse:
    found = get_object_or_404(Facility, pk=facility_id) if facility_id else Facility()
    costs = {name: f"{getattr(found, f'{name}_cents') / 100:.2f}" for name in _COSTS}
    form = forms.Form(**posted(request), initial=vars(found) | costs)
    form.fields = {
        "name": forms.CharField(label="Name", max_length=200),
        "system_plan": forms.CharField(
            label="The system plan that covers it", max_length=300, required=False
        ),
        "plan_approved_on": day_field("Day that the plan was approved", required=False),
        "in_place_on": day_field("Day that it was, or will be, in place", required=False),
        "maintainer": forms.CharField(
            label="Who is legally bound to maintain it, and by what", max_length=300, required=False
        ),
        "capacity_sqft": Amount("Impervious area that it can treat, in sq ft", 0, min_value=1),
        "used_before_sqft": Amount("Of that, what was taken up before Outfall, in sq ft", 0),
        **{name: Amount(f"{label}: cost, in dollars") for name, label in _COSTS.items()},
    }

    def save() -> str:
        for name, value in form.cleaned_data.items():
            if name in _COSTS:
                setattr(found, f"{name}_cents", cents(value))
            else:
                setattr(found, name, int(value) if name.endswith("_sqft") else value)
        if (left := record(request.user, "Saved a regional facility", found).facts.left_sqft) < 0:
            raise refusal(f"That is {-left:,} sq ft less than has been given out.")
        return reverse("facilities")

    return form_page(request, form, save, title="Regional facility", guarding=found, back="facilities")


def _ledger(request: Request, title: str, held: Fund) -> Listed:
    """Receipts and other lines together, by day."""
    rows: list[dict[str, Any]] = [
        {
            "on": paid.on,
            "kind": "Receipt",
            "note": f"Case {paid.charge.case.label}",
            "cents": paid.cents,
            "void": False,
        }
        for paid in held.receipts.values()
    ]
    rows += [vars(line) | {"kind": _LINES[line.kind]} for line in held.lines]
    columns = (
        Column("Day", "on"),
        text("Line", "kind"),
        text("Note", "note"),
        Column("Amount", "cents", in_dollars),
        Column("Void", "void"),
    )
    return Listed(request, title, sorted(rows, key=lambda row: row["on"]), columns)


@allow(*CASHIERS)
@needs_pack
def fund(request: Request, name: str) -> HttpResponseBase:
    if name not in FUNDS:
        raise Http404
    held, rules, form = fund_of(name), office_rules(), forms.Form(**posted(request))
    refundable = [
        (
            lot.fee,
            f"{held.receipts[lot.fee].charge.case.label}, {short_date(lot.received_on)}: "
            f"{as_dollars(lot.cents + lot.interest)} left",
        )
        for lot in held.account.left
        if lot.fee
    ]
    form.fields = {
        "kind": radios("Kind of entry", list(_LINES.items())),
        "amount": Amount("Amount, in dollars", min_value=0.01),
        "on": day_field("Day", initial=rules.day),
        "note": forms.CharField(label="What it is for, and its voucher", max_length=500),
        "receipt": forms.ChoiceField(
            label="For a refund: the receipt", choices=[("", "None"), *refundable], required=False
        ),
    }

    def save() -> str:
        given = form.cleaned_data
        if (given["kind"] == "refund") != bool(given["receipt"]) or given["on"] > rules.day:
            raise refusal("Choose a receipt for a refund, and only then. The day cannot be in the future.")
        line = FundLine(
            fund=name, kind=given["kind"], cents=cents(given["amount"]), on=given["on"], note=given["note"]
        )
        line.payment_id = given["receipt"] or None
        save_line(request.user, "Entered a line in a fund", line)
        return reverse("fund", args=[name])

    refund = rules.find(IMPACT_FEE_REFUND) if name == "impact" else None
    left = {lot.fee: lot for lot in held.account.left}
    receipts = [
        (payment, lot, lot.refund_on(refund.value) if lot and refund else None)
        for payment in held.receipts.values()
        for lot in [left.get(payment.pk)]
    ]
    listed = _ledger(request, FUNDS[name], held)
    return listed.download() or form_page(
        request,
        form,
        save,
        title=FUNDS[name],
        template="practices/fund.html",
        fund=held,
        receipts=receipts,
        refund=refund,
        **listed.context,
    )


@allow(*CASHIERS)
def void_line(request: Request, line_id: int) -> HttpResponse:
    line, form = get_object_or_404(FundLine, pk=line_id, void=False), forms.Form(**posted(request))
    form.fields["why"] = forms.CharField(label="What was wrong", max_length=150)

    def save() -> str:
        line.void = True
        save_line(request.user, f"Voided a line in a fund: {form.cleaned_data['why']}", line)
        return reverse("fund", args=[line.fund])

    return form_page(
        request,
        form,
        save,
        title=f"Void the line of {short_date(line.on)}, {as_dollars(line.cents)}",
        button="Void it",
    )
