"""What a clerk meets in the first import, run and statements."""

from datetime import date

import pypdfium2
import pytest

from outfall.office.base.municipality.pack import office_rules
from outfall.office.parcels.models import Parcel
from outfall.office.utility import credits
from outfall.office.utility.models import Bill, Credit, Import, Output
from outfall.office.utility.runs.runs import entries_of
from tests.office.support.billing import (
    PARCELS,
    at,
    billed,
    drafted,
    figures,
    found_town,
    imported,
    post,
    preview,
    refused,
    rule,
    seen,
)
from tests.office.support.crawling import sheet
from tests.office.support.people import client_of


def pages_of(address):
    content = client_of("clerk").get(address).getvalue()
    return [" ".join(page.get_textpage().get_text_range().split()) for page in pypdfium2.PdfDocument(content)]


def test_statements_say_when_and_where_to_pay_and_a_copy_says_the_same(empty):
    found_town()
    imported()
    run = billed(1)
    export, terms = (
        f"/billing/runs/{run.pk}/export/",
        {"kind": "statements", "how_to_pay": "Pay at the village hall."},
    )
    assert "before the statements' own date" in refused(export, due="2026-10-13", **terms)
    post(export, due="2026-11-20", **terms)
    cover, *statements = pages_of(f"/billing/files/{Output.objects.latest('pk').pk}/download/")
    (copy,) = pages_of(f"/billing/bills/{Bill.objects.latest('cents').pk}/statement/")
    assert f"Statements in this file: {len(statements)}." in cover
    assert {"Pay by November 20, 2026. Pay at the village hall." in page for page in (*statements, copy)} == {
        True
    }


def test_right_of_way_is_left_out_once_and_for_all(empty):
    found_town()
    parcels = PARCELS + "ROW,,,,,\nROW,,,,,\n"
    address = preview(parcels)
    assert "2 rows are right-of-way" in seen(address)
    post(f"{address}step/", step="no-right-of-way")
    assert "Rows left out, as the mapping says: 2." in seen(address)
    post(address)
    imported(parcels, as_before="on")
    assert Import.objects.latest("pk").strays == []
    assert not drafted(1).bills.filter(parcel=None).exists()


@pytest.mark.parametrize(("today", "first"), [("2026-11-10", "2026-07-01"), ("2026-12-20", "2026-10-01")])
def test_the_first_run_is_of_the_period_that_ends_nearest(empty, on, today, first):
    found_town()
    on(today)
    assert f'name="first_day" value="{first}"' in client_of("clerk").get("/billing/runs/new/").text


@pytest.mark.parametrize("share", ["", "50"])
def test_two_tenants_share_a_bill_from_their_day_and_earlier_bills_stand(empty, share):
    found_town()
    imported()
    for account in ("A", "B"):
        post(at("01-2", "accounts/"), account=account, start="2026-04-01", share_pct=share)
    first, second = (entries_of(billed(quarter).bills.get(number="01-2"))[0] for quarter in (1, 2))
    # Two units at 0.75 ERU and $10.
    assert (dict(first.accounts), dict(second.accounts)) == ({"A": 15}, {"A": 7.5, "B": 7.5})


def test_a_held_parcel_is_someones_work_until_its_bill_is_made(empty):
    found_town()
    imported(PARCELS + "01-5,nonresidential,,,5 Elm Street,Elder\n")
    run, task = billed(1), "Look at the parcels that the last run held"
    (row,) = sheet(f"/billing/runs/{run.pk}/bills/", q="5 elm")
    assert "It needs an impervious area" in row["Why"]
    page = post(
        at("01-5", "determine/"), "director", impervious_sqft="6442", on="2026-01-01", source="A survey"
    )
    assert ("Nothing is adjusted yet" in seen(page), task in seen("/")) == (True, True)
    post(page, reason="It was held.", seen=figures(client_of("clerk").get(page)))
    assert task not in seen("/")


def test_a_credit_is_due_a_decision_and_gets_a_letter_with_no_e_mail(empty):
    found_town()
    imported()
    rule("credits.cap_pct", 50)
    rule("credits.decision", {"days": 30, "counted": "calendar"})
    parcel = Parcel.objects.get(parcel_id="01-3")
    credit = credits.take(None, Credit(parcel=parcel, received_on=date(2026, 10, 1)), office_rules())
    assert [row["Due"] for row in sheet("/due/", q="credits")] == ["2026-10-31"]
    post(f"/billing/credits/{credit.pk}/refuse/", "director", reasons="The pond is filled in.")
    credit.refresh_from_db()
    (letter,) = pages_of(f"/billing/credits/{credit.pk}/files/{credit.file_ids[-1]}/")
    assert [
        words for words in ("Cedar Stores", "is refused", "The pond is filled in.") if words not in letter
    ] == []


def test_a_change_that_moves_no_money_is_folded_away(empty):
    found_town()
    imported()
    billed(1)
    for number, sqft in (("01-3", "32300"), ("01-1", "")):  # still 10.0 ERU; and a house becomes a duplex
        found = {"impervious_sqft": sqft} if sqft else {"use": "duplex", "dwelling_units": 2}
        post(at(number, "determine/"), "director", on="2026-04-01", source="A survey", **found)
    changes = f"/billing/runs/{drafted(2).pk}/changes/"
    assert [(row["Parcel"], row["Amount"]) for row in sheet(changes)] == [("01-1", "5.00")]
    assert "Show 1 more that moves no money" in seen(changes)
    assert [row["Parcel"] for row in sheet(changes, all="yes")] == ["01-1", "01-3"]
