"""Confirming, replacing and setting the pack's values."""

from typing import Any

from django import forms
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from outfall.core.errors import refusal
from outfall.office.base.municipality.models import Confirmation, municipality
from outfall.office.base.municipality.pack import office_ordinance, office_rules, set_value
from outfall.office.base.records.audit import record
from outfall.office.base.web.access import Request, allow
from outfall.office.base.web.forms import form_page, posted
from outfall.office.base.web.setup_steps import SETTERS, finish_step, needs_pack
from outfall.office.base.web.value_form import ValueForm, can_start_blank, readable
from outfall.office.cases.permits.effects import checked_against_cases
from outfall.office.pages.municipality.first_values import FIRST
from outfall.office.pages.municipality.law_views import ARTICLES
from outfall.ordinance.keys import KEYS, volumes
from outfall.ordinance.keys.utility import RATES
from outfall.ordinance.provision import Provision
from outfall.ordinance.rules import Rules
from outfall.ordinance.topics import group_of, sentence_case, topic


def _usable(rules: Rules) -> list[str]:
    """The keys of the articles that are in force. Only a review of plans uses the models' settings."""
    lacking = {article for article in ARTICLES if rules.lacks(article)}
    lacking |= {"method"} if {"stormwater", "erosion"} <= lacking else set()
    return [name for name in sorted(KEYS) if name.split(".")[0] not in lacking]


def _in_force(rules: Rules) -> dict[str, list[Provision[Any]]]:
    groups: dict[str, list[Provision[Any]]] = {}
    for name in _usable(rules):
        rules.find(KEYS[name])
        if name in rules.used:
            groups.setdefault(group_of(name), []).append(rules.used[name])
    return groups


def _unset(rules: Rules) -> list[str]:
    """What the pack says nothing of, and a form can give. Rates have their own page."""
    silent = (
        name for name in _usable(rules) if name not in rules.ordinance.provisions and name != RATES.name
    )
    return [name for name in silent if group_of(name) != "office" and can_start_blank(KEYS[name])]


def _title(group: str) -> str:
    return sentence_case(topic(group))


def _meaning(key: str) -> str:
    return sentence_case(KEYS[key].meaning)


def _first(rules: Rules) -> list[dict[str, Any]]:
    """Those of the few that the municipality has yet to make its own."""
    usable = set(_usable(rules))
    credited = {volumes.RETENTION.name, volumes.QUALITY.name, volumes.NUTRIENTS.name}
    if not credited & rules.ordinance.provisions.keys():
        usable.discard(volumes.USUAL_CREDITS.name)  # no rule would use them
    return [
        {
            "topic": heading,
            "provision": found,
            "group": group_of(name),
            "meaning": _meaning(name),
            "value": readable(found.value, KEYS[name].unit),
            "where": where,
        }
        for heading, names in FIRST.items()
        for name, where in names.items()
        if name in usable and (found := rules.find(KEYS[name])) and found.basis != "ordinance"
    ]


@allow(*SETTERS)
@needs_pack
def values(request: Request) -> HttpResponse:
    rules = office_rules()
    groups = [
        {
            "key": group,
            "title": _title(group),
            "count": len(found),
            "open": sum(p.basis != "ordinance" for p in found),
        }
        for group, found in _in_force(rules).items()
    ]
    groups.sort(key=lambda group: (not group["open"], group["title"]))
    unset = [{"key": key, "title": _title(key), "meaning": _meaning(key)} for key in _unset(rules)]
    unset.sort(key=lambda row: row["title"])
    return render(
        request, "municipality/values.html", {"first": _first(rules), "groups": groups, "unset": unset}
    )


@allow("director")
@needs_pack
def confirm_values(request: Request, group: str) -> HttpResponse:
    office, provisions = municipality(), _in_force(office_rules()).get(group)
    if provisions is None:
        raise Http404
    form = forms.Form(**posted(request))
    open_keys = [(p.key, p.key) for p in provisions if p.basis != "ordinance"]
    form.fields["keys"] = forms.MultipleChoiceField(
        choices=open_keys, widget=forms.MultipleHiddenInput, required=False
    )
    form.fields["citation"] = forms.CharField(
        label="What makes them ours",
        help_text="The section, manual or resolution that you checked them against.",
        max_length=500,
    )

    def save() -> str:
        if not (keys := form.cleaned_data["keys"]):
            raise refusal("Tick at least one value to confirm.")
        record(
            request.user,
            "Confirmed values as the municipality's own",
            Confirmation(
                keys=keys, citation=form.cleaned_data["citation"], by=request.user, on=office.today()
            ),
        )
        finish_step(request, office, "values")
        return reverse("values")

    rows = [(p, _meaning(p.key), readable(p.value, KEYS[p.key].unit)) for p in provisions]
    page = {"rows": rows, "ticked": request.POST.getlist("keys"), "open": bool(open_keys), "back": "values"}
    return form_page(
        request,
        form,
        save,
        title=_title(group),
        button="Confirm the ticked values",
        done="The ticked values are confirmed as the municipality's own.",
        guarding=office,
        template="municipality/confirm.html",
        **page,
    )


@allow("director")
@needs_pack
def replace_value(request: Request, key: str) -> HttpResponse:
    office, rules = municipality(), office_rules()
    if not (known := rules.ordinance.provisions.get(key, ())) and key not in _unset(rules):
        raise Http404
    current = next((p for p in known if p.in_force(rules.day)), known[0] if known else None)
    # A rule that was switched off is offered in the shape that it had.
    shape = next((p.value for p in (current, *known) if p and p.value is not None), None)
    initial = {
        "in_force_from": current.in_force_from if current else rules.day,
        "none": current is not None and current.value is None,
    }
    form = ValueForm(KEYS[key], shape, initial=initial, **posted(request))
    if current is None:
        form.fields[
            "in_force_from"
        ].help_text = "An earlier date changes the answers for open cases and past bills."

    def save() -> str:
        given = form.cleaned_data
        with checked_against_cases(form):
            set_value(request.user, key, form.value(), given["citation"], given["in_force_from"])
            office_ordinance(office)
        finish_step(request, office, "values")
        group = group_of(key)
        return (
            reverse("confirm-values", args=[group])
            if group in _in_force(office_rules())
            else reverse("values")
        )

    now = f"Now from {current.citation}. {current.note}" if current else "It is not set."
    title, intro = f"{'Replace' if current else 'Set'} a value", f"{_title(key)}: {KEYS[key].meaning}. {now}"
    return form_page(request, form, save, title=title, intro=intro, guarding=office, back="values")
