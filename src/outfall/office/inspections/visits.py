"""Keeps an inspection, exactly once, with its entries on the case."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Sum

from outfall.core.errors import InputError
from outfall.core.text import MEGABYTE
from outfall.office.inspections.models import Inspection, Photo
from outfall.office.inspections.visit_form import DAYS_TO_CORRECT, VisitForm
from outfall.office.people.models import User
from outfall.office.permits import letters
from outfall.office.permits.case_file import CaseFile
from outfall.office.permits.models import Case, Entry
from outfall.office.records import files
from outfall.office.records.audit import record
from outfall.office.web import clock
from outfall.office.web.forms import refusal

LINK_PHOTOS_MB_A_WEEK = 100
_EVENTS = {"village": "village_inspected", "permittee": "inspected", "owner": "certified"}


def _require_room(case: Case, sent: list[Any]) -> None:
    """Whoever passes a site can scan its code, and must not be able to fill the disk."""
    lately = Photo.objects.filter(
        inspection__case=case, inspection__received_at__gt=clock.now() - timedelta(7)
    )
    held = lately.exclude(inspection__kind="village").aggregate(size=Sum("file__size"))["size"] or 0
    if held + sum(upload.size for upload in sent) > LINK_PHOTOS_MB_A_WEEK * MEGABYTE:
        raise refusal(
            f"Photos sent by link are limited to {LINK_PHOTOS_MB_A_WEEK} MB a week. Send it with fewer."
        )


def may_be_visited(file: CaseFile) -> bool:
    return not file.standing.refusal("village_inspected")


def _words(answer: dict[str, Any]) -> str:
    return str(answer["note"] or "Not so: " * ("unlisted" not in answer) + answer["item"])


def _entries(form: VisitForm, report: Inspection, found: list[dict[str, Any]]) -> list[Entry]:
    given = form.cleaned_data
    about = [
        report.inspector,
        report.phase,
        f"{len(found)} found in need of work" if found else "",
        report.notes,
    ]
    entries = [
        Entry(kind=_EVENTS[form.kind], note=". ".join(part.rstrip(".") for part in about if part) + ".")
    ]
    for old, _ in form.open:
        if kind := given[f"check_{old.number}"]:
            entries.append(Entry(kind=kind, value=str(old.number), note=f"Deficiency {old.number}."))
    # Anyone at a site may hold its log's link, so what is logged there binds no one.
    if form.kind != "permittee":
        due = report.on + timedelta(given.get("days", DAYS_TO_CORRECT[form.list]))
        for number, answer in enumerate(found, start=form.file.next_number("deficiency")):
            answer["deficiency"] = number
            entries.append(Entry(kind="deficiency", value=f"{number} {due}", note=_words(answer)))
    for entry in entries:
        entry.date = report.on
    return entries


def _tell(form: VisitForm, report: Inspection, found: list[dict[str, Any]]) -> None:
    case, listed = report.case, "".join(f"\n- {_words(answer)}" for answer in found)
    if report.problem:
        letters.tell(
            case, letters.inspectors(), f"An inspection could not be entered on its case. {report.problem}"
        )
    elif form.kind == "village" and found and form.list == "site":
        by = letters.long_date(report.on + timedelta(form.cleaned_data["days"]))
        letters.tell(
            case,
            letters.applicants_of(case),
            f"Our inspection found work to be done. Correct it by {by}.{listed}",
        )
    elif form.kind != "village" and found:
        letters.tell(
            case, letters.inspectors(), f"{report.get_kind_display()} found work to be done. {listed}"
        )


def keep(by: User | None, form: VisitForm, whatever_happens: bool = False) -> Inspection:
    """`whatever_happens` is for one that waited on a phone: it is kept even if its case can no longer take it."""
    given, file = form.cleaned_data, form.file
    with transaction.atomic():
        if earlier := Inspection.objects.filter(key=given["key"]).first():
            return earlier
        if by is None and given["photos"]:
            _require_room(file.case, given["photos"])
        unfixed = any(given[f"check_{old.number}"] != "deficiency_verified" for old, _ in form.open)
        found = [a for a in given["answers"] if a["result"] == "deficient" and "deficiency" not in a]
        placed = given["latitude"] is not None and given["longitude"] is not None
        report = Inspection(
            key=given["key"],
            case=file.case,
            kind=form.kind,
            on=given.get("on") or file.today,
            inspector=given.get("inspector") or str(by),
            phase=given.get("phase", ""),
            notes=given["notes"],
            answers=given["answers"],
            passed=not (found or unfixed),
            **{name: given[name] for name in ("latitude", "longitude", "accuracy_m") if placed},
        )
        entries = _entries(form, report, found)
        try:
            with transaction.atomic():
                file.enter(by, *entries)
            report.entry, report.more_entries = entries[0], len(entries) - 1
        except InputError as error:
            if not whatever_happens:
                raise
            report.problem = str(error)
        record(by, "Recorded an inspection", report)
        for upload in given["photos"]:
            stored = files.store(by, upload.name, files.content_of(upload))
            record(by, "Kept a photo", Photo(inspection=report, file=stored))
        _tell(form, report, found)
    return report
