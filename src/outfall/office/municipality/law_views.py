"""Choosing the ordinance, and confirming or replacing its values."""

from datetime import date
from decimal import Decimal
from typing import Any, get_args

import tomlkit
from django import forms
from django.conf import settings
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse

from outfall.core import structured
from outfall.core.text import decode
from outfall.formats.rain import library, read_rain
from outfall.office.municipality.models import Confirmation, PackValue, municipality
from outfall.office.municipality.pack import (
    forget_confirmations,
    office_ordinance,
    office_rain,
    office_rules,
    pack_data,
)
from outfall.office.municipality.steps import SETTERS, finish_step, needs_pack
from outfall.office.municipality.value_form import ValueForm, can_start_blank, readable
from outfall.office.permits.effects import minding_cases
from outfall.office.records import files
from outfall.office.records.audit import record
from outfall.office.web.access import Request, allow
from outfall.office.web.forms import Upload, day_field, form_page, posted, radios, refusal
from outfall.ordinance.keys import KEYS
from outfall.ordinance.keys.storms import RAIN_YEAR
from outfall.ordinance.keys.utility import RATES
from outfall.ordinance.loader import load_ordinance, shipped_packs
from outfall.ordinance.provision import ArticleName, Provision
from outfall.ordinance.rules import Rules
from outfall.ordinance.topics import group_of, sentence_case, topic

ARTICLES = get_args(ArticleName)


def _own_pack(request: Request, upload: Any) -> Any:
    """An uploaded pack may lean only on shipped ones, never on other files of this computer."""
    data = structured.parse(
        decode(files.content_of(upload), upload.name, "a rule pack (.toml or .json)"), upload.name, Decimal
    )
    articles = data.get("articles")
    adopted = (
        [a.get("adopt") for a in articles.values() if isinstance(a, dict)]
        if isinstance(articles, dict)
        else []
    )
    if data.get("include") or any(
        name not in (None, *shipped_packs()) for name in (data.get("extends"), *adopted)
    ):
        raise refusal("The pack must be one file, and may extend or adopt from shipped packs only.")
    with files.on_disk(upload.name, files.content_of(upload)) as path:
        load_ordinance(path)
    return files.store_upload(request.user, upload)


@allow(*SETTERS)
def choose_pack(request: Request) -> HttpResponse:
    office = municipality()
    form = forms.Form(**posted(request), initial={"pack": "own" if office.pack_file else office.pack})
    choices = [(name, load_ordinance(name).title) for name in shipped_packs()]
    form.fields["pack"] = radios(
        "Which ordinance does this office run?", [*choices, ("own", "A pack of our own")]
    )
    form.fields["file"] = Upload("Our own pack", 10, "Only if you chose that.", required=False)

    def save() -> str:
        chosen, upload = form.cleaned_data["pack"], form.cleaned_data["file"]
        if chosen == "own" and not (upload or office.pack_file):
            raise refusal("Choose the pack's file.")
        before = (office.pack, office.pack_file)
        office.pack = "" if chosen == "own" else chosen
        office.pack_file = (
            None if chosen != "own" else _own_pack(request, upload) if upload else office.pack_file
        )
        with minding_cases(form):
            if before != (office.pack, office.pack_file):
                forget_confirmations(request.user, *{key.partition(".")[0] for key in KEYS})
            office_ordinance(office)
            return finish_step(request, office, "pack")

    intro = "A later change is checked against every case, and you are shown what it would move."
    return form_page(request, form, save, title="Ordinance", intro=intro, guarding=office, back="settings")


def _source(chosen: dict[str, Any]) -> str:
    return str(chosen.get("adopt") or ("none" if chosen else "own"))


@allow(*SETTERS)
@needs_pack
def choose_articles(request: Request) -> HttpResponse:
    office = municipality()
    base = load_ordinance(pack_data(office)["extends"])
    form = forms.Form(**posted(request))
    for name in ARTICLES:
        own, chosen = base.articles.get(name), office.articles.get(name, {})
        sources = [
            p
            for p in shipped_packs()
            if p != base.name and not load_ordinance(p).on(office.today()).lacks(name)
        ]
        choices = [
            ("own", f"As in {own.citation}" if own and own.held else "None: our text has no such article")
        ]
        choices += [(pack, f"Start from the one in {pack}") for pack in sources]
        choices += [("none", "Do not use it")] * bool(own and own.held)
        form.fields[name] = radios(f"{name.capitalize()} article", choices, initial=_source(chosen))
    earlier: dict[str, Any] = next(iter(office.articles.values()), {})
    hint = "Needed only if you start from another pack's article. Its values stay unconfirmed until you confirm them."
    form.fields["citation"] = forms.CharField(
        label="The ordinance that adopts it",
        help_text=hint,
        required=False,
        max_length=300,
        initial=earlier.get("citation"),
    )
    form.fields["start"] = day_field("In force from", initial=earlier.get("from") or office.today())

    def save() -> str:
        answers, articles = form.cleaned_data, {}
        for name in (name for name in ARTICLES if answers[name] != "own"):
            if answers[name] != "none" and not answers["citation"]:
                raise refusal("Name the ordinance that adopts the article.")
            source = {"held": False} if answers[name] == "none" else {"adopt": answers[name]}
            articles[name] = {
                "citation": answers["citation"] or "Not used",
                "from": str(answers["start"]),
                **source,
            }
        old, office.articles = office.articles, articles
        replaced = [n for n in ARTICLES if _source(old.get(n, {})) != _source(articles.get(n, {}))]
        with minding_cases(form):
            forget_confirmations(request.user, *replaced)
            office_ordinance(office)
            return finish_step(request, office, "articles")

    return form_page(request, form, save, title="Articles", guarding=office, back="settings")


def _usable(rules: Rules) -> list[str]:
    """The keys of the articles that are in force."""
    return [
        name for name in sorted(KEYS) if (part := name.split(".")[0]) not in ARTICLES or not rules.lacks(part)
    ]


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
    return render(request, "municipality/values.html", {"groups": groups, "unset": unset})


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
            "Confirmed pack values",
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
        done="Confirmed.",
        guarding=office,
        template="municipality/confirm.html",
        **page,
    )


def set_value(request: Request, key: str, value: Any, citation: str, start: date) -> None:
    record(
        request.user,
        f"Set a value: {topic(key)}",
        PackValue(key=key, value=value, citation=citation, in_force_from=start, by=request.user),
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
        with minding_cases(form):
            set_value(request, key, form.value(), given["citation"], given["in_force_from"])
            office_ordinance(office)
        finish_step(request, office, "values")
        group = group_of(key)
        return (
            reverse("confirm-values", args=[group])
            if group in _in_force(office_rules())
            else reverse("values")
        )

    now = f"Now from {current.citation}. {current.note}" if current else "The pack does not set it."
    title, intro = f"{'Replace' if current else 'Set'} a value", f"{_title(key)}: {KEYS[key].meaning}. {now}"
    return form_page(request, form, save, title=title, intro=intro, guarding=office, back="values")


@allow(*SETTERS)
@needs_pack
def download_pack(request: Request) -> HttpResponseBase:
    office = municipality()
    data = pack_data(office) | ({"extends": office.pack_file.name} if office.pack_file else {})
    return files.download("office-pack.toml", tomlkit.dumps(data).encode())


@allow(*SETTERS)
@needs_pack
def rain_year(request: Request) -> HttpResponseBase:
    office, rules = municipality(), office_rules()
    if not (year := rules.optional(RAIN_YEAR)):
        return redirect(finish_step(request, office, "rain") if request.method == "POST" else "settings")
    form = forms.Form(**posted(request))
    form.fields["file"] = Upload(
        f"WDNR's rain file for {year.name}", help_text="A .ran or .pcp file, or NOAA's hourly data."
    )

    def save() -> str:
        upload = form.cleaned_data["file"]
        with files.on_disk(upload.name, files.content_of(upload)) as path:
            library.install(read_rain(path), rules, settings.FOLDER.rain)
        files.store_upload(request.user, upload)
        return finish_step(request, office, "rain")

    now = (
        f"{kept.name} is installed."
        if (kept := office_rain(rules))
        else "Until it is installed, reviews use a stand-in year and are provisional."
    )
    intro = f"Sediment and infiltration are judged on {year.name}. Your consulting engineer will have the file. {now}"
    return form_page(
        request, form, save, title="Rain year", button="Check and install", intro=intro, back="settings"
    )
