"""Importing parcels: upload, see the reading and the changes, apply, undo."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from outfall.core.errors import refusal
from outfall.formats.parcels.mapping import load_mapping
from outfall.office.base.municipality.models import municipality
from outfall.office.base.records import files
from outfall.office.base.records.models import StoredFile
from outfall.office.base.records.work import ask
from outfall.office.base.web.access import Request, allow
from outfall.office.base.web.forms import Upload, Uploads, day_field, radios
from outfall.office.base.web.lists import Column, Listed, choice_of, text
from outfall.office.lists.billing import KINDS as LISTS
from outfall.office.pages.imports import correcting, owners, reading
from outfall.office.pages.imports.columns_form import ParcelColumnsForm
from outfall.office.pages.imports.correcting import UNAPPLIED
from outfall.office.pages.imports.lists import TITLES, latest_of
from outfall.office.pages.imports.values_form import ValuesForm
from outfall.office.pages.utility.common import BILLERS, back_to, form_of, page_with, paged, tick
from outfall.office.parcels.models import Parcel
from outfall.office.utility import books
from outfall.office.utility.imports import applying, source_files
from outfall.office.utility.imports.changes import KINDS
from outfall.office.utility.models import Import

LARGEST_MB = 200
MANY_RETIRED = 0.1  # of the parcels on file: more often a partial file than a real change
ROLES = {"parcels": "Parcels", "table": "Assessor's table", "surfaces": "Surfaces", "roads": "Right-of-way"}


def _imports() -> QuerySet[Import]:
    return Import.objects.defer("order", "strays").select_related("by")


def _page_of(item: Import) -> str:
    return reverse("import", args=[item.pk])


@allow(*BILLERS)
def imports(request: Request) -> HttpResponseBase:
    columns = (
        Column("Import", "pk"),
        Column("Describes", "as_of"),
        text("Status", "state"),
        text("By", "by__name"),
    )
    listed = Listed(request, "Imports of parcels", _imports().defer("reading").order_by("-pk"), columns)
    context = {
        "lists": latest_of([name for name, kind in LISTS.items() if request.user.holds(*kind.roles)], 20),
        "kinds": TITLES,
    }
    return listed.respond("utility/imports.html", **context)


@allow(*BILLERS)
def new_import(request: Request) -> HttpResponse:
    last, today = applying.latest_applied(), municipality().today()
    maps = "A GeoPackage, GeoJSON, TopoJSON, a zip, or a shapefile with the files beside it."
    fields: dict[str, forms.Field] = {
        "parcels": Uploads(
            "Parcels", LARGEST_MB, f"The assessor's table (CSV or a workbook), or a map. {maps}"
        ),
        "table": Upload(
            "Assessor's table, to join to the map", LARGEST_MB, "Only with a map.", required=False
        ),
        "surfaces": Uploads("Impervious surfaces to measure", LARGEST_MB, "Only with a map.", required=False),
        "roads": Uploads("Right-of-way to leave out", LARGEST_MB, "Only with surfaces.", required=False),
        "extent": radios(
            "What do the files cover?",
            (
                ("whole", "Every parcel. One that is missing is retired"),
                ("part", "Some parcels. Leave the rest alone"),
            ),
        ),
        "as_of": day_field(
            "The day that the files describe", help_text="It dates splits, and sales with no date."
        ),
        "mapping": correcting.mapping_field(),
    }
    if last and last.mapping:
        fields["as_before"] = tick("Keep the last import's corrections to the reading")
    form = form_of(request, fields, extent="whole", as_of=today, as_before=True)

    def save() -> str:
        given = form.cleaned_data
        if given["as_of"] > today:
            raise refusal("The files cannot describe a day that is still to come.")
        mapping = correcting.mapping_in(given["mapping"], load_mapping)
        mapping = mapping or (last.mapping if last and given.get("as_before") else {})
        uploads = {role: given[role] for role in ROLES} | {
            "table": [given["table"]] if given["table"] else []
        }
        contents = {role: [(u.name, files.content_of(u)) for u in own] for role, own in uploads.items()}
        return _page_of(
            source_files.begin(request.user, contents, given["as_of"], given["extent"] == "whole", mapping)
        )

    intro = "Nothing changes until you have seen how the files were read and what they would do."
    back = back_to("imports", "imports")
    return page_with(
        request, form, save, back, title="Import parcels", intro=intro, button="Upload and preview", done=""
    )


def _listed_changes(request: Request, item: Import) -> Listed:
    columns = (text("Parcel", "number"), Column("Change", "kind", KINDS), text("In words", "words"))
    changes = item.changes.defer("before", "after").order_by("pk")
    return Listed(
        request, f"Changes of import {item.pk}", changes, columns, [choice_of("kind", "Change", KINDS)]
    )


def _changes(request: Request, item: Import, listed: Listed) -> dict[str, Any]:
    page = listed.page
    keys = dict(Parcel.objects.filter(parcel_id__in=[c.number for c in page]).values_list("parcel_id", "pk"))
    counts, named = item.summary["counts"], owners.in_question(item, list(keys))
    return {
        **listed.context,
        "rows": [(change, keys.get(change.number), named.get(change.number)) for change in page],
        "counts": [(name, words, counts[name]) for name, words in KINDS.items() if counts.get(name)],
        "lineages": paged(request, item.summary["lineages"], "lineage"),
    }


@allow(*BILLERS)
def one_import(request: Request, import_id: int) -> HttpResponseBase:
    item, fields = get_object_or_404(_imports(), pk=import_id), dict[str, forms.Field]()
    shown = item.state in ("previewed", "applied", "undone") and not item.task
    listed = _listed_changes(request, item)
    if download := listed.download():
        return download
    stale = shown and item.state == "previewed" and item.basis != books.state_of_parcels()
    retired = item.summary["counts"].get("retired", 0) if shown else 0
    if retired and (retired > MANY_RETIRED * item.summary["on_file"] or item.summary.get("damaged")):
        fields["retire"] = tick(
            f"Retire {retired:,} of the {item.summary['on_file']:,} parcels on file", required=True
        )

    def save() -> str:
        if item.state != "previewed" or item.task:
            raise refusal("Only an import that has been previewed can be applied, and only once.")
        if stale:
            raise refusal(applying.STALE)
        item.by = request.user
        return _page_of(ask(request.user, "Asked to apply an import", item, "apply"))

    stored = StoredFile.objects.in_bulk([key for keys in item.files.values() for key in keys])
    context = (
        reading.context_of(item)
        | {
            "names_open": sum(n[0] not in item.owners for n in item.summary.get("names_in_doubt", ())),
            "stale": stale,
            "shown": shown,
            "kinds": KINDS,
            "files": [
                (words, [stored[key] for key in item.files[role]])
                for role, words in ROLES.items()
                if role in item.files
            ],
            "undoable": item.state == "applied" and applying.latest_applied() == item,
            "unapplied": item.state in UNAPPLIED,
        }
        | (_changes(request, item, listed) if shown else {})
    )
    return page_with(
        request,
        form_of(request, fields),
        save,
        back_to("imports", "imports"),
        title=f"Import {item.pk}",
        done="",
        guarding=item,
        template="utility/import.html",
        **context,
    )


@allow(*BILLERS)
def choose_columns(request: Request, import_id: int) -> HttpResponse:
    item = get_object_or_404(_imports(), pk=import_id)
    return correcting.correction_page(
        request, item, ParcelColumnsForm, source_files.mapping_of, _page_of(item)
    )


@allow(*BILLERS)
def give_meanings(request: Request, import_id: int) -> HttpResponse:
    item = get_object_or_404(_imports(), pk=import_id)
    return correcting.correction_page(request, item, ValuesForm, source_files.mapping_of, _page_of(item))


@allow(*BILLERS)
@require_POST
def import_step(request: Request, import_id: int) -> HttpResponse:
    item = get_object_or_404(_imports(), pk=import_id)
    if item.state in UNAPPLIED and request.POST.get("step") == "discard":
        item.state = "new"
        ask(request.user, "Asked to discard an import", item, "discard")
    elif item.state in UNAPPLIED and request.POST.get("step") == "read":
        correcting.read_again(request, item)
    elif item.state in UNAPPLIED and request.POST.get("step") == "no-right-of-way":
        item.mapping = item.mapping | {"leave_out_right_of_way": True}
        correcting.read_again(request, item)
    return redirect(_page_of(item))


@allow(*BILLERS)
def undo_import(request: Request, import_id: int) -> HttpResponse:
    item = get_object_or_404(_imports(), pk=import_id)

    def save() -> str:
        if applying.latest_applied() != item:
            raise refusal("Only the latest import that was applied can be undone.")
        item.by = request.user
        return _page_of(ask(request.user, "Asked to undo an import", item, "undo"))

    intro = (
        "Parcels go back to how they were. Approved runs stay as they are, and so does whatever staff have entered "
        "since. A new parcel that has been billed, or has a record, is retired and not removed."
    )
    back, options = (
        back_to("import", f"import {item.pk}", item.pk),
        {"intro": intro, "button": "Undo it", "done": ""},
    )
    return page_with(
        request, form_of(request, {}), save, back, title=f"Undo import {item.pk}", guarding=item, **options
    )


@allow(*BILLERS)
def download_mapping(request: Request, import_id: int) -> FileResponse:
    return correcting.mapping_file(get_object_or_404(_imports(), pk=import_id))
