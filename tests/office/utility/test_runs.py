"""Rates and runs, their files, and putting them right. Amounts are worked by hand, or are `outfall bill`'s."""

import csv
import json
from datetime import date

import pytest
from django.db import IntegrityError, transaction

from benchmarks.office_servers import queries_of
from outfall.billing.parcels import ONE_DAY, months_after
from outfall.office.base.municipality.models import Municipality
from outfall.office.base.records import files
from outfall.office.runtime.worker import work_off
from outfall.office.utility import agenda, checks
from outfall.office.utility.models import Adjustment, Bill, Comparison, Output, Proposal, Rate, Run
from tests.office.support import lists
from tests.office.support.billing import (
    HEADINGS,
    PARCELS,
    at,
    billed,
    cents,
    drafted,
    figures,
    file,
    found_town,
    imported,
    post,
    refused,
    rule,
    seen,
    upload,
    words,
)
from tests.office.support.people import client_of, marks, pdf_text
from tests.office.support.simultaneous import at_once, filled_in
from tests.support import EXAMPLES

FILES = EXAMPLES / "billing"
NEW_RATE = "/billing/rates/new/"


@pytest.fixture
def town(built_once):
    def fill():
        found_town()
        imported()

    built_once("town_imported", fill)


def enter_rate(start, eru, **more):
    """Gives the words of its preview."""
    client = client_of("clerk")
    form = {
        "eru": eru,
        "per": "quarter",
        "start": start,
        "adopted_on": "2024-12-01",
        "resolution": "Invented",
    } | more
    shown = client.post(NEW_RATE, form)
    assert client.post(NEW_RATE, form | {"seen": figures(shown), "checked": "on"}).status_code == 302
    return words(shown)


def exported(run, **data):
    post(f"/billing/runs/{run.pk}/export/", **data)
    item = Output.objects.latest("pk")
    assert item.faults == []
    return b"".join(client_of("clerk").get(f"/billing/files/{item.pk}/download/").streaming_content)


def owed():
    return list(
        Adjustment.objects.filter(struck_out=False).order_by("pk").values_list("parcel__parcel_id", "cents")
    )


def test_a_run_equals_outfall_bill_to_the_cent(empty, outfall):
    Municipality.objects.create(
        pk=1, pack_file=files.store(None, "village.toml", (FILES / "village.toml").read_bytes())
    )
    beside = {"table": "assessor.csv", "surfaces": "surfaces.geojson"}
    uploads = {role: file(name, (FILES / name).read_bytes()) for role, name in beside.items()}
    imported((FILES / "parcels.geojson").read_bytes(), "parcels.geojson", **uploads)
    flags = [
        "--table",
        FILES / "assessor.csv",
        "--impervious",
        FILES / "surfaces.geojson",
        "--rates",
        FILES / "rates.csv",
    ]
    for name in ("determinations", "credits", "special-charges", "accounts"):
        upload(name.replace("-", "_"), (FILES / f"{name}.csv").read_bytes())
        flags += [f"--{name}", FILES / f"{name}.csv"]
    enter_rate("2025-01-01", "12.00", base="2.00", resolution="Invented Resolution 2025-1")
    enter_rate("2026-03-01", "13.50", base="2.00", resolution="Invented Resolution 2026-2")
    run, period = billed(1), ("--from", "2026-01-01", "--to", "2026-03-31")
    theirs = outfall(
        "bill", FILES / "parcels.geojson", "--ordinance", FILES / "village.toml", *flags, *period, "--json"
    ).json
    ours = json.loads(exported(run, kind="json"))
    assert len(theirs["lines"]) > 5
    for name in ("lines", "held", "accounts", "classes", "total_charge", "total_eru"):
        assert ours[name] == theirs[name]
    assert (f"{run.cents / 100:.2f}", checks.problems()) == (theirs["total_charge"], [])


def test_approving_the_same_period_twice_never_bills_twice(town):
    run, overlapping = drafted(1), drafted(("2026-02-01", "2026-04-30"))
    assert drafted(1) == run
    requests = [
        filled_in("clerk", f"/billing/runs/{one.pk}/approve/") for one in (run, run, overlapping, overlapping)
    ]
    assert at_once(requests) == [302, 302, 400, 400]
    approved = Run.objects.get(state="approved")
    assert (approved.cents, Bill.objects.filter(run__state="approved").count()) == (12_500, 4)
    for first, last in (
        ("2026-01-01", "2026-03-31"),
        ("2026-03-01", "2026-05-31"),
        ("2026-01-01", "2026-12-31"),
    ):
        assert "billed already" in refused("/billing/runs/new/", first_day=first, last_day=last)
    for step in ("draft", "discard"):
        post(f"/billing/runs/{approved.pk}/step/", step=step)
    assert Run.objects.get(state="approved").bills.count() == 4
    with pytest.raises(IntegrityError), transaction.atomic():
        Run.objects.update(state="approved", first_day=approved.first_day)


def test_a_draft_is_approved_only_as_it_was_seen_and_then_never_changes(town):
    imported(f"{PARCELS}01-5,nonresidential,,,5 Elm Street,Elder\n")
    run = drafted(1)
    page, approve = f"/billing/runs/{run.pk}/", f"/billing/runs/{run.pk}/approve/"
    assert "01-5 5 Elm Street Nonresidential Held It needs an impervious area" in seen(
        f"{page}bills/?show=held"
    )
    assert "Leave the held rows unbilled" in refused(approve)
    stale = marks(client_of("clerk"), approve)
    post(at("01-5", "determine/"), "director", impervious_sqft=6442, on="2025-01-01", source="a survey")
    assert "changed since this draft" in refused(approve, held="on", **stale)
    post(f"{page}step/", step="draft")
    assert "Someone changed this" in refused(approve, **stale)
    post(approve)
    roll = exported(run, kind="csv")
    imported(PARCELS.replace("32210", "64420"))
    enter_rate("2026-01-01", "11")
    assert exported(run, kind="csv") == roll
    text = seen(f"/billing/runs/{drafted(2).pk}/")
    # 22.5 ERU at $11, against 14.5 at $10.
    for expected in (
        "$247.50 on 22.5 ERU",
        "changes by $102.50",
        "ERUs $80.00",
        "The rate $22.50",
        "Retired : 1",
    ):
        assert expected in text


def test_a_run_says_what_it_lacks(empty):
    found_town(eru=None)
    assert "Enter the board's resolution" in refused(
        "/billing/runs/new/", first_day="2026-01-01", last_day="2026-03-31"
    )
    enter_rate("2025-01-01", "10")
    assert "not a whole month" in refused("/billing/runs/new/", first_day="2026-01-01", last_day="2026-03-17")
    assert "no parcels to bill" in seen(
        post("/billing/runs/new/", first_day="2026-01-01", last_day="2026-03-31")
    )


def test_an_office_with_no_utility_keeps_parcels_and_bills_nothing(empty):
    Municipality.objects.create(pk=1, pack="prairie-du-sac-wi")
    imported()
    assert "no stormwater utility" in seen("/billing/")
    assert ("Cedar Stores" in seen(at("01-3")), agenda.items(date(2026, 10, 14))) == (True, [])
    assert client_of(None).get(f"/public{at('01-3')}").status_code == 404


def test_a_miskeyed_rate_shows_in_the_preview_and_needs_a_second_look(town):
    billed(1)
    client = client_of("clerk")
    form = {
        "eru": "10.15",
        "per": "quarter",
        "start": "2026-04-01",
        "adopted_on": "2026-03-01",
        "resolution": "R",
    }
    shown = client.post(NEW_RATE, form)
    for expected in (
        "rises by only $0.15",
        "A house $10.00 $10.15",
        "Nonresidential 1 $400.00 $406.00 $6.00 +1.5%",
    ):
        assert expected in words(shown)
    form["seen"] = figures(shown)
    assert "tick the box" in words(client.post(NEW_RATE, form))
    assert "rises by 1050%" in words(client.post(NEW_RATE, form | {"eru": "115", "checked": "on"}))
    assert Rate.objects.count() == 1


def test_a_planted_rate_error_and_a_parcel_billed_seven_months_late_are_found(empty, on):
    """Shops' $1.50 rise was keyed as 15 cents. A house was occupied on January 1, and first billed in August."""
    found_town("4.50", "month")
    enter_rate("2026-08-01", "6.00", per="month")
    shops = "".join(f"02-{n},nonresidential,,{3221 * n},,\n" for n in (10, 20, 30, 40))
    on("2026-01-02")
    imported(listed := f"{HEADINGS}01-1,single_family,1,,,\n01-4,undeveloped,,,,\n{shops}")
    for month in range(1, 9):
        on(str(months_after(first := date(2026, month, 1), 1)))
        if month == 8:
            imported(listed.replace("undeveloped,", "single_family,1"), as_of=first)
        run = billed((first, months_after(first, 1) - ONE_DAY))
    really = "Parcel,Amount\n01-1,6.00\n01-4,6.00\n" + "".join(
        f"02-{n},{4.65 * n:.2f}\n" for n in (10, 20, 30, 40)
    )
    page = lists.compared(run, really)
    text = seen(page)
    assert "4 of 4 nonresidential bills were billed as if the rate were $4.65 an ERU, not $6.00" in text
    assert (
        "Billed too little Nonresidential 4 -$135.00 -$1,620.00" in text
    )  # 100 ERU x $1.35, and 12 times that

    upload(
        "building_permits",
        "Permit,Parcel,Description,Occupancy date\nB1,01-4,New house,2026-01-01\n",
        "clerk",
    )
    assert "Not billed so far: $31.50" in seen("/billing/changes/")  # 7 x $4.50
    proposal = Proposal.objects.get()
    post(f"/billing/changes/{proposal.pk}/approve/", "director", version=proposal.version)
    post(f"{page}settle/", how="adjusted", note="The rate was keyed wrongly.")
    assert owed() == [("01-4", 450)] * 7 + [(f"02-{n}", 135 * n) for n in (40, 30, 20, 10)]
    again = lists.compared(run, really)
    post(f"{again}settle/", how="adjusted", note="Again.")
    on("2026-10-01")
    september = billed(("2026-09-01", "2026-09-30"))
    assert "11, of $166.50" in seen(f"/billing/runs/{september.pk}/")
    with_them = "Parcel,Amount\n01-1,6\n01-4,37.50\n" + "".join(
        f"02-{n},{7.35 * n:.2f}\n" for n in (10, 20, 30, 40)
    )
    assert "Bills that agree: 6" in seen(lists.compared(september, with_them))


def test_a_rate_miskeyed_in_the_office_is_struck_out_and_its_runs_adjusted(town):
    enter_rate("2026-01-01", "10.15")
    run = billed(1)
    post(f"/billing/rates/{Rate.objects.latest('pk').pk}/strike/", understood="on")
    enter_rate("2026-01-01", "11.50")
    first, second = (post(f"/billing/runs/{run.pk}/check/") for _ in range(2))
    post(f"{second}settle/", how="adjusted", note="The resolution says $11.50.")
    assert owed() == [("01-3", 1350), ("01-2", 202), ("01-1", 135)]  # 17.25 - 15.23 for the duplex
    assert "newer check" in refused(f"{first}settle/", how="adjusted", note="Twice.")
    assert "Bills that agree: 4" in seen(post(f"/billing/runs/{run.pk}/check/"))
    rows = b"".join(client_of("clerk").get(f"{first}csv/").streaming_content).decode("utf-8-sig").splitlines()
    assert [row["difference"] for row in csv.DictReader(rows)] == ["-13.50", "-2.02", "-1.35"]


def test_corrections_stay_within_the_packs_limit_and_follow_the_owner_of_the_time(town):
    rule("corrections.back_billing", {"periods": 2})
    for quarter in (1, 2, 3):
        billed(quarter)
    post(at("01-3", "sale/"), buyer="Elder", on="2026-07-01")
    page = post(
        at("01-3", "determine/"), "director", impervious_sqft=35_431, on="2025-01-01", source="a survey"
    )
    assert "To adjust: $20.00. Not adjusted, for the reason in its row: $10.00." in seen(page)
    shown = figures(client_of("clerk").get(page))
    post(page, reason="It was remeasured.", seen=shown)
    assert "adjusted already" in refused(page, reason="Again.", seen=shown)
    assert list(Adjustment.objects.order_by("pk").values_list("owner", "cents")) == [
        ("Cedar Stores", 1000),
        ("Elder", 1000),
    ]
    text = pdf_text(exported(billed(4), kind="statements"))
    for expected in ("Statements in this file: 4. Their total is $155.00", "$120.00 Total", "Cedar Stores"):
        assert expected in text
    assert "gone out" in refused(f"/billing/adjustments/{Adjustment.objects.earliest('pk').pk}/")


def test_the_billing_systems_file_whole_or_as_changes(town):
    run = drafted(1)
    assert "valid choice" in refused(f"/billing/runs/{run.pk}/export/", kind="layout")
    billed(1)
    post(at("01-1", "accounts/"), account="A1", start="2026-04-01")
    post(at("01-1", "accounts/"), account="A2", start="2026-05-01", replaces="on")
    post(at("01-2", "charges/"), name="Pond district", amount="7.50", start="2026-04-01")
    run, munis = billed(2), {"kind": "layout", "layout": "munis-special-assessments"}
    assert "needs: tax year, the code" in refused(f"/billing/runs/{run.pk}/export/", **munis)
    changes = exported(run, **munis, year="2026", code="STORM", changes="on")
    assert changes.decode().splitlines() == [f"{'01-2':30}2026STORM {'22.50':>12}"]
    own = 'format = 1\nkind = "csv"\none_record_per = "account"\nheadings = false\n'
    own += 'fields = [{ value = "account" }, { value = "charge" }]'
    lines = exported(run, kind="layout", own_layout=file("ours.toml", own)).decode().split()
    assert lines[:2] == ["A1,3.30", "A2,6.70"]  # 30 and 61 days of 91


def test_a_billed_file_for_something_else_is_refused(town):
    page = post(f"/billing/runs/{billed(1).pk}/billed/", file=file("b.csv", "Parcel,Amount\n99,1\n"))
    assert ("None of its ids" in seen(page), Comparison.objects.count()) == (True, 0)


def test_a_draft_that_died_is_made_again_whole(town):
    run = drafted(1)
    Run.objects.update(state="new", task="draft", claim="")
    run.bills.filter(number="01-2").delete()
    assert "Only a finished draft" in refused(f"/billing/runs/{run.pk}/approve/", version=run.version)
    work_off()
    assert cents(run) == {"01-1": 1000, "01-2": 1500, "01-3": 10_000, "01-4": 0}


def test_check_finds_a_bill_that_was_altered(town):
    billed(1).bills.filter(number="01-1").update(cents=1)
    assert [problem.partition(", 2026")[2] for problem in checks.problems()] == [
        " was approved at $125.00, and its bills add up to $115.01.",
        ", bills that differ from their own lines: 1.",
    ]


def test_no_page_asks_more_of_the_database_as_parcels_grow(town):
    def queries(period, count):
        page = imported(PARCELS + "".join(f"{period}-{n:03},duplex,2,,,\n" for n in range(count)))
        permits = "".join(f"{period}-{n},{period}-{n:03},2026-01-05\n" for n in range(count))
        upload("building_permits", f"Permit,Parcel,Issued\n{permits}")
        run, client, counts = f"/billing/runs/{billed(period).pk}/", client_of("director"), []
        for url in (
            "/parcels/?q=-",
            "/billing/",
            page,
            run,
            f"{run}bills/",
            f"{run}changes/",
            "/billing/permits/",
            "/billing/changes/?show=no_change",
            at("01-3"),
            f"/public{at('01-3')}",
        ):
            counts.append(queries_of(client, url))
        return counts

    billed(1)
    assert queries(2, 2) == queries(3, 20)


def test_a_held_period_never_agrees_and_is_billed_once_a_determination_covers_it(empty):
    found_town()
    imported(PARCELS.replace("32210", ""))
    form, found = at("01-3", "determine/"), {"impervious_sqft": "32210", "source": "a survey"}
    assert 'value="2026-07-01"' in client_of("director").get(form).text
    post(form, "director", on="2026-10-14", **found)
    run = billed(3)
    assert "starts on Oct 14, 2026, too late for the days from Jul 1, 2026" in str(
        run.bills.get(held=True).entries
    )
    page = post(form, "director", on="2026-08-01", **found)
    assert ("held in this run and never billed" in seen(page), "agrees" in seen(page)) == (True, False)
    text = seen(post(f"/billing/runs/{run.pk}/check/"))
    assert ("Bills that agree: 3." in text, "never billed" in text) == (True, True)
    assert 'value="2026-07-01"' in client_of("director").get(form).text
    assert "To adjust: $100.00" in seen(post(form, "director", on="2026-07-01", **found))
    assert 'value="2026-10-14"' in client_of("director").get(form).text


def test_a_newer_check_replaces_the_older_and_a_stale_draft_offers_no_total(town):
    run, draft = billed(2), drafted(3)
    post(at("01-3", "determine/"), "director", impervious_sqft="3221", on="2026-04-01", source="a survey")
    older, newer = (post(f"/billing/runs/{run.pk}/check/") for _ in range(2))
    waiting = [item.url for item in agenda.items(date(2026, 10, 14)) if "differences" in item.what]
    assert (waiting, "A newer check" in seen(older), "A newer check" in seen(newer)) == ([newer], True, False)
    post(at("01-3", "determine/"), "director", impervious_sqft="6442", on="2026-04-01", source="a survey")
    assert "Make it again" in refused(f"{newer}settle/", how="adjusted", note="Too late.")
    text = seen(f"/billing/runs/{draft.pk}/approve/")
    assert ("out of date" in text, "$" in text, "Approve the run" in text) == (True, False, False)
