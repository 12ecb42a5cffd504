"""A case as it stands today, and the one way to add to its history."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cache, cached_property
from itertools import count

from outfall.casework import bars
from outfall.casework.events import EVENTS, Event, article_of
from outfall.casework.grounds import Fall
from outfall.casework.particulars import Particulars
from outfall.casework.standing import Duty, Standing, replay, struck_out
from outfall.core.days import short_date
from outfall.core.errors import Fault, refusal
from outfall.office.base.municipality.models import Municipality, municipality
from outfall.office.base.municipality.pack import office_ordinance
from outfall.office.base.people.models import User
from outfall.office.base.records.audit import record
from outfall.office.cases.permits.models import Case, Document, Entry, OwnDeadline, PlanVersion
from outfall.office.cases.permits.rain_events import with_rain
from outfall.office.cases.rain.gauge import Gauge, wet_days
from outfall.office.runtime.memo import all_of
from outfall.ordinance.keys.clocks import CLOCKS, OWN_CLOCKS
from outfall.ordinance.keys.enforcement import ENFORCEMENT, EnforcementKeys
from outfall.ordinance.keys.procedure import PERMITS, PermitKeys
from outfall.ordinance.rules import Ordinance, Rules

_PREFIXES = {
    "erosion": "EC",
    "stormwater": "SW",
    "stormwater_plan": "SP",
    "maintenance": "PM",
    "discharge": "ID",
}

# What to prefetch for a list of cases with their duties.
FOR_DUTIES = ("entries", "guarantees", "charges__payments")


@dataclass
class CaseFile:
    case: Case
    office: Municipality
    ordinance: Ordinance
    as_of: date | None = None
    gauge: Callable[[], Gauge] = wet_days

    @classmethod
    def of(cls, case: Case) -> "CaseFile":
        office = municipality()
        return cls(case, office, office_ordinance(office))

    @property
    def today(self) -> date:
        return self.office.today()

    @cached_property
    def own_deadlines(self) -> list[OwnDeadline]:
        """Those that are running. An ordinance that never had such periods needs no query."""
        if not any(key.name in self.ordinance.provisions for key in OWN_CLOCKS.values()):
            return []
        return list(self.case.own_deadlines.filter(ended_on=None).order_by("due"))

    @property
    def article(self) -> str:
        return article_of(self.case.kind)

    @property
    def keys(self) -> PermitKeys:
        return PERMITS[self.article]

    @property
    def enforcing(self) -> EnforcementKeys:
        return ENFORCEMENT[self.article]

    @property
    def is_upkeep(self) -> bool:
        return self.case.permit == "maintenance"

    @property
    def is_discharge(self) -> bool:
        return self.case.permit == "discharge"

    @property
    def has_applicant(self) -> bool:
        """Work with no permit, a practice and a discharge have only a responsible party."""
        return (
            self.is_permit
            and (self.is_draft or self.standing.has_had("received"))
            and self.standing.status != "complaint"
        )

    @property
    def is_permit(self) -> bool:
        return not (self.is_upkeep or self.is_discharge)

    @property
    def logs_inspections(self) -> bool:
        """Whether the permittee must inspect the site."""
        weekly = CLOCKS[f"{self.article}.weekly_inspection"]
        return self.case.permit in PERMITS and self.rules.find(weekly) is not None

    @cached_property
    def entries(self) -> list[Entry]:
        return list(self.case.entries.all())

    @cached_property
    def struck(self) -> set[int]:
        return struck_out([entry.event(self.case.kind) for entry in self.entries])

    def live(self, *kinds: str) -> list[Entry]:
        struck = self.struck
        return [entry for entry in self.entries if entry.kind in kinds and entry.number not in struck]

    def latest(self, *kinds: str) -> Entry | None:
        return next(reversed(self.live(*kinds)), None)

    def about(self, kind: str) -> dict[int, Entry]:
        """The latest entry of a kind for each deficiency, violation, waiver or appeal, by that one's number."""
        return {
            subject: entry
            for entry in self.live(kind)
            if entry.number not in self.standing.refused
            and (subject := entry.particulars.subject) is not None
        }

    def fall_of(self, entry: Entry | None) -> Fall | None:
        """How the entry was struck out or reversed, if it was. One that was moved to another day stands."""
        return self.standing.grounds.fallen.get(entry.place) if entry else None

    def bar_to(self, kind: str) -> str:
        """Why a step of this kind must wait until a question is settled, or nothing."""
        question = self.standing.grounds.barring(kind)
        return f"{question} The director must settle that first." if question else ""

    def next_number(self, kind: str) -> int:
        """One that was struck out keeps its number."""
        return 1 + max([0, *(entry.particulars.subject or 0 for entry in self.entries if entry.kind == kind)])

    def striking(self, entries: Iterable[Entry], why: str) -> list[Entry]:
        """The corrections that would strike these entries out today. They are not yet entered."""
        return [
            Entry.of("corrected", self.today, Particulars(strikes=entry.number), why) for entry in entries
        ]

    @property
    def received_on(self) -> date:
        """The day whose rules the application is judged by."""
        entry = self.latest("received")
        return entry.date if entry else self.today

    @property
    def rules(self) -> Rules:
        return self.ordinance.on(self.received_on)

    @cached_property
    def standing(self) -> Standing:
        # A later correction holds on an earlier day too.
        events = self.live_events() if self.as_of else self.events
        day = self.as_of or max([self.today, *(entry.date for entry in self.entries)])
        return replay(self.case.kind, events, self.ordinance, day)

    @property
    def events(self) -> list[Event]:
        """Its entries, and the rain that bears on it."""
        rained_on = any(entry.kind == "work_started" for entry in self.entries) and self.logs_inspections
        gauge = self.gauge() if rained_on else {}
        return with_rain(self.case.kind, self.entries, self.struck, gauge, self.office.zone)

    def live_events(self) -> list[Event]:
        """Its events, less the corrections and what they strike out."""
        struck = self.struck
        return [event for event in self.events if event.kind != "corrected" and event.number not in struck]

    @cached_property
    def before_lapse(self) -> "CaseFile | None":
        """The case on the last day before time alone approved it or ended it."""
        now, day = self.standing, None
        if now.status == "deemed_approved" and now.deemed_approved_on:
            day = now.deemed_approved_on - timedelta(1)
        elif now.status == "expired":
            day = now.expires
        if day is None:
            return None
        return self.on(day)

    def on(self, day: date) -> "CaseFile":
        earlier = CaseFile(self.case, self.office, self.ordinance, day, self.gauge)
        earlier.entries = self.entries
        return earlier

    def can_strike(self, entry: Entry) -> bool:
        """Whether the rest of the history is possible without it."""
        events = [event for event in self.live_events() if event.number != entry.number]
        without = replay(self.case.kind, events, self.ordinance, self.today)
        return set(without.refused) <= set(self.standing.refused)

    @property
    def is_draft(self) -> bool:
        return self.standing.status in ("none", "complaint")

    @property
    def plan(self) -> PlanVersion | None:
        """The version that is, or was last, before the reviewer."""
        return next((plan for plan in reversed(self.case.versions) if plan.kind != "as_built"), None)

    @property
    def design(self) -> PlanVersion | None:
        """The version that was approved."""
        entry = self.latest("approved", "amended")
        letter = Document.objects.filter(entry=entry).first() if entry else None
        if letter and letter.plan and not letter.plan.withdrawn:
            return letter.plan
        return next((plan for plan in reversed(self.case.versions) if plan.kind == "plan"), None)

    @property
    def required_guarantee(self) -> bars.RequiredGuarantee | None:
        held = self.case.guarantee
        return bars.RequiredGuarantee(held.deposited_on, held.expires_on, held.citation) if held else None

    @property
    def duties(self) -> list[Duty]:
        """Those of its history, and the fees and the guarantee that are awaited."""
        if not self.is_permit:
            return list(self.standing.duties)
        fees = [charge.fee for charge in all_of(self.case.charges)]
        return bars.duties(self.standing, fees, self.required_guarantee, self.today)

    @property
    def pending(self) -> list[Duty]:
        return [duty for duty in self.duties if duty.pending]

    @property
    def _to_do(self) -> list[Duty]:
        """A fee that is reported as paid waits for the clerk, and not for the applicant."""
        unpaid = any(duty.id == "pay_fee" for duty in self.pending)
        reported = unpaid and self.case.charges.filter(payments__state="reported").exists()
        return [duty for duty in self.pending if not (reported and duty.id == "pay_fee")]

    @property
    def next_duty(self) -> Duty | None:
        return min(self._to_do, key=lambda duty: duty.due or date.max, default=None)

    @property
    def applicants_next_duty(self) -> Duty | None:
        """Their own comes first, however much sooner the office's falls due."""
        return min(
            self._to_do, key=lambda duty: (duty.owed_by != "applicant", duty.due or date.max), default=None
        )

    def _require_clock_in_order(self) -> None:
        """Nothing can be entered in the future, so a case that begins there means that the clock is or was wrong."""
        days = [e.date for e in self.entries if e.kind != "corrected" and e.number not in self.struck]
        if days and min(days) > self.today:
            raise refusal(
                f"The server's clock says {short_date(self.today)}, but this case began on "
                f"{short_date(min(days))}. Have the clock set right. If the clock is right, correct its entries."
            )

    def enter(self, by: User | None, *entries: Entry) -> None:
        """Adds the entries, unless they, or anything that follows from them, would be impossible."""
        if not any(entry.kind == "corrected" for entry in entries):
            self._require_clock_in_order()
        already_refused = set(self.standing.refused)
        last = max((entry.number for entry in self.entries), default=0)
        for number, entry in enumerate(entries, start=last + 1):
            if entry.date > self.today:
                raise refusal(f"{short_date(entry.date)} is in the future. Record what has happened.")
            if not entry.place and (reason := self.bar_to(entry.kind)):
                raise refusal(reason)
            entry.case, entry.by, entry.number, entry.place = self.case, by, number, entry.place or number
            record(by, entry.title, entry)
        self.case.refresh_from_db(fields=["version"])
        getattr(self.case, "_prefetched_objects_cache", {}).clear()
        del self.entries, self.standing
        for name in ("before_lapse", "struck"):
            self.__dict__.pop(name, None)
        if refused := {n: fault for n, fault in self.standing.refused.items() if n not in already_refused}:
            days = {event.number: event.date for event in self.events}
            reasons = (str(_titled(fault, days[number])) for number, fault in refused.items())
            raise refusal(" ".join(dict.fromkeys(reasons)))
        self.case.settled = self.standing.settled
        if self.case.number is None:
            self.case.number = next(next_numbers(self.case.permit, entries[0].date.year))
        record(by, entries[-1].title, self.case)


def _titled(fault: Fault, day: date) -> Fault:
    """A refused event's fault, calling the event by the title that people in the office know."""
    if fault.code != "impossible_event":
        return fault
    return replace(fault, where=f"'{EVENTS[fault.subject]}' cannot be recorded on {short_date(day)}")


def next_numbers(permit: str, year: int) -> Iterator[str]:
    """Yield the numbers for new cases. The lock is held, so the highest number so far is the last one given."""
    start = f"{_PREFIXES[permit]}-{year}-"
    given = Case.objects.filter(number__startswith=start).values_list("number", flat=True)
    endings = [int(ending) for number in given if (ending := (number or "").removeprefix(start)).isdecimal()]
    return (f"{start}{serial:03}" for serial in count(max(endings, default=0) + 1))


def files_of(cases: "list[Case]") -> list[CaseFile]:
    office = municipality()
    ordinance = office_ordinance(office)
    gauge = cache(wet_days)
    return [CaseFile(case, office, ordinance, gauge=gauge) for case in cases]
