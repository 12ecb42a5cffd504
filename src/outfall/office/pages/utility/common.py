"""What the utility's pages share."""

from collections.abc import Callable
from datetime import date
from hashlib import sha256
from typing import Any

from django import forms
from django.core.paginator import Page, Paginator
from django.core.validators import MaxValueValidator
from django.http import FileResponse, HttpRequest, HttpResponse
from django.urls import reverse

from outfall.billing.ids import id_key
from outfall.core.errors import refusal
from outfall.office.base.people.models import User
from outfall.office.base.records import files
from outfall.office.base.records.audit import record
from outfall.office.base.records.models import StoredFile
from outfall.office.base.web.forms import Amount, Uploads, form_page, posted
from outfall.office.parcels.models import Parcel
from outfall.office.utility import wording
from outfall.office.utility.books import Books, listed
from outfall.office.utility.models import Credit, Dispute
from outfall.office.utility.runs import corrections

BILLERS = ("director", "clerk")
KEEPERS = ("director", "clerk", "reviewer")
DATE_ORDERS = (("", "Work it out"), ("month_first", "Month first"), ("day_first", "Day first"))
MOST_ATTACHED, ATTACHED_MB = 3, 10
Back = tuple[str, str]


def books_or_refuse() -> Books:
    books = Books()
    if books.rules.lacks("utility"):
        raise refusal(
            "The office's ordinance has no stormwater utility in force. "
            "The director or an administrator can adopt a utility article, under Settings."
        )
    return books


def form_of(request: HttpRequest, fields: dict[str, forms.Field], **initial: Any) -> forms.Form:
    form = forms.Form(**posted(request), initial=initial)
    form.fields = fields
    return form


def page_with(
    request: HttpRequest, form: forms.BaseForm, save: Callable[[], str], back: Back, **options: Any
) -> HttpResponse:
    options.setdefault("template", "utility/form.html")
    return form_page(request, form, save, back_to=back, **options)


def back_to(route: str, words: str, *parts: object) -> Back:
    return reverse(route, args=parts), words


def to_parcel(parcel: Parcel) -> Back:
    return back_to("parcel", f"parcel {parcel}", parcel.pk)


def paged(request: HttpRequest, found: Any, name: str = "page") -> "Page[Any]":
    return Paginator(found, 50).get_page(request.GET.get(name))


def text_field(label: str, longest: int = 200, **options: Any) -> forms.CharField:
    return forms.CharField(label=label, max_length=longest, **options)


def tick(label: str, required: bool = False, **options: Any) -> forms.BooleanField:
    return forms.BooleanField(label=label, required=required, **options)


def percent_field(label: str, **options: Any) -> Amount:
    field = Amount(label, 4, **options)
    field.validators.append(MaxValueValidator(100))
    return field


def finding_fields() -> dict[str, forms.Field]:
    same = "Leave it empty to keep what is on file."
    return {
        "impervious_sqft": Amount(
            "Impervious area, in square feet",
            1,
            required=False,
            help_text=f"In all, but for any gravel or other semi-impervious area that is on file, which stays. {same}",
        ),
        "use": forms.ChoiceField(
            label="Class", choices=[("", "As on file"), *wording.class_choices().items()], required=False
        ),
        "dwelling_units": forms.IntegerField(
            label="Dwelling units", min_value=0, max_value=100_000, required=False, help_text=same
        ),
    }


def finding_from(form: forms.BaseForm) -> dict[str, Any]:
    found = {name: form.cleaned_data[name] for name in ("impervious_sqft", "use", "dwelling_units")}
    if all(value in (None, "") for value in found.values()):
        raise refusal("Give an area, a class or a number of dwelling units.")
    return found


def unit_field(parcel: Parcel) -> dict[str, forms.Field]:
    """Nothing for a parcel of one row."""
    rows = [row for _, row in listed(Parcel.objects.filter(pk=parcel.pk))]
    names = dict.fromkeys(filter(None, (row.get("unit") or row.get("address") for row in rows)))
    choices = [("", "The whole parcel"), *((name, name) for name in names)]
    return {"unit": forms.ChoiceField(label="For", choices=choices, required=False)} if len(rows) > 1 else {}


def parcel_numbered(number: str) -> Parcel:
    if found := Parcel.objects.filter(parcel_id__iexact=id_key(number)).first():
        return found
    raise refusal(f"No parcel has the number '{number}'.")


def attachments_field() -> Uploads:
    hint = f"If you have any: up to {MOST_ATTACHED} surveys, plans or photographs."
    return Uploads("Evidence", ATTACHED_MB, hint, required=False)


def _evidence(form: forms.BaseForm) -> list[Any]:
    given: list[Any] = form.cleaned_data["evidence"]
    if len(given) > MOST_ATTACHED:
        raise refusal(f"Send at most {MOST_ATTACHED} files.")
    return given


def attach(by: User | None, form: forms.BaseForm) -> list[int]:
    return [files.store(by, upload.name or "file", files.content_of(upload)).pk for upload in _evidence(form)]


def attach_more(by: User | None, form: forms.BaseForm, item: Credit | Dispute) -> None:
    """For a form that is sent again: only the files that did not come the first time."""
    had = set(StoredFile.objects.filter(pk__in=item.file_ids).values_list("sha256", flat=True))
    contents = ((upload.name or "file", files.content_of(upload)) for upload in _evidence(form))
    new = [(name, content) for name, content in contents if sha256(content).hexdigest() not in had]
    if new:
        item.file_ids = [*item.file_ids, *(files.store(by, *file).pk for file in new)]
        record(by, "Added evidence", item)


def stored_file(key: int) -> FileResponse:
    file = StoredFile.objects.get(pk=key)
    return files.download(file.name, files.path_of(file))


def after_change(parcel: Parcel, since: date | None, otherwise: str = "") -> str:
    """Where to go once a parcel's records have changed: to its past bills, if they are wrong or still held."""
    books, held = Books(), set(parcel.bills.filter(held=True).values_list("run", flat=True))
    billable = [run for run in books.approved if run.pk in held and not corrections.limit_on(books, run, 1)]
    since = min([since or date.min, *(run.first_day for run in billable)])
    found = corrections.corrections(books, parcel, since=since, with_held=True)
    if any(not c.barred or (not c.owed and c.parcel_id == parcel.pk and c.run in billable) for c in found):
        return reverse("correct-bills", args=[parcel.pk])
    return otherwise or reverse("parcel", args=[parcel.pk])
