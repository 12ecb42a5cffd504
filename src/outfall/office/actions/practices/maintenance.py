"""The maintenance agreement, and the upkeep of a practice that is built."""

from collections.abc import Sequence
from typing import Any

from django import forms

from outfall.casework.maintenance import LONGEST_INTERVAL_MONTHS
from outfall.casework.particulars import Particulars
from outfall.core.days import long_date, short_date
from outfall.core.errors import refusal
from outfall.documents import pdf
from outfall.formats.practice_words import TYPES
from outfall.office.actions.action import Action, Note
from outfall.office.actions.letter_action import Letter
from outfall.office.base.people.roles import COUNTER, DIRECTOR, FIELD
from outfall.office.base.records import files
from outfall.office.base.records.audit import record
from outfall.office.base.web.forms import Upload, day_field, long_text
from outfall.office.cases.inspections.deficiencies import sentence, still_open
from outfall.office.cases.inspections.models import RESULTS, Inspection
from outfall.office.cases.permits import letters
from outfall.office.cases.permits.case_file import CaseFile
from outfall.office.cases.permits.letters import Part, Section
from outfall.office.cases.practices import inventory, parties
from outfall.office.cases.practices.agreement import agreement_pdf
from outfall.office.cases.practices.models import Agreement, Practice
from outfall.office.runtime.memo import all_of
from outfall.ordinance.keys.enforcement import AGREEMENT, SCHEDULE

KEEPERS = (*COUNTER, "inspector")


def months_field(label: str, initial: int | None) -> forms.Field:
    return forms.IntegerField(
        label=label, min_value=0, max_value=LONGEST_INTERVAL_MONTHS, initial=initial, help_text="0 is never."
    )


def party_fields(
    name: str = "", address: str = "", email: str = "", follows: bool = True
) -> dict[str, forms.Field]:
    return {
        "party": forms.CharField(label="Responsible party", max_length=200, initial=name),
        "mailing_address": long_text("Their mailing address", 2, initial=address, required=False),
        "email": forms.EmailField(label="Their e-mail address", required=False, initial=email),
        "follows_owner": forms.BooleanField(
            label="When the land is sold, the buyer becomes responsible", required=False, initial=follows
        ),
    }


class DraftAgreement(Action):
    slug, title, button, roles = "draft-agreement", "Draft the maintenance agreement", "Draft it", COUNTER
    section, dated, for_practices = "agreement", False, True
    intro = "Have the municipality's attorney check the first one. The county may require a cover sheet."

    @classmethod
    def blocked(cls, file: CaseFile) -> str:
        if file.article != "stormwater" or not file.rules.find(AGREEMENT):
            return "The ordinance asks for none."
        return "There is no application." if file.is_draft or file.standing.status == "withdrawn" else ""

    def _facilities(self) -> str:
        own = Practice.objects.filter(upkeep=self.case)
        built = (
            [(p.name, p.type, p.figures) for p in own]
            if self.file.is_upkeep
            else inventory.modelled(self.file)
        )
        return "\n".join(
            f"{TYPES[kind]} '{name}'"
            + (f", which drains {sqft:,} sq ft" if (sqft := figures.get("drainage_sqft")) else "")
            for name, kind, figures in built
        )

    def asks(self) -> dict[str, forms.Field]:
        if (last := self.case.agreements.exclude(file=None).last()) is None:
            name, _, address = self.case.addressee.partition("\n")
            parcel, usual = self.case.project.parcel, self.file.rules.optional(SCHEDULE)
            last = Agreement(party=name, mailing_address=address, email=self.case.project.email)
            last.legal_description = parcel.legal_description if parcel else ""
            last.facilities = "" if self.is_bound else self._facilities()
            last.certify_months = usual.certify_months if usual else 0
        hint = "One to a line."
        return {
            **party_fields(last.party, last.mailing_address, last.email, last.follows_owner),
            "legal_description": long_text(
                "Legal description of the land", 3, initial=last.legal_description
            ),
            "county": forms.CharField(
                label="County in which the land lies",
                max_length=100,
                required=False,
                help_text="The Register of Deeds needs it. If it is left blank, write it in before signing.",
            ),
            "facilities": long_text(
                "The facilities, and the area that each drains", initial=last.facilities, help_text=hint
            ),
            "schedule": long_text(
                "The maintenance schedule, from the plan", 6, initial=last.schedule, help_text=hint
            ),
            "certify_months": months_field("Months between the party's certifications", last.certify_months),
        }

    def perform(self) -> None:
        terms = dict(self.cleaned_data)
        county, self.outcome = (
            terms.pop("county"),
            "The maintenance agreement is drafted, for signing and recording.",
        )
        agreement = Agreement(case=self.case, **terms)
        name = f"{self.case.label} maintenance agreement {self.day}.pdf"
        agreement.file = files.store(self.user, name, agreement_pdf(self.file, agreement, county))
        record(self.user, "Drafted a maintenance agreement", agreement)
        what = (
            "The maintenance agreement is drafted. Sign it, and have it recorded with the Register of Deeds."
        )
        letters.tell(self.case, letters.applicants_of(self.case), what, attachment=agreement.file)


class RecordAgreement(Action):
    slug, title, roles = "record-agreement", "Enter the agreement's recording", COUNTER
    section, dated, for_practices = "agreement", False, True

    @classmethod
    def blocked(cls, file: CaseFile) -> str:
        last = next(reversed(all_of(file.case.agreements)), None)
        return DraftAgreement.blocked(file) or ("It is recorded." if last and last.recorded_on else "")

    def asks(self) -> dict[str, forms.Field]:
        return {
            "number": forms.CharField(label="The Register of Deeds' document number", max_length=100),
            "recorded_on": day_field("Day it was recorded"),
            "copy": Upload("The recorded copy", required=False, help_text="Optional."),
        }

    def perform(self) -> None:
        given, (name, _, address) = self.cleaned_data, self.case.addressee.partition("\n")
        if given["recorded_on"] > self.file.today:
            raise refusal("The day cannot be in the future.")
        agreement = self.case.agreements.last() or Agreement(
            case=self.case, party=name[:200], mailing_address=address, email=self.case.project.email
        )
        agreement.recording_number, agreement.recorded_on = given["number"], given["recorded_on"]
        agreement.recorded_copy = files.store_upload(self.user, given["copy"]) if given["copy"] else None
        agreement.entry = self.enter(
            "agreement_recorded", note=f"Document {given['number']}, of {short_date(given['recorded_on'])}."
        )
        record(self.user, "Recorded a maintenance agreement", agreement)


class _Upkeep(Action):
    for_permits, for_practices, roles = False, True, KEEPERS


class ServeResults(_Upkeep, Letter):
    slug, title, roles, event = "results", "Tell the responsible party the results", FIELD, "results_notice"

    def _lapsed(self) -> bool:
        return any(found.due <= self.file.today for found, _ in still_open(self.file))

    def asks(self) -> dict[str, forms.Field]:
        hint = "The time that was set has run out, and a party must be given time after being told."
        return (
            {"due": day_field("A new day to correct by", required=False, help_text=hint)}
            if self._lapsed()
            else {}
        )

    def sections(self) -> Sequence[Part]:
        due = self.cleaned_data.get("due")
        for found, _ in (row for row in still_open(self.file) if row[0].due <= self.day):
            if due is None or due <= self.day:
                raise refusal("The party must be given time to correct. Set a new day, after the letter's.")
            self.enter(
                "deficiency_extended",
                Particulars(subject=found.number, day=due),
                f"Deficiency {found.number} is now due by {long_date(due)}.",
            )
        visit = self.file.latest("village_inspected")
        report = Inspection.objects.filter(entry=visit).first() if visit else None
        rows = [[a["item"], RESULTS[a["result"]], a["note"]] for a in report.answers] if report else []
        corrections = [
            (d.number, f"{sentence(text)} Correct it by {long_date(d.due)}.")
            for d, text in still_open(self.file)
        ]
        return [
            pdf.heading(f"The inspection of {long_date(visit.date) if visit else ''}"),
            *([pdf.table(("Item", "Result", "Note"), (4, 1.6, 3), rows)] if rows else ()),
            *(self._to_correct(corrections) if corrections else [pdf.paragraph("No correction is needed.")]),
        ]

    def _to_correct(self, corrections: list[tuple[int, str]]) -> list[Part]:
        how = "Scan this, or type the address, to tell us that a repair is done."
        return [
            Section("Corrections that are needed", corrections),
            pdf.qr_code(parties.repair_link(self.user, self.file), how),
        ]


class RequestCertification(_Upkeep, Letter):
    slug, title, event, at_once = (
        "request-certification",
        "Ask the party to certify it",
        "certification_requested",
        True,
    )
    intro = "The letter has a link that needs no account. It works until it is used, or for a year past the due day."

    def sections(self) -> Sequence[Part]:
        due = next((duty.due for duty in self.file.standing.pending if duty.id == "certification"), None)
        by = f" It is due by {long_date(due)}." if due else ""
        return [
            pdf.qr_code(
                parties.certify_link(self.user, self.file), f"Scan this, or type the address, to certify.{by}"
            )
        ]


class RecordCertification(_Upkeep, Note):
    slug, title, event = "certified", "Enter a certification sent on paper", "certified"
    note_label, note_required = "Who certified it, and what they found", True


class SetSchedule(_Upkeep):
    slug, title, roles, event = "schedule", "Change the schedule", DIRECTOR, "scheduled"
    dated, trial_value = False, Particulars(months=(0, 0))

    def asks(self) -> dict[str, forms.Field]:
        ours, theirs = self.file.standing.months
        return {
            "inspect": months_field("Months between our inspections", ours),
            "certify": months_field("Months between the party's certifications", theirs),
        }

    def perform(self) -> None:
        months = self.cleaned_data["inspect"], self.cleaned_data["certify"]
        self.file.enter(self.user, inventory.scheduled(self.day, *months))


class ChangeParty(_Upkeep):
    slug, title, roles, event = "change-party", "Change the responsible party", COUNTER, "party_changed"
    intro = "Outfall follows a sale of the parcel by itself. Notices served on the last party must be served again."

    def asks(self) -> dict[str, forms.Field]:
        return {**party_fields(follows=self.case.practice.follows_owner), "why": long_text("Why", 2)}

    def perform(self) -> None:
        given, practice = self.cleaned_data, self.case.practice
        who = (given["party"], given["mailing_address"], given["email"])
        parties.change_party(self.user, self.file, self.day, *who, given["why"])
        practice.follows_owner = given["follows_owner"]
        record(self.user, "Changed a practice", practice)


class Retire(_Upkeep, Note):
    slug, title, roles, event = "retire", "Take it out of the inventory", DIRECTOR, "retired"
    note_label, note_required = "Why, and what treats its land now", True


ACTIONS: tuple[Any, ...] = (
    DraftAgreement,
    RecordAgreement,
    ServeResults,
    RequestCertification,
    RecordCertification,
    SetSchedule,
    ChangeParty,
    Retire,
)
