"""Rates, which are seen by class before they are saved."""

from django import forms
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from outfall.billing.own_classes import every_method, has_own_prices
from outfall.core.errors import refusal
from outfall.core.plain import plain
from outfall.office.base.records.audit import record
from outfall.office.base.web.access import Request, allow
from outfall.office.base.web.forms import Amount, day_field
from outfall.office.base.web.lists import Column, Listed, text
from outfall.office.pages.utility.common import (
    BILLERS,
    back_to,
    books_or_refuse,
    form_of,
    page_with,
    text_field,
    tick,
)
from outfall.office.utility import rates, wording
from outfall.office.utility.books import Books, digest
from outfall.office.utility.models import Rate
from outfall.office.utility.runs import rate_preview
from outfall.ordinance.keys import utility
from outfall.ordinance.keys.utility import PER_YEAR, Prices

_AMOUNTS = ("eru", "base", "impervious", "pervious")


@allow(*BILLERS)
def rate_list(request: Request) -> HttpResponseBase:
    books = books_or_refuse()
    columns = (
        Column("From", "start"),
        Column("Rate", lambda rate: wording.prices(Prices.model_validate(rate.prices))),
        text("Resolution", "resolution"),
        Column("Adopted", "adopted_on"),
        Column("Struck out", "struck_out"),
    )
    listed = Listed(request, "Rates", Rate.objects.order_by("-start", "-pk"), columns)
    entered = [(rate, Prices.model_validate(rate.prices)) for rate in listed.page]
    return listed.respond("utility/rates.html", entered=entered, now=rates.rates_on(books.today))


def _fields(books: Books) -> dict[str, forms.Field]:
    ways = {method.per for method in every_method(books.rules)}
    by_foot = {
        "impervious": Amount("For one impervious square foot, in dollars", 6),
        "pervious": Amount("For one pervious square foot, in dollars", 6, required=False),
    }
    intervals = [("", "Choose"), *((name, name.replace("_", " ").capitalize()) for name in PER_YEAR)]
    return {
        "eru": Amount(
            "For one ERU, in dollars",
            6,
            required="square_foot" not in ways and not has_own_prices(books.rules),
        ),
        "base": Amount("Base charge, in dollars", 6, required=False),
        **(by_foot if "square_foot" in ways else {}),
        "per": forms.ChoiceField(label="These amounts are for each", choices=intervals),
        "start": day_field("In force from"),
        "resolution": text_field("The resolution", help_text="It is cited on every bill."),
        "adopted_on": day_field("Adopted on"),
    }


@allow(*BILLERS)
def new_rate(request: Request) -> HttpResponse:
    books = books_or_refuse()
    now, fields = rates.rates_on(books.today), _fields(books)
    per = (now and now.prices.per) or books.rules.optional(utility.BILLED_EVERY)
    form, back = form_of(request, fields, per=per), back_to("rates", "rates")
    context = {"title": "Enter a rate", "template": "utility/rate.html", "button": "Preview"}
    if not (form.is_bound and form.is_valid()):
        return page_with(request, form, str, back, **context)
    given = form.cleaned_data
    prices = Prices(
        per=given["per"], **{name: given[name] for name in _AMOUNTS if given.get(name) is not None}
    )
    preview, seen = rate_preview.preview(books, prices, given["start"]), digest(prices, given["start"])
    shown = context | {"preview": preview, "seen": seen, "button": "Save this rate", "prices": prices}
    if request.POST.get("seen") != seen:
        return render(request, "utility/rate.html", shown | {"form": form, "back_to": back, "version": None})

    def save() -> str:
        if preview.warnings and not request.POST.get("checked"):
            raise refusal("Check the figures against the resolution, and tick the box to say so.")
        if given["adopted_on"] > books.today:
            raise refusal("The resolution cannot be adopted on a day that is still to come.")
        if Rate.objects.filter(start=given["start"], struck_out=False).exists():
            raise refusal(f"Another rate starts on {wording.day(given['start'])}. Strike it out first.")
        told = {name: given[name] for name in ("start", "resolution", "adopted_on")}
        record(
            request.user, "Entered a rate", Rate(prices=plain(prices.model_dump(exclude_none=True)), **told)
        )
        return reverse("rates")

    return page_with(request, form, save, back, **shown)


@allow(*BILLERS)
def strike_rate(request: Request, rate_id: int) -> HttpResponse:
    rate = get_object_or_404(Rate, pk=rate_id)
    billed = [run.period for run in Books().approved if run.last_day >= rate.start]
    understood = tick("I will enter the right rate, and check those runs against the records", required=True)

    def save() -> str:
        rate.struck_out = True
        record(request.user, "Struck out a rate", rate)
        return reverse("rates")

    intro = f"{wording.prices(Prices.model_validate(rate.prices))}, from {wording.day(rate.start)}."
    if billed:
        intro += f" Runs that were approved stay as they are: {'; '.join(billed)}."
    form, back = form_of(request, {"understood": understood} if billed else {}), back_to("rates", "rates")
    return page_with(
        request,
        form,
        save,
        back,
        title="Strike out a rate",
        intro=intro,
        button="Strike it out",
        guarding=rate,
    )
