"""What happens on the site: complaints, notices, work, rain and the permittee's inspections."""

from datetime import date

from django import forms

from outfall.casework.bars import cover_lacking
from outfall.casework.other_permits import SETTLED
from outfall.casework.particulars import Particulars
from outfall.casework.standing import FINAL, Duty
from outfall.core.days import short_date
from outfall.core.errors import refusal
from outfall.office.actions.action import Action, Note, one_of
from outfall.office.actions.site.each_permit import ForEachPermit
from outfall.office.base.people.roles import APPLICANT, DIRECTOR, FIELD, ON_SITE
from outfall.office.base.web.forms import Amount, day_field, long_text, radios
from outfall.office.cases.permits import letters, other_permits
from outfall.office.cases.permits.case_file import CaseFile
from outfall.office.cases.permits.models import Entry


def _uninspected(file: CaseFile) -> str:
    inspects = file.logs_inspections and file.standing.has_had("work_started")
    return "" if inspects else "The permittee has no inspections to make."


def _binding(file: CaseFile) -> set[tuple[str, date]]:
    """Duties that the permittee may not enter away: those after rain, and those past their date."""
    kept = (d for d in file.standing.duties if d.id == "rain_inspection" or d.state in ("late", "missed"))
    return {(duty.id, duty.trigger_date) for duty in kept}


def _missed(file: CaseFile) -> int:
    return sum(duty.state in ("late", "missed") for duty in file.standing.duties)


class EnterSite(Note):
    slug, title, roles, event = "enter-site", "Record that you went onto the site", FIELD, "entered"
    note_label, note_required = "What was seen", True

    @classmethod
    def blocked(cls, file: CaseFile) -> str:
        return "This is for a complaint." if file.standing.status != "complaint" else ""


class Dismiss(Note):
    slug, title, roles, event = "dismiss", "Close the complaint", FIELD, "dismissed"
    note_label, note_required = "Why", True


class GiveStartNotice(ForEachPermit):
    slug, title, button, roles, event = (
        "start-notice",
        "Give notice of the start of work",
        "Give notice",
        APPLICANT,
        "start_notice",
    )

    @classmethod
    def blocked(cls, file: CaseFile) -> str:
        if file.case.permit == "stormwater_plan" or file.standing.status not in (
            "approved",
            "active",
            "deemed_approved",
        ):
            return "No notice is called for now."
        return super().blocked(file)

    def caution(self) -> str:
        return other_permits.before_work(self.file)

    def asks(self) -> dict[str, forms.Field]:
        started = self.file.standing.has_had("work_started")
        return {"planned": day_field("The day on which work will start", required=not started)}

    def perform(self) -> None:
        planned = self.cleaned_data["planned"]
        self.enter(note=f"Work is to start on {short_date(planned)}." if planned else "")
        earliest = self.file.standing.earliest_start
        if planned and earliest and planned < earliest and not self.user.is_staff:
            raise refusal(
                f"With notice today, work may start on {short_date(earliest)} at the earliest. "
                "Choose that day or a later one."
            )
        self.tell_staff("Notice of the start of work")


class _OnSite(Note):
    """Something that the permittee reports afterwards, so they too say when it was."""

    roles, dated = ON_SITE, False

    def asks(self) -> dict[str, forms.Field]:
        return {"on": day_field("Day it happened", initial=self.file.today, required=False), **super().asks()}


class StartWork(ForEachPermit, _OnSite):
    slug, title, event = "work-started", "Record that work has started", "work_started"

    def caution(self) -> str:
        earliest = self.file.standing.earliest_start
        early = (
            f"Work may not start until {short_date(earliest)}."
            if earliest and self.file.today < earliest
            else ""
        )
        before = f"{early} {other_permits.before_work(self.file)}".strip()
        return before and f"{before} If work has started, record that all the same: the office is told."

    def perform(self) -> None:
        earliest = self.file.standing.earliest_start
        super().perform()
        if self.file.standing.started_early:
            why = (
                f"It was not to start until {short_date(earliest)}"
                if earliest
                else "No notice of it was given"
            )
            self.afterword = (
                f"Work started too soon. It is recorded as started on {short_date(self.day)}. {why}."
            )
            people = dict.fromkeys([*letters.reviewers(), *letters.inspectors()])
            letters.tell(self.case, list(people), self.afterword)
            self.afterword += " The office has been told."


class SettleOtherPermit(Note):
    slug, title, roles = "settle-other-permit", "Settle the work without another permit", DIRECTOR
    event, note_label, note_required = (
        SETTLED,
        "How it was dealt with, or why none is needed",
        True,
    )
    intro = "The warning ends by itself once that permit is in force. Use this only if it will not be."

    @classmethod
    def blocked(cls, file: CaseFile) -> str:
        return "No permit is lacking." if not file.case.lacks else ""

    def caution(self) -> str:
        return other_permits.since_work(self.case)


class PauseWork(_OnSite):
    slug, title, event = "work-paused", "Record a pause in work", "work_paused"

    @classmethod
    def blocked(cls, file: CaseFile) -> str:
        return _uninspected(file) or ("No work is going on." if not file.standing.working else "")

    def perform(self) -> None:
        before = _binding(self.file)
        super().perform()
        if not self.user.is_staff and before - _binding(self.file):
            raise refusal(
                "A pause on that day would remove inspections that are already owed or missed. "
                "Date it today, or ask the office to enter it."
            )


class ResumeWork(_OnSite):
    slug, title, event = "work-resumed", "Record that work has resumed", "work_resumed"

    @classmethod
    def blocked(cls, file: CaseFile) -> str:
        return super().blocked(file) or (
            "The site is stabilized." if file.standing.has_had("stabilized") else ""
        )

    def caution(self) -> str:
        return other_permits.since_work(self.case)


class Inspect(_OnSite):
    slug, title, event = "inspected", "Log an inspection of the controls", "inspected"
    note_label, note_required = "Who inspected, the phase of work, and any repairs", True

    @classmethod
    def blocked(cls, file: CaseFile) -> str:
        return _uninspected(file) or super().blocked(file)

    def perform(self) -> None:
        missed = _missed(self.file)
        self.enter(note=self.cleaned_data["note"])
        if _missed(self.file) < missed:
            self.tell_staff(
                f"An inspection was logged late. It is dated {short_date(self.day)}, and had shown as missed."
            )


class RecordRain(_OnSite):
    slug, title, event = "rain", "Record rain", "rain"

    @classmethod
    def blocked(cls, file: CaseFile) -> str:
        return PauseWork.blocked(file)

    def asks(self) -> dict[str, forms.Field]:
        dry = forms.BooleanField(label="None of it ran off", required=False)
        return {"inches": Amount("Inches"), "no_runoff": dry, "on": super().asks()["on"]}

    def perform(self) -> None:
        inches, missed, owed = self.cleaned_data["inches"], _missed(self.file), _binding(self.file)
        unclear = {rain.last_day for rain in self.file.standing.unclear_rains}
        self.enter(
            "rain_without_runoff" if self.cleaned_data["no_runoff"] else "rain",
            Particulars(amount=inches),
            f"{inches} in.",
        )
        if not self.user.is_staff and _missed(self.file) < missed:
            raise refusal("That would remove an inspection that was missed. Ask the office to enter it.")
        now = _binding(self.file)
        unclear -= {rain.last_day for rain in self.file.standing.unclear_rains}
        if owed - now:
            self.tell_staff(
                f"A site's reading lifts an inspection after rain. It is dated {short_date(self.day)}."
            )
        elif unclear and not now - owed:
            self.tell_staff(
                f"A site's reading puts an unclear rain below the threshold. It is dated {self.day}."
            )


class SettleRain(Action):
    slug, title, roles, dated = "settle-rain", "Settle an unclear rain", ON_SITE, False

    @classmethod
    def blocked(cls, file: CaseFile) -> str:
        return (
            "" if file.standing.unclear_rains and file.standing.status not in FINAL else "No rain is unclear."
        )

    def asks(self) -> dict[str, forms.Field]:
        rains = [
            (str(r.last_day), r.in_words(self.file.today)) for r in self.file.standing.unclear_rains[::-1]
        ]
        answers = [
            ("one_rain", "It called for an inspection"),
            ("separate_rains", "It called for none, or none beyond the one that was made"),
        ]
        return {
            "rain": one_of("Which rain", rains),
            "was": radios("What it was", answers),
            "note": long_text("How you know", 2, help_text="Such as the hours when it rained."),
        }

    def perform(self) -> None:
        given = self.cleaned_data
        ended = short_date(last_day := date.fromisoformat(given["rain"]))
        owed = given["was"] == "one_rain"
        split = any(r.last_day == last_day and r.doubt == "split" for r in self.file.standing.unclear_rains)
        kind = given["was"] if split else "inspection_owed" if owed else "inspection_not_owed"
        self.enter(kind, Particulars(day=last_day), f"The rain that ended on {ended}. {given['note']}")
        if not owed:
            said = "be separate rains" if split else "call for no further inspection"
            self.tell_staff(f"An unclear rain is said to {said}. It ended on {ended}.")
        elif self.user.is_staff:
            what = f"The rain that ended on {ended} {'was one rain. It ' if split else ''}calls for an inspection."
            letters.tell(self.case, letters.applicants_of(self.case), what)


def _awaited(file: CaseFile, duty: str) -> list[Duty]:
    return [found for found in file.standing.pending if found.id == duty]


class RecordInstalled(Note):
    slug, title, roles, event = "installed", "Record practices found installed", FIELD, "completed"
    intro = (
        "For practices of which no notice has come. The time for the permittee's notice runs from this day."
    )
    note_label, note_required = "Which practices, and how you know the day", True

    @classmethod
    def blocked(cls, file: CaseFile) -> str:
        return GiveCompletionNotice.blocked(file)

    def date_label(self) -> str:
        return "The day by which they were completed"


class GiveCompletionNotice(Action):
    slug, title, button, roles = (
        "completion-notice",
        "Give notice that practices are installed",
        "Give notice",
        APPLICANT,
    )
    event = "completion_notice"

    @classmethod
    def blocked(cls, file: CaseFile) -> str:
        return "No notice is called for." if file.case.permit == "stormwater_plan" else super().blocked(file)

    def date_label(self) -> str:
        return "Day of the notice"

    def asks(self) -> dict[str, forms.Field]:
        hint = "Leave it blank for those that the office has found installed."
        found = bool(_awaited(self.file, "completion_notice"))
        return {
            "what": long_text("Which practices", 2),
            "completed": day_field(
                "The day on which they were completed", required=not found, help_text=hint if found else ""
            ),
        }

    def perform(self) -> None:
        completed, what = self.cleaned_data["completed"], self.cleaned_data["what"]
        if (completed or min(d.trigger_date for d in _awaited(self.file, "completion_notice"))) > self.day:
            raise refusal("Give this notice after the practices are completed.")
        installed = [Entry(kind="completed", date=completed, note=what)] if completed else []
        notice = Entry(kind="completion_notice", date=self.day, note="" if completed else what)
        self.file.enter(self.user, *installed, notice)
        self.tell_staff("Notice of completion")


class GiveSpecialNotice(Note):
    slug, title, roles, event = (
        "special-notice",
        "Give a notice that a special condition asks for",
        APPLICANT,
        "special_notice",
    )
    note_label, note_required = "The notice", True

    def asks(self) -> dict[str, forms.Field]:
        required = self.file.about("notice_required")
        owed = [
            (d.subject, required[d.subject].note) for d in _awaited(self.file, "special_notice") if d.subject
        ]
        which = radios("Which notice", [*owed, (0, "Another")])
        return ({"which": which} if owed else {}) | super().asks()

    def perform(self) -> None:
        number = int(self.cleaned_data.get("which", 0))
        note = (f"Notice {number}. " if number else "") + self.cleaned_data["note"]
        entry = self.enter(particulars=Particulars(subject=number or None), note=note)
        if not self.user.is_staff:
            people = dict.fromkeys([*letters.reviewers(), *letters.inspectors()])
            letters.tell(self.case, list(people), f"{entry.title}. {entry.note}")


class Stabilize(Action):
    slug, title, roles, event = "stabilized", "Record final stabilization", FIELD, "stabilized"
    intro = "It closes an erosion control permit, or any permit that was revoked."

    @classmethod
    def blocked(cls, file: CaseFile) -> str:
        recorded = file.standing.has_had("stabilized") and file.standing.status != "revoked"
        return super().blocked(file) or ("It is recorded." if recorded else "")

    def warnings(self) -> list[str]:
        return [*filter(None, [other_permits.since_work(self.case)]), *super().warnings()]

    def caution(self) -> str:
        return (
            "The ordinance sets no figure for cover, so any is accepted."
            if not self.file.rules.find(self.file.keys.final_cover)
            else ""
        )

    def asks(self) -> dict[str, forms.Field]:
        cover = forms.IntegerField(
            label="Perennial cover on unpaved ground, in percent", min_value=0, max_value=100
        )
        return {
            "cover": cover,
            "equivalent": long_text("Equivalent permanent measures, if any", 2, required=False),
        }

    def perform(self) -> None:
        cover, equivalent = self.cleaned_data["cover"], self.cleaned_data["equivalent"]
        if needed := cover_lacking(self.case.kind, self.file.rules, cover, bool(equivalent)):
            raise refusal(f"Final stabilization needs {needed:g}% cover, or equivalent permanent measures.")
        self.enter(note=f"{cover}% cover. {equivalent}".strip())


ACTIONS = (
    GiveStartNotice,
    StartWork,
    SettleOtherPermit,
    Inspect,
    RecordRain,
    SettleRain,
    GiveCompletionNotice,
    RecordInstalled,
    PauseWork,
    ResumeWork,
    GiveSpecialNotice,
    Stabilize,
    EnterSite,
    Dismiss,
)
