"""The periods that an ordinance names for itself."""

from django import forms

from outfall.core.days import long_date
from outfall.office.actions.action import Action, one_of
from outfall.office.base.people.roles import CASE_WORKERS
from outfall.office.base.records.audit import record
from outfall.office.base.web.forms import long_text
from outfall.office.cases.permits.case_file import CaseFile
from outfall.office.cases.permits.models import OwnDeadline
from outfall.ordinance.calendar import deadline, own_clocks
from outfall.ordinance.keys.clocks import OwnClock


def _for_a_case(file: CaseFile) -> dict[str, OwnClock]:
    """The utility's periods are about bills."""
    clocks = own_clocks(file.ordinance.on(file.today))
    return {name: clock for name, clock in clocks.items() if not name.startswith("utility.")}


def _in_words(clock: OwnClock) -> str:
    count, unit = (clock.days, f"{clock.counted} day") if clock.days else (clock.months, "month")
    return f"{clock.name}: {count} {unit}{'' if count == 1 else 's'}{' before' if clock.before else ''}"


class StartDeadline(Action):
    slug, title, roles, section = (
        "start-deadline",
        "Start a deadline from the ordinance",
        CASE_WORKERS,
        "timeline",
    )
    for_practices = for_discharges = True

    @classmethod
    def blocked(cls, file: CaseFile) -> str:
        return "" if _for_a_case(file) else "The ordinance has no other periods."

    def asks(self) -> dict[str, forms.Field]:
        self.clocks = _for_a_case(self.file)
        return {
            "clock": one_of("What must be done", [(name, _in_words(c)) for name, c in self.clocks.items()])
        }

    def date_label(self) -> str:
        return "Day that it is counted from"

    def perform(self) -> None:
        name = self.cleaned_data["clock"]
        found = deadline(name, self.day, self.file.ordinance)
        own = OwnDeadline(
            case=self.case,
            what=self.clocks[name].name,
            citation=found.citation,
            start=self.day,
            due=found.due,
        )
        record(self.user, "Started a deadline", own)
        self.outcome = f"{own.what}: due {long_date(own.due)}."


class EndDeadline(Action):
    slug, title, roles, section = "end-deadline", "Close a deadline", CASE_WORKERS, "timeline"
    for_practices = for_discharges = True

    @classmethod
    def blocked(cls, file: CaseFile) -> str:
        return "" if file.own_deadlines else "No such deadline is running."

    def asks(self) -> dict[str, forms.Field]:
        running = [(own.pk, f"{own.what}, due {long_date(own.due)}") for own in self.file.own_deadlines]
        return {
            "deadline": one_of("Which one", running),
            "note": long_text("What was done, or why it no longer applies", 2),
        }

    def perform(self) -> None:
        own = next(own for own in self.file.own_deadlines if str(own.pk) == self.cleaned_data["deadline"])
        own.ended_on, own.note = self.day, self.cleaned_data["note"]
        record(self.user, "Closed a deadline", own)
        self.outcome = f"The deadline is closed: {own.what}."


ACTIONS = (StartDeadline, EndDeadline)
