"""Searching, sorting and downloading a list."""

import re
from decimal import Decimal

import pytest
from django.urls import reverse

from outfall.office.arrears.models import Certification
from outfall.office.base.records.audit import record
from outfall.office.base.web import paging
from outfall.office.cases.practices.funds import fund_of
from outfall.office.cases.practices.models import FUNDS
from outfall.office.parcels.models import Parcel
from outfall.office.reporting.loads import latest_loads
from outfall.office.utility.models import Bill, Import, Run
from tests.office.support.crawling import crawl, sheet, words_of
from tests.office.support.people import client_of, send
from tests.office.support.sites import DENMARK, open_office


@pytest.mark.parametrize("role", ["director", "administrator", "applicant", None])
def test_every_list_is_searched_sorted_and_downloaded(village, role):
    paging._kept.cache_clear()  # other tests add records behind the audit log, which dates the counts
    pages = crawl(role, "/" if role else "/public/practices/", each=1)
    lists = {address.partition("?")[0] for address, _, words in pages if "Download them as" in words}
    assert len(lists) >= (30 if role == "director" else 1)
    for address in lists:
        page, rows = client_of(role).get(address).text, sheet(address, role)
        assert f"{len(rows):,} in all" in words_of(page), address
        assert sheet(address, role, q="zzzz") == [], address
        orders = re.findall(
            r'value="([^"-][^"]*)"', page.partition('name="sort"')[2].partition("</select>")[0]
        )
        assert orders, address
        for order in orders:
            assert sorted(map(str, sheet(address, role, sort=order))) == sorted(map(str, rows)), (
                address,
                order,
            )


def test_cases_sort_by_status_and_say_whom_they_wait_on(village):
    rows = sheet("/cases/", sort="waiting-on")
    waiting = [row["Waiting on"] for row in rows]
    assert waiting == sorted(waiting) != [row["Waiting on"] for row in sheet("/cases/")]
    assert "Office" in {row["Waiting on"] for row in rows if row["Project"] == "Grocery store"}
    statuses = [row["Status"] for row in sheet("/cases/", sort="-status")]
    assert statuses == sorted(statuses, reverse=True)


def test_a_site_to_visit_is_found_by_its_name(village):
    assert [row["Project"] for row in sheet("/inspections/", "inspector", q="playg", ahead="all")] == [
        "Playground"
    ]


def test_downloads_add_up_to_the_totals_that_are_shown(village):
    certified = Certification.objects.earliest("pk")
    rows = sheet(f"/arrears/certified/{certified.pk}/")
    assert (
        sum(Decimal(row["Total"]) * 100 for row in rows)
        == sum(i.total_cents for i in certified.items.all())
        > 0
    )
    solids = [
        float(row["Solids discharged, lb"]) for row in sheet("/map/loads/", sort="-solids-discharged-lb")
    ]
    assert solids == sorted(solids, reverse=True)
    assert sum(solids) == pytest.approx(
        latest_loads().result["total"]["tss"]["discharged_lb"], abs=len(solids)
    )
    imported = Import.objects.latest("pk")
    for kind, count in imported.summary["counts"].items():
        assert len(sheet(f"/billing/imports/{imported.pk}/", kind=kind)) == count


def test_parcels_show_the_class_and_charge_of_the_last_run(village):
    run = Run.objects.filter(state="approved").latest("first_day")
    dearest = Bill.objects.filter(run=run).latest("cents")
    rows = sheet("/parcels/", "inspector", sort="-charge")
    assert (rows[0]["Charge"], rows[0]["Class"]) == (f"{dearest.cents / 100:.2f}", "Nonresidential")
    assert sum(round(100 * float(row["Charge"] or 0)) for row in rows) == run.cents
    found = sheet("/parcels/", q="Alder", customer_class="nonresidential")
    assert {(row["Class"], "Alder" in row["Address"]) for row in found} == {("Nonresidential", True)}


def test_a_download_keeps_text_as_text_and_tells_the_public_no_name(village):
    record(None, "Saved a parcel", Parcel(parcel_id="X-1", owner="=1+1"))
    assert sheet("/parcels/", q="X-1")[0]["Owner"] == "'=1+1"
    assert list(sheet("/public/practices/", None)[0]) == ["Name", "Type", "Address", "Condition"]


def test_a_funds_ledger_comes_to_its_balance_and_rain_is_downloaded(village):
    for name in FUNDS:
        rows = [row for row in sheet(reverse("fund", args=[name])) if row["Void"] == "No"]
        signed = (
            Decimal(row["Amount"]) * (1 if row["Line"] in ("Receipt", "Interest earned") else -1)
            for row in rows
        )
        assert 100 * sum(signed) == fund_of(name).account.cents
    send(client_of("inspector"), reverse("gauge"), day="2026-10-14", inches="0.37")
    assert [(row["Day"], Decimal(row["Inches"])) for row in sheet(reverse("gauge"))[-1:]] == [
        ("2026-10-14", Decimal("0.37"))
    ]


def test_standard_comments_are_searched(empty):
    open_office(DENMARK)
    address = reverse("standard-comments")
    for words in ("Show the spillway.", "Label the borings."):
        send(client_of("reviewer"), address, text=words, citation="Invented 1")
    assert "2 in all" in words_of(client_of("reviewer").get(address).text)
    assert [row["Comment"] for row in sheet(address, "reviewer", q="SPILL")] == ["Show the spillway."]
