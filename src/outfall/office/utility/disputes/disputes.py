"""A disputed bill: received, remeasured, decided in writing, and perhaps appealed."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from django.urls import reverse

from outfall.billing.disputes import appeal_limit_binds, decision_due, last_day_to_appeal
from outfall.billing.owners import same_name
from outfall.billing.roll import Held
from outfall.core.errors import InputError, refusal
from outfall.core.money import as_dollars
from outfall.core.plain import plain
from outfall.documents import pdf
from outfall.office.base.mail.outbox import link, queue
from outfall.office.base.municipality.footer import footer
from outfall.office.base.municipality.models import municipality
from outfall.office.base.municipality.pack import office_has
from outfall.office.base.people.models import User, holding
from outfall.office.base.records import files, links
from outfall.office.base.records.audit import record
from outfall.office.base.records.models import StoredFile
from outfall.office.parcels.models import Parcel
from outfall.office.utility import wording
from outfall.office.utility.books import Books, WhatIf, lines_in, overriding, stated
from outfall.office.utility.models import Adjustment, Bill, Determination, Difference, Dispute
from outfall.office.utility.models.disputes import FINDINGS, ON_APPEAL
from outfall.office.utility.runs import corrections
from outfall.office.utility.runs.outputs import letterhead
from outfall.office.utility.runs.runs import entries_of
from outfall.ordinance.keys import disputes as keys

LINK, LINK_DAYS = "dispute", 730


def _tell_staff(dispute: Dispute, subject: str) -> None:
    address = link(reverse("dispute", args=[dispute.pk]))
    for person in holding("director", "clerk"):
        queue(person.email, f"{subject}: {dispute.label}, parcel {dispute.parcel}", address)


def own_page(by: User | None, dispute: Dispute) -> str:
    return reverse("public-dispute", args=[links.grant(by, LINK, dispute.pk, LINK_DAYS)])


def already_open(dispute: Dispute) -> Dispute | None:
    """The same words from the same person, as when a form is sent again."""
    waiting = dispute.parcel.disputes.filter(
        decided_on=None, run=dispute.run_id, unit=dispute.unit, email__iexact=dispute.email
    )
    for other in waiting.order_by("pk"):
        words = ((d.grounds.split(), d.mailing_address.split()) for d in (dispute, other))
        if same_name(other.name, dispute.name) and next(words) == next(words):
            return other
    return None


def take(by: User | None, dispute: Dispute, books: Books) -> str:
    """Gives the page on which its maker can follow it."""
    if deadline := decision_due(books.ordinance.on(dispute.received_on)):
        dispute.due_on, dispute.due_under = deadline.day, deadline.under
    record(by, "Took a dispute", dispute)
    page = own_page(by, dispute)
    when = f" A written decision is due by {wording.day(dispute.due_on)}." if dispute.due_on else ""
    text = f"Your dispute of the charge on parcel {dispute.parcel} was received.{when}\n\nFollow it at {link(page)}"
    queue(dispute.email, f"Dispute {dispute.label} received", text, private=True)
    if by is None:
        _tell_staff(dispute, "A bill is disputed")
    return page


def disputed_bill(dispute: Dispute) -> Bill | None:
    return dispute.run.bills.filter(parcel__in=dispute.parcel.numbers()).first() if dispute.run else None


def name_bill(by: User, dispute: Dispute, run: int | None) -> None:
    if dispute.stage == "decided":
        raise refusal("This has been decided already.")
    dispute.run_id = run
    record(by, "Named a dispute's bill", dispute)


def remeasure(by: User, dispute: Dispute, on: date, source: str, **found: Any) -> None:
    """`found` has the fields of a determination."""
    if dispute.stage == "decided":
        raise refusal("This has been decided already.")
    blank = {"impervious_sqft": None, "use": "", "dwelling_units": None, "unit": "", "surfaces": None}
    dispute.remeasurement = plain(blank | found | {"on": on, "source": source})
    record(by, "Remeasured a disputed parcel", dispute)


def remeasured(dispute: Dispute, author: str) -> Determination | None:
    """The determination that the remeasurement would become."""
    if not (found := dispute.remeasurement):
        return None
    area, label = found["impervious_sqft"], f" (dispute {dispute.label})"
    return Determination(
        parcel=dispute.parcel.as_numbered_now(),
        dispute=dispute,
        on=date.fromisoformat(found["on"]),
        source=found["source"][: 300 - len(label)] + label,
        author=author,
        impervious_sqft=None if area is None else Decimal(area),
        **{name: found.get(name) for name in ("use", "dwelling_units", "unit", "surfaces")},
    )


def _reversed(dispute: Dispute, new: Determination | None) -> list[Determination]:
    """The first decision's finding, where it is dated later and would else outlast the one on appeal."""
    if new is None:
        return []
    own = (one for one in overriding(new) if one.dispute_id == dispute.pk)
    return [one for one in own if stated(one) <= stated(new)]


def overridden(dispute: Dispute) -> str:
    """A warning, where the remeasurement would last only until a determination that is on file."""
    new = remeasured(dispute, "")
    if new is None or dispute.stage == "decided":
        return ""
    gone = _reversed(dispute, new)
    return wording.overridden_by([one for one in overriding(new) if one not in gone])


def not_reached(dispute: Dispute) -> list[str]:
    """A sentence for each bill that the remeasurement's days cover, and that it cannot correct."""
    new = remeasured(dispute, "")
    return [
        f"The bill for {bill.run.period} was made on parcel {bill.number}, before a split or merger, "
        "and is not adjusted by this finding."
        for bill in (corrections.billed_as_other_land(dispute.parcel, new.on) if new else ())
    ]


def would_correct(books: Books, dispute: Dispute) -> list[corrections.Correction]:
    """What adopting the remeasurement would do to past bills."""
    new = remeasured(dispute, "the director")
    what_if = WhatIf([new] if new else [], _reversed(dispute, new))
    return corrections.corrections(books, dispute.parcel, what_if, disputed_on=dispute.received_on)


def _left_of(bill: Bill) -> int:
    """What is known to have been charged, less what has been taken off it."""
    checked = Difference.objects.filter(comparison__run=bill.run, parcel=bill.parcel)
    charged = max([bill.cents or 0, *checked.values_list("billed_cents", flat=True)])
    adjusted = bill.run.corrections.filter(parcel=bill.parcel, struck_out=False)
    return max(charged + sum(adjustment.cents for adjustment in adjusted), 0)


def unchanged(dispute: Dispute, found: Sequence[corrections.Correction]) -> str:
    """A warning, where adopting the remeasurement would leave the disputed bill, or every bill, as it is."""
    new, changed = remeasured(dispute, ""), {c.run.pk for c in found if not c.barred}
    if new is None or dispute.stage == "decided" or (changed and dispute.run_id in (None, *changed)):
        return ""
    what = "The disputed bill would not change" if changed else "No past bill would change"
    return (
        f"{what}, and the letter will say so. The remeasurement is true since {wording.day(new.on)}. "
        "If it was true earlier, record it again with that day before deciding."
    )


def _outcome(dispute: Dispute, made: Sequence[Adjustment]) -> str:
    if not made:
        return "records"
    return "corrected" if dispute.run_id in (None, *(one.run_id for one in made)) else "others"


def _correct(
    by: User,
    books: Books,
    dispute: Dispute,
    owed: Sequence[corrections.Correction],
    refund: bool,
    more_cents: int,
) -> list[Adjustment]:
    new = remeasured(dispute, by.name)
    reason = f"Decision on dispute {dispute.label}."
    if new:
        entries = books.billed(
            books.family_of(new.parcel), books.unpriced(max(new.on, books.today)), WhatIf([new])
        )
        if held := next((e for e in entries[new.parcel_id] if isinstance(e, Held)), None):
            raise refusal(f"With the remeasurement the parcel could not be billed. {held.reason}")
        for first in _reversed(dispute, new):
            first.struck_out = True
            record(by, "Struck out a determination on appeal", first)
        new.by = by
        record(by, "Made a determination", new)
    made = corrections.make(by, books, owed, reason, refund, dispute)
    if more_cents:
        bill = disputed_bill(dispute)
        if bill is None or bill.parcel is None:
            raise refusal(
                "The dispute names no bill to take a further amount off. First say which bill it is."
            )
        if why := corrections.limit_on(books, bill.run, -more_cents, disputed_on=dispute.received_on):
            raise refusal(why)
        if more_cents > (left := _left_of(bill)):
            raise refusal(
                f"Only {as_dollars(left)} of that bill is left to take off. "
                "If the billing system charged more, first upload what it billed, from the run's page."
            )
        shares = corrections.shared(-more_cents, corrections.by_account(entries_of(bill)))
        told = {"cause": "billing", "reason": reason, "dispute": dispute, "on": books.today, "by": by}
        further = corrections.adjustments_for(bill.run, bill.parcel, shares, refund=refund, **told)
        made += [record(by, "Adjusted a bill", adjustment) for adjustment in further]
    if not new and not made:
        raise refusal(
            "Nothing would be corrected. Record a remeasurement or an amount, or let the bill stand."
        )
    return made


def _money(made: Sequence[Adjustment]) -> list[pdf.Block]:
    if not made:
        return []
    rows = [
        [
            a.run.period + (f", account {a.account}" if a.account else ""),
            "Refunded" if a.refund else "On the next bill",
            as_dollars(a.cents),
        ]
        for a in made
    ]
    total = as_dollars(sum(adjustment.cents for adjustment in made))
    table = pdf.table(
        ("Period", "How", "Amount"), (5, 3, 2), [*rows, [[pdf.line("Total", "bold")], "", total]], (2,)
    )
    on_roll = "If a lowered bill is unpaid and has gone on the tax roll, the amount comes off there instead."
    credited = office_has()["arrears"] and any(a.cents < 0 and not a.refund for a in made)
    return [pdf.heading("Past bills"), table, *([pdf.paragraph(on_roll)] if credited else [])]


def _rights(books: Books, dispute: Dispute) -> list[str]:
    rights = []
    if dispute.appeal_by and not dispute.appealed_on:
        body = books.rules.optional(keys.APPEAL_TO)
        to = f" to {body}" if body else ""
        firmly = ", by" if appeal_limit_binds(books.rules) else ". Please do so by"
        rights.append(
            f"You may appeal this decision{to}, in writing{firmly} {wording.day(dispute.appeal_by)}."
        )
    if outside := books.rules.find(keys.COMPLAINT_TO):
        rights.append(f"You may also complain to {outside.value} ({outside.citation}).")
    return rights


def _found(books: Books, new: Determination | None, parcel: Parcel) -> list[str]:
    said = [f"The parcel is found to have {wording.record(new)}."] if new else []
    if new and (later := overriding(new)):
        said.append(f"That lasts until another determination, of {wording.record(later[0])}.")
    day = max(new.on, books.today) if new else books.today
    try:
        lines, period = lines_in(books.charge_on(parcel, day)), books.period_name(day)
    except InputError:
        return said
    when = "is now" if day == books.today else "will then be"
    return said + [f"The charge for {period} {when}: {line.arithmetic}." for line in lines if len(lines) == 1]


def _letter(
    by: User,
    books: Books,
    dispute: Dispute,
    made: Sequence[Adjustment],
    owed: Sequence[corrections.Correction],
) -> StoredFile:
    appealed, parcel = bool(dispute.appealed_on), dispute.parcel
    outcome, reasons = (
        (dispute.appeal_outcome, dispute.appeal_reasons) if appealed else (dispute.outcome, dispute.reasons)
    )
    decision = (ON_APPEAL if appealed else FINDINGS)[outcome]
    received = f"Your dispute was received on {wording.day(dispute.received_on)}"
    received += f", and your appeal on {wording.day(dispute.appealed_on)}" if dispute.appealed_on else ""
    title = f"Decision on {'the appeal of ' if appealed else ''}a disputed stormwater bill"
    about = f"{dispute.label}\nParcel {parcel}\n{dispute.place}"
    to = f"{dispute.name}\n{dispute.mailing_address}".replace("\r", "").strip()
    blocks = [
        pdf.table(("To", "Date", "Dispute"), (4, 2, 3), [[to, wording.day(books.today), about]]),
        pdf.paragraph(f"{received}. {decision}."),
        pdf.heading("Reasons"),
        *map(pdf.paragraph, filter(None, reasons.splitlines())),
    ]
    if outcome not in ("stands", "withdrawn"):
        blocks += map(pdf.paragraph, _found(books, remeasured(dispute, by.name), parcel.as_numbered_now()))
        blocks += map(pdf.paragraph, not_reached(dispute))
    blocks += _money(made)
    blocks += [
        pdf.paragraph(f"The bill for {c.run.period} is not adjusted. {c.barred}")
        for c in owed
        if c.barred and c.parcel_id in parcel.numbers()
    ]
    if rights := _rights(books, dispute):
        blocks += [pdf.heading("If you disagree"), *map(pdf.paragraph, rights)]
    blocks.append(pdf.signature(municipality().signer))
    content = pdf.render(title, books.today, footer(dispute.label), blocks, letterhead())
    file = files.store(by, f"{dispute.label} {'appeal ' if appealed else ''}decision.pdf", content)
    if dispute.email:
        text = f"{decision}. The decision is attached.\n\n{link(own_page(by, dispute))}"
        queue(dispute.email, f"Decision on dispute {dispute.label}", text, private=True, attachment=file)
    return file


def decide(
    by: User, dispute: Dispute, outcome: str, reasons: str, refund: bool = False, more_cents: int = 0
) -> None:
    """The first decision, or the one on appeal."""
    books = Books()
    if dispute.stage == "decided":
        raise refusal("This has been decided already.")
    adopted = outcome == "corrected"
    owed = would_correct(books, dispute) if adopted else []
    made = _correct(by, books, dispute, owed, refund, more_cents) if adopted else []
    outcome = _outcome(dispute, made) if adopted else outcome
    if dispute.stage == "appealed":
        dispute.appeal_outcome, dispute.appeal_reasons, dispute.appeal_decided_on = (
            outcome,
            reasons,
            books.today,
        )
        dispute.appeal_letter = _letter(by, books, dispute, made, owed)
    else:
        dispute.outcome, dispute.reasons, dispute.decided_on = outcome, reasons, books.today
        dispute.appeal_by = last_day_to_appeal(books.rules, withdrawn=outcome == "withdrawn")
        dispute.letter = _letter(by, books, dispute, made, owed)
    if adopted:
        dispute.remeasurement = None  # it is a determination now, and an appeal may bring another
    record(by, "Decided a dispute", dispute)


def may_appeal(dispute: Dispute, day: date) -> bool:
    return dispute.course.may_appeal(Books(day).rules)


def appeal(by: User | None, dispute: Dispute, day: date, grounds: str) -> None:
    if not may_appeal(dispute, day):
        last = f" The last day was {wording.day(dispute.appeal_by)}." if dispute.appeal_by else ""
        raise refusal(f"This cannot be appealed now.{last if not dispute.appealed_on else ''}")
    if day < (dispute.decided_on or day):
        raise refusal("An appeal cannot come before the decision.")
    dispute.appealed_on, dispute.appeal_grounds = day, grounds
    record(by, "Took an appeal of a bill", dispute)
    if by is None:
        _tell_staff(dispute, "A decision on a bill is appealed")
