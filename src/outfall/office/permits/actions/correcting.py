"""A mistaken entry is corrected by another, and both stay visible."""

from django import forms

from outfall.office.enforcement.models import Cost
from outfall.office.inspections.models import Inspection
from outfall.office.permits.actions.base import DIRECTOR, Action
from outfall.office.permits.case_file import CaseFile
from outfall.office.permits.models import Document, Entry
from outfall.office.practices.models import Agreement
from outfall.office.records.audit import record
from outfall.office.web.forms import day_field, long_text, refusal


class Correct(Action):
    slug, title, roles, section, dated = "correct", "Correct an entry", DIRECTOR, "timeline", False
    intro = "The entry is struck out, and stays on the timeline. Give a day to enter it again on that day."
    for_practices = True

    @classmethod
    def blocked(cls, file: CaseFile) -> str:
        return "There is no entry." * (not file.entries)

    def asks(self) -> dict[str, forms.Field]:
        live = [e for e in self.file.entries if e.kind != "corrected" and e.number not in self.file.struck]
        choices = [(e.number, f"{e.number}. {e.date}: {e.title}") for e in reversed(live)]
        return {
            "entry": forms.TypedChoiceField(label="Entry", choices=choices, coerce=int),
            "right_day": day_field(
                "The right day", required=False, help_text="Leave it blank if it never happened."
            ),
            "reason": long_text("What was wrong"),
        }

    def perform(self) -> None:
        given = self.cleaned_data
        wrong = self.case.entries.get(number=given["entry"])
        if given["right_day"] and wrong.movements.exists():
            raise refusal(
                "It is a line of the guarantee's ledger. Strike it out with no day, then do it again."
            )
        if wrong.kind == "inventoried" and not given["right_day"]:
            raise refusal("To take a practice out of the inventory, retire it.")
        document = Document.objects.filter(entry=wrong).first()
        if document and given["right_day"] and given["right_day"] < document.dated:
            raise refusal(
                f"Its letter is dated {document.dated}. Strike the entry out, and write the letter again."
            )
        entries = [
            Entry(kind="corrected", date=self.file.today, value=str(wrong.number), note=given["reason"])
        ]
        if given["right_day"]:
            entries.append(
                Entry(
                    kind=wrong.kind,
                    date=given["right_day"],
                    value=wrong.value,
                    note=wrong.note,
                    place=wrong.place,
                )
            )
        self.file.enter(self.user, *entries)
        if given["right_day"]:
            for model, day in ((Inspection, "on"), (Cost, "billed_on"), (Agreement, "")):
                for row in model.objects.filter(entry=wrong):
                    row.entry = entries[1]
                    if day:
                        setattr(row, day, given["right_day"])
                    record(self.user, "Corrected a day", row)
        if document:
            # A permit prints its dates, so one with a wrong day is cancelled with its entry.
            if given["right_day"] and wrong.kind in ("issued", "extended"):
                raise refusal(
                    "The permit prints its dates. Strike the entry out with no day, then do it again."
                )
            document.entry, document.withdrawn = (entries[1], False) if given["right_day"] else (wrong, True)
            record(self.user, f"Corrected the service of: {document.title}", document)


ACTIONS = (Correct,)
