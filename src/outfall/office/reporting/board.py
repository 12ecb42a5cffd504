"""The board's summary: a year's money and work, beside the year before."""

from collections.abc import Iterator
from operator import attrgetter

from django.db.models import F, OuterRef, Q, Subquery, Sum
from django.db.models.functions import Coalesce

from outfall.billing.arrears import KINDS
from outfall.casework.events import PERMITS
from outfall.office.arrears.models import Correction, Item
from outfall.office.base.municipality.pack import office_has
from outfall.office.cases.permits.models import Payment
from outfall.office.reporting import listings
from outfall.office.reporting.figures import POLLUTANTS, TOOLS, Figure, Figures, Records
from outfall.office.reporting.logs import MEASURES
from outfall.office.reporting.report import AnnualReport, Cell, Section
from outfall.office.utility.models import Adjustment, Dispute, Run

_FROM_THE_REPORT = ("sites", "problems", "discharges-confirmed", "swept-miles")
_CHARTED = ("billed", "fees", "all-received", "all-issued", "all-inspections", "all-enforcement")


def _cents(key: str, label: str, listing: listings.Listing, records: Records, name: str = "cents") -> Figure:
    return Figure(key, label, listing, records, attrgetter(name), "$")


def _money(counted: Figures) -> Iterator[Figure]:
    during = (counted.first, counted.last)
    runs = Run.objects.filter(state="approved", first_day__range=during)
    yield _cents("billed", "Utility charges in approved runs", listings.RUNS, runs)
    last = runs.filter(pk__in=runs.order_by("-first_day").values("pk")[:1])
    yield Figure("erus", "ERUs in the year's last run", listings.RUNS, last, attrgetter("eru"))
    yield Figure("held", "Rows that it held, and did not bill", listings.RUNS, last, attrgetter("held_count"))
    adjustments = Adjustment.objects.filter(on__range=during, struck_out=False)
    yield _cents("adjusted", "Later adjustments and refunds", listings.ADJUSTMENTS, adjustments)
    disputes = Dispute.objects.filter(received_on__range=during)
    yield Figure("disputes", "Bills disputed", listings.DISPUTES, disputes)
    fees = Payment.objects.filter(state="confirmed", on__range=during)
    apart = Q(charge__in_lieu=True) | Q(charge__impact=True)
    yield _cents("fees", "Permit fees received", listings.FEES, fees.exclude(apart))
    yield _cents(
        "funds", "Fees in lieu and impact fees, kept in their own funds", listings.FEES, fees.filter(apart)
    )
    corrections = Correction.objects.filter(item=OuterRef("pk")).values("item")
    taken_off = Coalesce(Subquery(corrections.annotate(all=Sum("cents")).values("all")), 0)
    items = Item.objects.filter(certification__year=counted.year)
    items = items.annotate(standing=F("cents") + F("added_cents") - taken_off)
    for kind, name in KINDS.items():
        label = f"To the tax roll: {name.lower()}"
        yield _cents(f"roll-{kind}", label, listings.CERTIFIED, items.filter(kind=kind), "standing")


def _work(counted: Figures) -> Iterator[Figure]:
    permits, every = tuple(PERMITS), (*PERMITS, "maintenance", "discharge")
    yield counted.count("all-received", "Applications for permits received", permits, "received")
    yield counted.count("all-issued", "Permits issued", permits, "issued")
    yield counted.count(
        "all-inspections", "Our inspections of sites and practices", every, "village_inspected"
    )
    yield counted.count("all-enforcement", "Warnings, orders and other enforcement steps", every, *TOOLS)
    label = "Practices in service at the year's end"
    yield Figure("all-practices", label, listings.PRACTICES, counted.in_service())


def figures(report: AnnualReport) -> dict[str, Figure]:
    """Those that the annual report lacks. They are only for people who may see billing."""
    return {figure.key: figure for figure in (*_money(report.counted), *_work(report.counted))}


def _column(report: AnnualReport) -> dict[str, dict[str, Cell]]:
    work = (*_work(report.counted), *(report.figures[key] for key in _FROM_THE_REPORT))
    budget = {
        f"Program {what}": report.budgeted(column, *MEASURES)
        for column, what in (("spent", "spending"), ("budget", "budget"))
    }
    model = {
        f"{label} reduction, by the consultant's model": report.modelled_loads(name)[-1]
        for name, label in POLLUTANTS.items()
    }
    return {
        "Money": {figure.label: report.cell(figure) for figure in _money(report.counted)} | budget,
        "The year's work": {figure.label: report.cell(figure) for figure in work} | model,
    }


def sections(report: AnnualReport) -> list[Section]:
    now, before = _column(report), _column(AnnualReport(report.year - 1))
    headings = ("Figure", str(report.year), str(report.year - 1))
    drawn = {figure.key: figure.label for figure in (*_money(report.counted), *_work(report.counted))}
    charted = [drawn[key] for key in _CHARTED]
    now = {title: cells for title, cells in now.items() if title == "Money" or office_has()["permits"]}
    return [
        Section(
            title,
            headings,
            [(label, [cell, before[title][label]]) for label, cell in cells.items()],
            charted=charted,
        )
        for title, cells in now.items()
    ]
