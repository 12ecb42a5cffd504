"""What the utility has to do."""

from datetime import date

from django.db.models import Count
from django.urls import reverse

from outfall.billing.disputes import credit_decision_due
from outfall.office.base.municipality.models import municipality
from outfall.office.base.web.due_items import Item
from outfall.office.utility import credits
from outfall.office.utility.books import Books
from outfall.office.utility.models import Credit, Difference, Dispute, Import, Inquiry, Proposal, Run
from outfall.office.utility.runs import runs

BILLERS, DIRECTOR = ("director", "clerk"), ("director",)


def _disputes() -> list[Item]:
    found = Dispute.objects.select_related("parcel").defer("parcel__outline")
    waiting = found.filter(decided_on=None) | found.filter(appealed_on__isnull=False, appeal_decided_on=None)
    return [
        Item(
            None if dispute.appealed_on else dispute.due_on,
            "Record the decision on an appealed bill" if dispute.appealed_on else "Decide a disputed bill",
            f"{dispute.label}, parcel {dispute.parcel}",
            reverse("dispute", args=[dispute.pk]),
            BILLERS,
        )
        for dispute in waiting
    ]


def _counted(
    count: int, what: str, route: str, roles: tuple[str, ...], due: date | None = None
) -> list[Item]:
    where = {"proposals": "Parcel updates"}.get(route, route.capitalize())
    return [Item(due, what, f"{where}: {count:,} waiting", reverse(route), roles)] if count else []


def items(today: date) -> list[Item]:
    if not municipality().has_pack or (books := Books(today)).rules.lacks("utility"):
        return []
    found = _disputes()
    for key, due, number in Inquiry.objects.filter(closed_on=None).values_list(
        "pk", "due_on", "parcel__parcel_id"
    ):
        found.append(
            Item(
                due,
                "An owner's answer about impervious area",
                f"Parcel {number}",
                reverse("inquiry", args=[key]),
                BILLERS,
            )
        )
    for risk in credits.at_risk(books.rules):
        what = f"Suspend or keep a credit: {risk.condition.words.lower()}"
        where = f"{risk.credit.practice}, parcel {risk.credit.parcel}"
        found.append(Item(None, what, where, reverse("credit", args=[risk.credit.pk]), DIRECTOR))
    states = dict(
        Proposal.objects.filter(state__in=("open", "flagged")).values_list("state").annotate(Count("pk"))
    )
    found += _counted(states.get("open", 0), "Approve changes to bills", "proposals", DIRECTOR)
    found += _counted(states.get("flagged", 0), "Look at flagged permits and parcels", "proposals", BILLERS)
    applied = list(
        Credit.objects.filter(state="applied", struck_out=False).values_list("received_on", flat=True)
    )
    oldest = min(filter(None, applied), default=None)
    first_due = oldest and credit_decision_due(books.ordinance.on(oldest))
    found += _counted(
        len(applied),
        "Decide applications for credits",
        "credits",
        DIRECTOR,
        first_due.day if first_due else None,
    )
    found += _counted(
        Import.objects.filter(state="previewed").count(), "Apply or discard an import", "imports", BILLERS
    )
    unsettled = Difference.objects.filter(settled="", comparison__state="done").exclude(kind="held")
    for key, count in unsettled.values_list("comparison").annotate(Count("pk")).order_by("comparison"):
        what = "Settle differences in what was billed"
        found.append(
            Item(None, what, f"Billing errors: {count:,} waiting", reverse("comparison", args=[key]), BILLERS)
        )
    if books.approved:
        latest = books.approved[-1]
        adjusted = latest.corrections.filter(struck_out=False).values("parcel")
        # SQLite uses the index for IN, and not for a bare column.
        held = latest.bills.filter(held__in=[True]).exclude(parcel=None).exclude(parcel__in=adjusted)
        if count := latest.held_count and held.count():
            where = f"{latest.period}: {count:,} not billed"
            address = f"{reverse('run-bills', args=[latest.pk])}?show=held"
            found.append(Item(None, "Look at the parcels that the last run held", where, address, BILLERS))
        first, last = runs.next_period(books)
        draft = Run.objects.filter(state="draft", first_day=first).first()
        if draft or last < today:
            address = reverse("run", args=[draft.pk]) if draft else reverse("new-run")
            period = Run(first_day=first, last_day=last).period
            found.append(
                Item(None, "Approve the draft run" if draft else "Bill the period", period, address, BILLERS)
            )
    return found
