"""A run: drafted in the background, compared with the one before, and approved once."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import Any

from django.db.models import QuerySet

from outfall.billing.diff import diff
from outfall.billing.families import accounts_bind, families
from outfall.billing.ids import id_key
from outfall.billing.lineage import Lineage, connected
from outfall.billing.parcels import ONE_DAY, months_after
from outfall.billing.roll import Held, Line, Roll
from outfall.core.errors import refusal
from outfall.core.money import in_cents
from outfall.core.plain import plain
from outfall.formats.parcels.stored import Data, data_of, entry_of
from outfall.office.base.people.models import User
from outfall.office.base.records.audit import record
from outfall.office.base.records.work import ask
from outfall.office.parcels.models import Parcel, Succession
from outfall.office.runtime.database import bulk
from outfall.office.runtime.jobs.queue import Job
from outfall.office.utility.books import (
    Books,
    Entry,
    Listed,
    cents_of,
    entries_in_order,
    eru_of,
    state_of_billing,
)
from outfall.office.utility.models import Adjustment, Bill, Import, Run, RunChange
from outfall.office.utility.runs import period_facts
from outfall.ordinance.keys import utility

_FACTS = ("periods_per_year", "ordinance", "ordinance_fingerprint", "engine_version", "to_settle")
LARGEST_CENTS = 10**14


def next_period(books: Books) -> tuple[date, date]:
    """The period after the last approved run, or else the calendar's period that ends nearest to today."""
    every = books.rules.optional(utility.BILLED_EVERY)
    last = books.approved[-1] if books.approved else None
    months = 12 // (utility.PER_YEAR[every] if every else (last and last.facts["periods_per_year"]) or 4)
    current = date(books.today.year, (books.today.month - 1) // months * months + 1, 1)
    mostly_past = books.today - current > months_after(current, months) - books.today
    first = last.last_day + ONE_DAY if last else months_after(current, 0 if mostly_past else -months)
    return first, months_after(first, months) - ONE_DAY


def overlapping(first_day: date, last_day: date) -> QuerySet[Run]:
    return Run.objects.filter(first_day__lte=last_day, last_day__gte=first_day).order_by("first_day")


def _refuse_billing_twice(first_day: date, last_day: date) -> None:
    if other := overlapping(first_day, last_day).filter(state="approved").first():
        raise refusal(f"{other.period} has been billed already. Correct an approved run with adjustments.")


def start(by: User, first_day: date, last_day: date) -> Run:
    """A draft of the same period is made again, not doubled."""
    books = Books()
    if first_day == last_day:
        raise refusal("Give the first and last day of one whole billing period.")
    if (
        not (period := books.period(first_day, last_day))
        .settled(books.ordinance.on(last_day))
        .periods_per_year
    ):
        raise refusal("That is not a whole month, two months, quarter, half year or year. Check both days.")
    books.roll([], period)  # so that a missing rate is told at once
    _refuse_billing_twice(first_day, last_day)
    drafts = Run.objects.filter(first_day=first_day, last_day=last_day, state__in=("new", "draft"))
    run = drafts.exclude(task="discard").first() or Run(first_day=first_day, last_day=last_day)
    run.by, run.state = by, "new"
    return ask(by, "Started a run", run, "draft")


def _placed(data: Data) -> tuple[int, Data]:
    return data["place"], {name: value for name, value in data.items() if name != "place"}


def _in_order(bills: QuerySet[Bill], name: str) -> list[tuple[int | None, Data]]:
    found = [
        (*_placed(data), key)
        for key, kept in bills.values_list("parcel", name).iterator(2_000)
        for data in kept
    ]
    return [(key, data) for _, data, key in sorted(found, key=lambda one: one[0])]


def rows_then(bills: QuerySet[Bill]) -> list[Listed]:
    """The assessor's rows as a run had them."""
    return _in_order(bills, "rows")


def entries_of(bill: Bill) -> list[Entry]:
    return [entry_of(_placed(data)[1]) for data in bill.entries]


def roll_of(run: Run) -> Roll:
    entries = [entry_of(data) for _, data in _in_order(run.bills.all(), "entries")]
    lines, held = [e for e in entries if isinstance(e, Line)], [e for e in entries if isinstance(e, Held)]
    facts = run.facts | {"to_settle": tuple(run.facts["to_settle"])}
    return Roll(lines, held, run.first_day, run.last_day, **facts)


def _bills(
    run: Run, given: Sequence[Listed], entries: Sequence[Entry], tied: dict[str, str]
) -> Iterator[Data]:
    places = defaultdict[Any, list[int]](list)
    for place, (key, _) in enumerate(given):
        places[key or ("stray", place)].append(place)
    for own in places.values():
        mine, (key, first) = [entries[place] for place in own], given[own[0]]
        classes = {entry.customer_class for entry in mine}
        yield {
            "run_id": run.pk,
            "parcel_id": key,
            "number": first["parcel_id"][:60],
            "family": tied.get(id_key(first["parcel_id"]), "")[:60],
            "customer_class": classes.pop() if len(classes) == 1 else "mixed",
            "cents": cents_of(mine),
            "eru": eru_of(mine),
            "held": any(isinstance(entry, Held) for entry in mine),
            "noted": any(isinstance(entry, Line) and entry.note for entry in mine),
            "entries": [data_of(entries[place]) | {"place": place} for place in own],
            "rows": [given[place][1] | {"place": place} for place in own],
        }


def _lineages(previous: Run, run: Run) -> list[Lineage]:
    """The splits and merges that imports have traced between the files of the two runs."""
    then, now = (one.bills.exclude(parcel=None).values("parcel") for one in (previous, run))
    recent = Succession.objects.filter(
        old__in=then,
        new__in=now,
        imported__gt=previous.summary["last_import"],
        imported__lte=run.summary["last_import"],
    )
    links = defaultdict[str, list[tuple[str, str]]](list)
    for old, new, evidence in recent.order_by("pk").values_list(
        "old__parcel_id", "new__parcel_id", "evidence"
    ):
        links[evidence].append((id_key(old), id_key(new)))
    groups = connected((pair for pairs in links.values() for pair in pairs), "maps")
    inferred = {new: evidence for evidence, pairs in links.items() if evidence != "maps" for _, new in pairs}
    return [replace(g, evidence=next((inferred[n] for n in g.new if n in inferred), "maps")) for g in groups]


def _classes(roll: Roll) -> list[Data]:
    totals = defaultdict[str, Counter[str]](Counter)
    for line in roll.lines:
        own: Any = totals[line.customer_class]
        own.update(
            {
                "net_eru": line.net_eru * line.rate_share,
                "bases": line.base_count,
                "credit_cents": in_cents(line.credit),
            }
        )
        if not line.rate_share:
            own.update({"own_price_cents": in_cents(line.eru_charge - line.credit)})
        if line.method == "square_foot":
            area = line.impervious_sqft or Decimal(0)
            own.update(
                {"impervious_sqft": area, "pervious_sqft": max((line.lot_sqft or area) - area, Decimal(0))}
            )
    return [
        plain({"name": p.name, "lines": p.lines, "eru": p.eru, "cents": in_cents(p.charge), **totals[p.name]})
        for p in roll.by_class()
    ]


def _compare(job: Job[Run], previous: Run, roll: Roll) -> Data:
    changes = diff(roll_of(previous), roll, _lineages(previous, job.item))
    keys = {id_key(number): key for number, key in Parcel.objects.values_list("parcel_id", "pk")}

    def staged() -> Iterable[Data]:
        for change in (change for change in changes if change.kind != "rate"):
            number = (change.new_ids or change.old_ids)[0]
            yield {
                "run_id": job.item.pk,
                "parcel_id": keys.get(id_key(number)),
                "number": number[:60],
                "kind": change.kind,
                "cents": in_cents(change.difference),
                "explanation": change.explanation,
            }

    job.stage(RunChange, staged())
    causes = Counter[str]()
    for change in changes:
        causes.update({cause: in_cents(amount) for cause, amount in change.causes.items()})
    return {"changes": Counter(change.kind for change in changes), "causes": causes}


def _clear(job: Job[Run]) -> None:
    job.clear(job.item.bills.all())
    job.clear(job.item.changes.all())


def draft(job: Job[Run]) -> None:
    run = job.item
    run.basis, books = state_of_billing(), Books()
    job.progress("Reading parcels")
    _clear(job)
    period = books.period(run.first_day, run.last_day)
    facts = period_facts.of_period(books, period)
    given, later, set_back = facts.rows, facts.later, facts.set_back
    if not given:
        raise refusal("There are no parcels to bill. Import them first.")
    rows = books.rows(given, run.last_day)
    roll = books.roll(rows, period, job.progress)
    if in_cents(roll.total_charge) > LARGEST_CENTS or roll.total_eru > 10**10:
        largest = max(roll.lines, key=lambda line: line.eru)
        raise refusal(f"The total is beyond belief. Check the rate, and parcel {largest.parcel_id}'s area.")
    job.progress("Saving the draft")
    tied = families(rows, accounts_bind(books.ordinance.on(run.last_day)))
    job.stage(Bill, _bills(run, given, entries_in_order(rows, roll), tied))
    del facts, given, rows
    job.progress("Comparing with the last run")
    run.previous = next((r for r in reversed(books.approved) if r.last_day < run.first_day), None)
    applied = Import.objects.filter(state="applied").exclude(pk__in=[item.pk for item in later])
    run.summary = {
        "classes": _classes(roll),
        "provisional": sum(line.provisional for line in roll.lines),
        "noted": run.bills.filter(noted=True).count(),
        "last_import": applied.order_by("-pk").values_list("pk", flat=True).first() or 0,
        "later_imports": [item.pk for item in later],
        "set_back": set_back,
        "outside": Parcel.objects.filter(retired_on=None, extraterritorial=True).count(),
    }
    if run.previous:
        run.summary |= _compare(job, run.previous, roll)
    run.facts = plain({name: getattr(roll, name) for name in _FACTS})
    run.cents, run.eru = in_cents(roll.total_charge), roll.total_eru
    run.line_count, run.held_count = len(roll.lines), len(roll.held)
    with job.finishing("Drafted a run", "draft"):
        pass


def discard(job: Job[Run]) -> None:
    _clear(job)
    with job.finishing("Discarded a draft run", "discarded"):
        pass


def is_stale(run: Run) -> bool:
    return run.state == "draft" and run.basis != state_of_billing()


def waiting_adjustments() -> QuerySet[Adjustment]:
    return Adjustment.objects.filter(carrier=None, refund=False, struck_out=False)


def approve(by: User, run: Run, today: date) -> None:
    """Within a transaction, which holds the write lock. A constraint stands behind the check for a second run."""
    _refuse_billing_twice(run.first_day, run.last_day)
    if run.state != "draft" or run.task:
        raise refusal("Only a finished draft can be approved.")
    if is_stale(run):
        raise refusal("Parcels, rates or rules have changed since this draft was made. Make it again.")
    run.state, run.approved_by, run.approved_on = "approved", by, today
    keys = list(waiting_adjustments().values_list("pk", flat=True))
    for statement in bulk.updating(Adjustment, ((key, {"carrier_id": run.pk}) for key in keys)):
        statement.run()
    record(by, "Approved a run", run)
