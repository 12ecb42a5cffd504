"""The billing page, and a run from its draft to its approval."""

from collections.abc import Iterable
from typing import Any

from django.contrib import messages
from django.db.models import Count, Sum
from django.db.models.functions import Abs
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from outfall.billing.money import tidy
from outfall.billing.own_classes import has_own_prices
from outfall.billing.roll import Held
from outfall.core.money import as_dollars, in_dollars
from outfall.documents.charts import Bar, Chart, bar_chart
from outfall.office.base.records.work import ask
from outfall.office.base.web.access import Request, allow
from outfall.office.base.web.forms import day_field
from outfall.office.base.web.lists import Column, Listed, text
from outfall.office.pages.utility.common import (
    BILLERS,
    back_to,
    books_or_refuse,
    form_of,
    page_with,
    tick,
)
from outfall.office.utility import agenda, rates
from outfall.office.utility.books import Entry, billable
from outfall.office.utility.models import Bill, Proposal, Run
from outfall.office.utility.profile import open_books
from outfall.office.utility.runs import outputs, runs
from outfall.office.utility.wording import class_name

CAUSES = {
    "eru": "ERUs",
    "rate": "The rate",
    "part_period": "Parts of a period",
    "area_charge": "Charges by the square foot",
    "base": "Base charges",
    "credit": "Credits",
    "special": "Special charges",
}
CHANGES = {"held": "Newly held", "released": "No longer held", "rate": "Only the rate"}
SHOWN = ("draft", "approved")
PERIODS_CHARTED = 8


def _dollar_chart(title: str, rows: Iterable[tuple[str, int]]) -> Chart | None:
    return bar_chart(title, ["Charges"], [(label, [Bar(cents, as_dollars(cents))]) for label, cents in rows])


@allow(*BILLERS)
def billing(request: Request) -> HttpResponseBase:
    if (books := open_books()) is None:
        return render(request, "utility/billing.html", {"no_utility": True})
    found = Run.objects.exclude(state="discarded").defer("summary").order_by("-first_day", "-pk")
    columns = (
        Column("From", "first_day"),
        Column("Through", "last_day"),
        text("Status", "state"),
        Column("Lines", "line_count"),
        Column("Held", "held_count"),
        Column("Charges", "cents", in_dollars),
    )
    listed = Listed(request, "Runs", found, columns)
    billed = [run for run in listed.page if run.state == "approved"][:PERIODS_CHARTED]
    context = {
        "chart": _dollar_chart("Charges by period", ((run.period, run.cents) for run in billed)),
        "waiting": agenda.items(books.today),
        "rate": rates.rates_on(books.today),
        "own_prices": has_own_prices(books.rules),
        "has_parcels": billable().exists(),
    }
    return listed.respond("utility/billing.html", **context)


@allow(*BILLERS)
def new_run(request: Request) -> HttpResponse:
    first, last = runs.next_period(books_or_refuse())
    fields = {"first_day": day_field("First day"), "last_day": day_field("Last day")}
    form = form_of(request, dict(fields), first_day=first, last_day=last)

    def save() -> str:
        return reverse("run", args=[runs.start(request.user, **form.cleaned_data).pk])

    intro, back = "Nobody is billed until the draft is approved.", back_to("billing", "billing")
    return page_with(
        request, form, save, back, title="Bill a period", intro=intro, button="Make a draft", done=""
    )


def _figures(run: Run) -> dict[str, Any]:
    before = {part["name"]: part["cents"] for part in run.previous.summary["classes"]} if run.previous else {}
    adjustments = runs.waiting_adjustments() if run.state == "draft" else run.carried.filter(struck_out=False)
    causes = run.summary.get("causes", {})
    return {
        "classes": [
            part | {"change": part["cents"] - before.get(part["name"], 0)} for part in run.summary["classes"]
        ],
        "chart": _dollar_chart(
            "Charges by class", ((class_name(part["name"]), part["cents"]) for part in run.summary["classes"])
        ),
        "difference": run.cents - run.previous.cents if run.previous else 0,
        "causes": [(name, causes[name]) for name in (*CAUSES, "other") if causes.get(name)],
        "changes": sorted(run.summary.get("changes", {}).items()),
        "adjustments": adjustments.aggregate(count=Count("pk"), cents=Sum("cents")),
        "outputs": run.outputs.select_related("file").order_by("-pk")[:20],
        "comparisons": run.comparisons.select_related("file").order_by("-pk")[:20],
    }


@allow(*BILLERS)
def one_run(request: Request, run_id: int) -> HttpResponse:
    run = get_object_or_404(Run.objects.select_related("previous", "approved_by"), pk=run_id)
    context = {
        "run": run,
        "item": run,
        "cause_names": CAUSES,
        "change_names": CHANGES,
        "output_names": outputs.KINDS,
    }
    shown = run.state in SHOWN and not run.task
    if shown and run.state == "draft":
        undecided = Proposal.objects.filter(state="open", start__lte=run.last_day).count()
        twin = runs.overlapping(run.first_day, run.last_day).filter(state="approved").first()
        context |= {"stale": runs.is_stale(run), "undecided": undecided, "twin": twin}
    return render(request, "utility/run.html", context | {"shown": shown} | (_figures(run) if shown else {}))


@allow(*BILLERS)
def approve_run(request: Request, run_id: int) -> HttpResponse:
    run, books = get_object_or_404(Run, pk=run_id), books_or_refuse()
    if run.state == "approved":
        messages.success(request, "This run has been approved already. Nothing more was billed.")
        return redirect("run", run.pk)
    held = tick(f"Leave the held rows unbilled ({run.held_count:,})", required=True)
    form = form_of(request, {"held": held} if run.held_count else {})

    def save() -> str:
        runs.approve(request.user, run, books.today)
        return reverse("run", args=[run.pk])

    gap = run.previous and (run.first_day - run.previous.last_day).days - 1
    context: dict[str, Any] = {
        "run": run,
        "gap": gap,
        "outdated": run.state != "draft" or bool(run.task) or runs.is_stale(run),
        "template": "utility/approve_run.html",
        "guarding": run,
    }
    back = back_to("run", "the draft", run.pk)
    return page_with(
        request,
        form,
        save,
        back,
        title=f"Approve {run.period}",
        button="Approve the run",
        done="Approved.",
        **context,
    )


@allow(*BILLERS)
@require_POST
def run_step(request: Request, run_id: int) -> HttpResponse:
    run, step = get_object_or_404(Run, pk=run_id), request.POST.get("step")
    if run.state in ("new", "draft") and step in ("draft", "discard"):
        run.by, run.state = request.user, "new"
        ask(request.user, f"Asked to {step} a run", run, step)
    return redirect("run", run.pk)


def _plainest_last(entry: Entry) -> int:
    return 0 if isinstance(entry, Held) else 1 if entry.note else 2


def _why(bill: Bill) -> str:
    return " ".join(
        one.reason if isinstance(one, Held) else f"{one.arithmetic}." for one in runs.entries_of(bill)
    )


@allow(*BILLERS)
def bills(request: Request, run_id: int) -> HttpResponseBase:
    run = get_object_or_404(Run, pk=run_id, state__in=SHOWN)
    show, name = (request.GET.get(name, "").strip() for name in ("show", "class"))
    found = Bill.objects.filter(run=run.pk, **({f"{show}__in": [True]} if show in ("held", "noted") else {}))
    found = found.filter(customer_class=name) if name else found
    columns = (
        text("Parcel", "number"),
        text("Address", "parcel__address"),
        Column("Class", "customer_class", class_name),
        Column("ERUs", "eru", tidy),
        Column("Charge", "cents", in_dollars),
        Column("Held", "held"),
        Column("Why", _why),
    )
    title = {"held": "Held rows", "noted": "Lines with a note"}.get(show, "Bills")
    found = found.select_related("parcel").defer("rows", "parcel__outline")
    listed = Listed(request, title, found.order_by("number", "pk"), columns, changed_by=["utility.run:"])
    rows = [(bill, sorted(runs.entries_of(bill), key=_plainest_last)) for bill in listed.page]
    return listed.respond("utility/bills.html", run=run, rows=rows, title=title, **{"class": name})


@allow(*BILLERS)
def changes(request: Request, run_id: int) -> HttpResponseBase:
    run, kind = get_object_or_404(Run, pk=run_id, state__in=SHOWN), request.GET.get("kind", "")
    found = run.changes.filter(kind=kind) if kind else run.changes.all()
    total, costless = found.aggregate(cents=Sum("cents"))["cents"] or 0, 0
    if not (kind or "all" in request.GET):
        costless, found = found.filter(cents=0).count(), found.exclude(cents=0)
    columns = (
        text("Parcel", "number"),
        text("What changed", "explanation"),
        Column("Amount", "cents", in_dollars),
    )
    listed = Listed(request, "Changes since the last run", found.order_by(Abs("cents").desc(), "pk"), columns)
    context = {"run": run, "change_names": CHANGES, "total": total, "costless": costless}
    if run.previous and not kind and (count := run.summary["changes"].get("rate")):
        # Those that the rate alone explains are not kept one by one, and are the rest of the difference.
        difference = run.cents - run.previous.cents
        context |= {"rate_count": count, "rate_cents": difference - total, "total": difference}
    return listed.respond("utility/changes.html", **context)
