"""Credits: applied for on a practice, granted from its review's figures, and suspended when it fails."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from django.db.models import F, QuerySet

from outfall.billing import credits as engine
from outfall.billing.money import figure
from outfall.billing.parcels import ONE_DAY, Hold
from outfall.billing.roll import Held
from outfall.casework.condition import Condition, condition_in
from outfall.core.errors import InputError, refusal
from outfall.formats.parcels.stored import Data
from outfall.office.base.mail.outbox import queue
from outfall.office.base.people.models import User
from outfall.office.base.records.audit import record
from outfall.office.cases.permits.case_file import files_of
from outfall.office.cases.permits.models import Summary
from outfall.office.cases.permits.summaries import current_stamp
from outfall.office.cases.practices.condition import condition_of
from outfall.office.cases.practices.models import Practice
from outfall.office.parcels.models import Parcel
from outfall.office.utility import wording
from outfall.office.utility.books import Books, Entry, WhatIf, in_force, lines_in, listed
from outfall.office.utility.credit_letters import tell
from outfall.office.utility.models import Credit
from outfall.ordinance.keys import utility
from outfall.ordinance.keys.utility import CreditKind
from outfall.ordinance.rules import Rules

NOT_OFFERED = "The municipality's rules offer no credits. The director can set their cap under Settings."
AT_RISK = ("failed", "overdue", "retired")
_FIGURES = {
    "tss": "suspended solids removed",
    "phosphorus": "phosphorus removed",
    "peak": "peak flow reduced",
}


def offered(rules: Rules) -> bool:
    return not rules.lacks("utility") and rules.optional(utility.CREDIT_CAP) is not None


def kinds(rules: Rules) -> dict[str, CreditKind]:
    return rules.optional(utility.CREDIT_KINDS) or {}


def practices_for(parcel: Parcel) -> QuerySet[Practice]:
    """Those on its land, under its own number or a former one."""
    return Practice.objects.filter(parcel__in=parcel.line_of_descent(), retired_on=None).order_by(
        "name", "pk"
    )


def figures_in_words(practice: Practice | None) -> list[str]:
    """What its review found."""
    words = []
    for name, what in _FIGURES.items():
        found = practice.figures.get(f"{name}_pct") if practice else None
        if isinstance(found, dict):
            words += [
                f"{engine.reduction(found[y])}% of {what} in the {y}-year storm"
                for y in sorted(found, key=float)
            ]
        elif found is not None:
            words.append(f"{engine.reduction(found)}% of {what}")
    return words


def results_of(practice: Practice | None, kind: CreditKind | None) -> list[Data]:
    """What the practice's review found, as the kind's bands need it. Empty where it lacks any of that."""
    found = engine.results_for(kind, practice.figures) if practice and kind else []
    return [
        {"storm_yr": storm, "reduction_pct": str(pct)} if storm else {"reduction_pct": str(pct)}
        for storm, pct in found
    ]


def last_day(credit: Credit, rules: Rules) -> date | None:
    return engine.last_day(credit.start, credit.until, rules)


def standing(credit: Credit, rules: Rules) -> str:
    if credit.struck_out or credit.state != "granted":
        return "struck_out" if credit.struck_out else credit.state
    if credit.suspended_from and credit.suspended_from <= rules.day:
        return "reinstated" if credit.reinstated else "suspended"
    return "ended" if (last_day(credit, rules) or date.max) < rules.day else "granted"


def take(by: User | None, credit: Credit, rules: Rules) -> Credit:
    if not offered(rules):
        raise refusal(NOT_OFFERED)
    credit.state, credit.by, credit.received_on = "applied", by, credit.received_on or rules.day
    credit.results = results_of(credit.practice, kinds(rules).get(credit.kind))
    record(by, "Took an application for a credit", credit)
    text = f"Your application for a credit on parcel {credit.parcel} was received. You will be told the decision."
    queue(credit.email, "Your application for a stormwater credit", text)
    return credit


def _nearest_day(books: Books, credit: Credit) -> date:
    day = max(credit.start or books.today, books.today)
    return min(day, last_day(credit, books.rules) or day)


def tried(books: Books, credit: Credit) -> list[Entry]:
    """The parcel's charge for a whole period, with the credit."""
    what_if = WhatIf([credit], [credit] if credit.pk else [])
    return books.charge_on(credit.parcel, _nearest_day(books, credit), what_if)


def caps_in_words(rules: Rules) -> str:
    """For whoever is about to grant one."""
    if (cap := rules.optional(utility.CREDIT_CAP)) is None:
        return ""
    caps = [f"{figure(k.max_pct)}% for {name}" for name, k in kinds(rules).items() if k.max_pct is not None]
    floor = rules.optional(utility.CREDIT_FLOOR)
    left = f" At least {figure(floor)} ERU is left to pay." if floor else ""
    return f"Credits are capped at {', '.join([f'{figure(cap)}% in all', *caps])}.{left}"


def held_back(books: Books, credit: Credit) -> str:
    """Why a granted credit takes off less than its figure, if it does."""
    day = _nearest_day(books, credit)
    rules, said = books.ordinance.on(day), list[str]()
    floor = rules.optional(utility.CREDIT_FLOOR)
    try:
        for row in books.rows(listed(Parcel.objects.filter(pk=credit.parcel_id)), day):
            said += engine.caps_reached(engine.with_terms(row.credits, rules), rules)
        lines = lines_in(books.charge_on(credit.parcel, day)) if floor else []
    except (Hold, InputError):  # the parcel's own page says why it cannot be billed
        return ""
    if floor and any(line.net_eru == floor < line.eru for line in lines):
        said.append(
            f"No credit leaves less than {figure(floor)} ERU to pay, and this parcel is at that floor."
        )
    return " ".join(dict.fromkeys(said))


def grant(by: User, credit: Credit, books: Books) -> None:
    """Refuses one that would hold the parcel's bill, or take nothing off it."""
    if credit.credit_pct is None and not credit.results:
        raise refusal("The practice's review has no figure for this kind of credit. Give the percentage.")
    if credit.practice and (found := condition_of(credit.practice, books.today)).state in AT_RISK:
        raise refusal(
            f"{credit.practice}: {found.words.lower()}. A credit needs a practice in working order."
        )
    others = in_force(Credit).filter(parcel=credit.parcel, kind__iexact=credit.kind, unit=credit.unit)
    first, last = credit.start or date.min, last_day(credit, books.rules) or date.max
    if last < first:
        raise refusal("It would end before it starts. Check both days.")
    for other in others.exclude(pk=credit.pk):
        if max(first, other.start or date.min) <= min(last, last_day(other, books.rules) or date.max):
            raise refusal(f"The parcel has {wording.record(other)}. Start this one after that ends.")
    entries = tried(books, credit)
    if held := next((entry for entry in entries if isinstance(entry, Held)), None):
        raise refusal(f"With this credit the parcel could not be billed. {held.reason}")
    if not any(line.credit for line in lines_in(entries)):
        raise refusal(f"This credit would take nothing off: {lines_in(entries)[0].arithmetic}.")
    credit.state, credit.by = "granted", by
    record(by, "Granted a credit", credit)
    granted = f"You are granted {wording.record(credit)}. {held_back(books, credit)}".strip()
    tell(by, credit, "Stormwater credit granted", granted)


def refuse_credit(by: User, credit: Credit, reasons: str) -> None:
    credit.state, credit.reasons = "refused", reasons
    record(by, "Refused a credit", credit)
    tell(by, credit, "Stormwater credit refused", "Your application for a credit is refused.")


def suspend(by: User, credit: Credit, day: date, reasons: str) -> None:
    """The credit's last day is the one before `day`."""
    if credit.suspended_from or day > (credit.until or date.max):
        raise refusal("The credit has ended by then, or has been suspended already.")
    if credit.start and day < credit.start:
        raise refusal(f"The credit begins on {wording.day(credit.start)}. Give that day or a later one.")
    credit.granted_until, credit.until = credit.until, day - ONE_DAY
    credit.suspended_from, credit.reasons = day, reasons
    record(by, "Suspended a credit", credit)
    tell(by, credit, "Stormwater credit suspended", f"The credit is suspended from {wording.day(day)}.")


def reinstate(by: User, credit: Credit, day: date, books: Books) -> Credit:
    """A new credit for what is left of the old one's term."""
    if day < (credit.suspended_from or date.min):
        raise refusal("It cannot be reinstated before it was suspended.")
    again = Credit.objects.get(pk=credit.pk)
    again.until = again.granted_until
    again.until = last_day(again, books.rules)
    again.pk, again.version, again.start, again.reasons = None, 0, day, "Reinstated."
    again.suspended_from, again.granted_until, again.kept_despite, again.carried_by = None, None, "", None
    grant(by, again, books)
    credit.reinstated = True
    record(by, "Reinstated a credit", credit)
    return again


@dataclass(frozen=True)
class AtRisk:
    credit: Credit
    condition: Condition

    @property
    def mark(self) -> str:
        return f"{self.condition.state} {self.condition.since}"


def at_risk(rules: Rules, among: Iterable[Credit] | None = None) -> list[AtRisk]:
    """The credits in force whose practice has failed, is overdue for inspection, or is gone."""
    if among is None:
        live = (
            in_force(Credit).filter(suspended_from=None).exclude(practice=None).exclude(until__lt=rules.day)
        )
        # A summary that is up to date spares replaying a practice's whole record.
        sound = Summary.objects.filter(
            stamp=current_stamp(),
            case_version=F("case__version"),
            condition__in=("good", "new"),
        )
        live = live.exclude(practice__upkeep__in=sound.values("case"))
        among = live.select_related("parcel", "practice__upkeep").prefetch_related(
            "practice__upkeep__entries"
        )
    cited = [c for c in among if c.practice and not c.suspended_from and standing(c, rules) == "granted"]
    files = files_of([credit.practice.upkeep for credit in cited if credit.practice]) if cited else []
    found = (AtRisk(credit, condition_in(file.standing)) for credit, file in zip(cited, files, strict=True))
    return [one for one in found if one.condition.state in AT_RISK and one.mark != one.credit.kept_despite]
