"""The form of an inspection. It may be filled in days before it is sent, so it carries its own checklist."""

import secrets
from datetime import date
from typing import Any

from django import forms

from outfall.core.days import long_date
from outfall.office.base.web.forms import day_field, lines_of, long_text, radios
from outfall.office.cases.inspections import checklists
from outfall.office.cases.inspections.deficiencies import as_a_choice, still_open
from outfall.office.cases.inspections.models import RESULTS
from outfall.office.cases.inspections.photos import Photos
from outfall.office.cases.permits.case_file import CaseFile
from outfall.office.runtime.headers import LARGEST_REQUEST_MB

DAYS_TO_CORRECT = {"site": 7, "practice": 30}  # only what the form starts with
_CHECKS = [("deficiency_verified", "Corrected"), ("deficiency_not_fixed", "Not corrected"), ("", "Not seen")]
STILL_OPEN = "Deficiency {} is still open."
LONG_AGO_DAYS = 60  # an older date is likelier a slip than a late report


def days_field(initial: int) -> forms.IntegerField:
    return forms.IntegerField(
        label="Days to correct what you found", min_value=0, max_value=730, initial=initial
    )


def check_fields(file: CaseFile) -> dict[str, forms.Field]:
    return {
        f"check_{found.number}": radios(as_a_choice(found, text), _CHECKS, required=False)
        for found, text in still_open(file)
    }


def checks_in(file: CaseFile, given: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        {"number": found.number, "text": text, "result": result}
        for found, text in still_open(file)
        if (result := given.get(f"check_{found.number}"))
    ]


def fault_in_day(file: CaseFile, day: date, given: dict[str, Any]) -> str:
    """Why a visit cannot have been made on a day, if it cannot."""
    if day > file.today:
        return f"{long_date(day)} is in the future. Give the day of the visit."
    began = min((entry.date for entry in file.entries), default=day)
    if day < began:
        return f"{long_date(day)} is before this case began, on {long_date(began)}. Check the year."
    for found, _ in still_open(file):
        if given.get(f"check_{found.number}") and day < found.found_on:
            return (
                f"{long_date(day)} is before deficiency {found.number} was found, on {long_date(found.found_on)}. "
                "Change the day, or mark that one as not seen."
            )
    return ""


class VisitForm(forms.Form):
    """`kind` is one of `models.KINDS`. Only the municipality's own inspector dates it, or verifies anything."""

    most_mb = (
        LARGEST_REQUEST_MB - 1
    )  # of photos in all. The page holds to it, since the server cannot say so kindly

    def __init__(self, file: CaseFile, kind: str, **options: Any) -> None:
        super().__init__(**options)
        pending = [duty.id for duty in file.pending] if file.case.pk else []  # a site may not be placed yet
        self.file, self.kind, self.is_final = file, kind, kind == "village" and "final_inspection" in pending
        self.list = "practice" if file.is_upkeep or self.is_final else "site"
        hidden: dict[str, Any] = {"widget": forms.HiddenInput, "required": False}
        fields: dict[str, forms.Field] = {
            "key": forms.RegexField(
                r"^[\w-]{16,64}$", initial=secrets.token_hex(16), widget=forms.HiddenInput
            ),
            "latitude": forms.FloatField(min_value=-90, max_value=90, **hidden),
            "longitude": forms.FloatField(min_value=-180, max_value=180, **hidden),
            "accuracy_m": forms.IntegerField(min_value=0, max_value=10**8, **hidden),
        }
        sent = [self.data[name] for n in range(checklists.MOST_ITEMS) if (name := f"item_{n}") in self.data]
        self.items = sent if sent and kind == "village" else checklists.items_of(self.list)
        self.items = [item[: checklists.LONGEST_ITEM] for item in self.items]
        for n, item in enumerate(self.items):
            fields[f"item_{n}"] = forms.CharField(initial=item, **hidden)
            fields[f"result_{n}"] = radios(item, list(RESULTS.items()), required=False)
            fields[f"note_{n}"] = forms.CharField(
                label="What is wrong, and where", max_length=1000, required=False
            )
        fields["rest_ok"] = forms.BooleanField(
            label="Every item that I left blank is in order", required=False
        )
        self.open = still_open(file) if kind == "village" else []
        self.fields = fields | (check_fields(file) if self.open else {}) | self._closing_fields()

    def _closing_fields(self) -> dict[str, forms.Field]:
        fields: dict[str, forms.Field] = {}
        if self.kind == "village":
            fields["other"] = long_text("Other deficiencies", 2, required=False, help_text="One to a line.")
            fields["days"] = days_field(DAYS_TO_CORRECT[self.list])
        else:
            fields["inspector"] = forms.CharField(label="Name of the person who inspected", max_length=200)
        if self.list == "site":
            fields["phase"] = forms.CharField(
                label="Phase of the work", max_length=200, required=self.kind != "village"
            )
        fields["notes"] = long_text(
            "Notes" if self.kind == "village" else "Repairs and maintenance that were done", 3, required=False
        )
        fields["photos"] = Photos("Photos")
        if self.kind == "village":
            fields["on"] = day_field("Day of the inspection", initial=self.file.today)
            fields["long_ago"] = forms.BooleanField(
                label=f"The visit really was over {LONG_AGO_DAYS} days ago", required=False
            )
        if self.kind == "owner":
            fields["true"] = forms.BooleanField(
                label="I certify that this is true, to the best of my knowledge"
            )
        return fields

    def rows(self) -> list[tuple[forms.BoundField, forms.BoundField]]:
        return [(self[f"result_{n}"], self[f"note_{n}"]) for n in range(len(self.items))]

    def checks(self) -> list[forms.BoundField]:
        return [self[f"check_{found.number}"] for found, _ in self.open]

    def closing(self) -> list[forms.BoundField]:
        own = ("result_", "note_", "check_", "long_ago")
        return [field for field in self.visible_fields() if not field.name.startswith(own)]

    def _unmended(self) -> dict[str, int]:
        """Items whose deficiency stays open. They are neither passed with the rest, nor found twice."""
        left = {
            d.number
            for d, _ in self.open
            if self.cleaned_data.get(f"check_{d.number}") != "deficiency_verified"
        }
        earlier = (
            self.file.case.inspections.filter(passed=False, problem="").values_list("answers", flat=True)
            if left
            else ()
        )
        return {
            a["item"]: a["deficiency"] for answers in earlier for a in answers if a.get("deficiency") in left
        }

    def _check_day(self, day: date) -> None:
        days = (self.file.today - day).days
        if fault := fault_in_day(self.file, day, self.cleaned_data):
            self.add_error("on", fault)
        elif days > LONG_AGO_DAYS and not self.cleaned_data["long_ago"]:
            self.add_error(
                "on", f"{long_date(day)} was {days} days ago. Change it, or tick that it is right."
            )

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if given.get("on"):
            self._check_day(given["on"])
        given["answers"], unmended = [], self._unmended()
        for n, item in enumerate(self.items):
            usual = "deficient" if item in unmended else "ok"
            result = (
                given.get(f"result_{n}")
                or ("deficient" if given.get(f"note_{n}") else "")
                or (usual if given.get("rest_ok") else "")
            )
            if not result:
                self.add_error(f"result_{n}", "Choose a result.")
            note = given.get(f"note_{n}", "")
            if note and result != "deficient":  # a remark, which is kept with the report's other notes
                given["notes"], note = "\n".join(filter(None, (given.get("notes"), f"{item}: {note}"))), ""
            given["answers"].append(answer := {"item": item, "result": result, "note": note})
            if result == "deficient" and item in unmended and not note:
                answer |= {"note": STILL_OPEN.format(unmended[item]), "deficiency": unmended[item]}
        others = lines_of(given.get("other", ""))
        given["answers"] += [
            {"item": text[:1000], "result": "deficient", "note": "", "unlisted": True} for text in others
        ]
        return given
