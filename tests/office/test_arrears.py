"""From a list of balances to the county's file. The amounts are worked by hand from Wis. Stat. 66.0809(3)."""

import io
from datetime import date
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from pypdf import PdfReader
from python_calamine import CalamineWorkbook

from outfall.billing.arrears import KINDS
from outfall.core.errors import InputError
from outfall.formats.rolls.layout import load_layout
from outfall.formats.tables import Style
from outfall.office.arrears import agenda, certifying, checks, importing, notices
from outfall.office.arrears.models import Debt, Item, Mailing, Payment
from outfall.office.arrears.season import Season
from outfall.office.enforcement.models import Cost
from outfall.office.municipality.models import Municipality, PackValue, municipality
from outfall.office.parcels.models import Parcel, Sale
from outfall.office.permits.models import Case, Entry, Project
from outfall.office.records.audit import record
from outfall.office.utility.models import Account, Dispute
from tests.office.people import client_of, pdf_text, person, send

BALANCES = "Parcel,Account,Service through,Past due\n001-1,A1,9/30/2026,200.00\n001-2,A2,6/30/2026,33.45\n"


@pytest.fixture
def town(empty):
    Municipality.objects.create(pk=1, name="Village of Trial", pack="denmark-wi")
    Parcel.objects.bulk_create(
        Parcel(
            parcel_id=f"001-{n}", owner=f"Owner {n}", address=f"{n} Elm Street", legal_description=f"Lot {n}"
        )
        for n in (1, 2, 3)
    )


def balances(text=BALANCES, as_of="2026-10-13", **options):
    options = {"vouched": True, **options}
    return importing.import_balances(
        person("clerk"), "b.csv", text.encode(), date.fromisoformat(as_of), **options
    )


def payments(*rows, headings="Parcel,Account,Date,Amount,Receipt"):
    return importing.import_payments(
        person("clerk"), "p.csv", "\n".join([headings, *rows]).encode(), Style(date_order="month_first")
    )


def states():
    return [(s.number, s.state, s.owing.owed) for s in Season().standings]


def noticed(text=BALANCES):
    balances(text)
    return notices.give_notices(person("clerk"))


def certified(on):
    on("2026-11-16")
    if Season().awaiting_penalty:
        notices.add_penalties(person("clerk"))
    found = certifying.certify(person("clerk"))
    return list(found.items.order_by("pk").values_list("parcel_number", "cents", "added_cents"))


def debt_url(number, action=""):
    return f"/arrears/debts/{Debt.objects.get(listed_parcel=number, year=Season().year).pk}/{action}"


def body(response):
    return b"".join(response.streaming_content)


@pytest.mark.one_database
def test_the_autumn_in_a_browser(town, on, window, tmp_path):
    (listed := tmp_path / "unpaid.csv").write_text(f"{BALANCES}001-3,A3,12/31/2026,50\n")
    (paid := tmp_path / "paid.csv").write_text("Account,Date paid,Amount\nA1,11/1/2026,150\nA9,11/2/2026,7\n")
    on("2026-10-15")
    clerk = window("clerk").do("/arrears/", "Import unpaid balances", {"Unpaid balances": listed})
    clerk.sees("2, of $233.45").sees("Left out 1 row of $50.00: service on or after 2026-10-01")
    clerk.go("/arrears/notices/").send(refused=True).send({"Every payment": True})
    text = clerk.downloads("Notices to print")
    for words in (
        "$200.00",
        "$220.00",
        "November 1, 2026",
        "November 15, 2026",
        "10%",
        "Owner 2",
        "66.0809(3)",
    ):
        assert words in text
    on("2026-11-02")
    clerk.do("/arrears/", "Import payments", {"Payments": paid}).sees("their payers have no arrears")
    clerk.do("/arrears/", "Add the penalty", {"Every payment": True}).sees("$8.35 added")
    clerk.go("/arrears/certify/").sees("certified from 2026-11-16")
    on("2026-11-16")
    clerk.do("/arrears/", "Certify to the tax roll", {"Every payment": True}).sees("$91.80")
    assert "Lot 2" in clerk.downloads("Certificate")
    clerk.click("File of delinquent utility charges").send({"Tyler Munis": True}, refused=True).fill(
        {"code": "STORM"}
    )
    with clerk.page.expect_download() as download:
        clerk.page.get_by_role("button", name="Download the file").click()
    assert download.value.path().read_text().splitlines() == [
        f"{'001-1':30}2026STORM {'55.00':>12}",
        f"{'001-2':30}2026STORM {'36.80':>12}",
    ]


def test_only_noticed_parcels_bear_the_penalty_and_are_certified_and_only_once(town, on):
    noticed()
    on("2026-11-02")
    balances(f"{BALANCES}001-3,A3,9/30/2026,80\n", "2026-11-01")
    with pytest.raises(InputError, match="wait for next year"):
        notices.give_notices(person("director"), "We forgot.")
    assert certified(on) == [("001-1", 20000, 2000), ("001-2", 3345, 335)]
    assert states()[2] == ("001-3", "unnoticed", 8000)
    for again in (notices.add_penalties, certifying.certify):
        with pytest.raises(InputError, match="waiting"):
            again(person("clerk"))


def test_a_payment_made_in_time_but_entered_late_takes_the_penalty_off(town, on):
    noticed()
    on("2026-11-03")
    notices.add_penalties(person("clerk"))
    payments("001-1,A1,11/1/2026,200,", "001-2,A2,11/2/2026,33.45,")
    assert certified(on) == [("001-2", 0, 335)]


def test_overlapping_files_and_a_hand_entry_count_each_payment_once(town, on):
    noticed()
    on("2026-10-25")
    send(client_of("clerk"), debt_url("001-1", "pay/"), amount="10", on="2026-10-20")
    twice = ["001-1,A1,10/20/2026,10,R1", "001-1,A1,10/20/2026,10,R2", "0011,,10/13/2026,99,R0"]
    assert payments(*twice).cents == 1000
    later = payments(*twice, "0011,,10/22/2026,5,R3")
    assert (later.cents, states()[0][2]) == (500, 17500)
    send(client_of("clerk"), f"/arrears/imports/{later.pk}/")
    assert states()[0][2] == 18000


def test_one_receipt_pays_an_accounts_parcels_in_turn_and_a_returned_check_undoes_it(town, on):
    noticed("Parcel,Account,Balance\n001-1,A1,30\n001-2,A1,50\n")
    on("2026-10-25")
    for _ in range(2):
        payments(",A1,10/20/2026,45,R1")
    assert [owed for *_, owed in states()] == [0, 3500]
    payments(",A1,10/20/2026,45,R1", ",A1,10/23/2026,-45,R1")
    assert [owed for *_, owed in states()] == [3000, 5000]


def test_a_buyers_payment_does_not_pay_the_sellers_debt_and_a_doubtful_one_is_refused(town, on):
    noticed("Parcel,Account,Balance\n001-1,SELLER,30\n001-2,B,5\n001-2,C,6\n")
    on("2026-10-25")
    assert payments("001-1,BUYER,10/20/2026,30,").cents == 0
    with pytest.raises(InputError, match=r"row 3.*More than one customer"):
        payments("001-1,,10/20/2026,30,", "001-2,,10/20/2026,5,")
    assert not Payment.objects.exists()


@pytest.mark.parametrize(
    ("way", "numbers"), [("on", ["001-1", "001-2"]), ("off", ["001-2"]), (None, ["001-2"])]
)
def test_a_sale_after_the_notice_waits_for_the_director(town, on, way, numbers):
    noticed()
    Parcel.objects.filter(parcel_id="001-1").update(owner="A buyer")
    Parcel.objects.filter(parcel_id="001-2").update(owner="2, OWNER")
    assert "The notice went to the former owner" in client_of("clerk").get(debt_url("001-1")).text
    if way:
        send(
            client_of("director"), debt_url("001-1", "decide/"), way=way, reason="From the closing statement."
        )
    assert [number for number, *_ in certified(on)] == numbers


def test_a_sale_during_the_service_is_held_and_each_new_sale_asks_again(town):
    for number, day in (("001-1", date(2026, 8, 1)), ("001-2", date(2026, 3, 1))):
        Sale.objects.create(parcel=Parcel.objects.get(parcel_id=number), on=day, seller="A seller")
    balances(
        "Parcel,Service from,Service through,Balance\n001-1,7/1/2026,9/30/2026,9\n001-2,7/1/2026,9/30/2026,9\n"
    )
    assert [state for _, state, _ in states()] == ["held", "unnoticed"]
    send(client_of("director"), debt_url("001-1", "decide/"), way="on", reason="The buyer was credited.")
    assert states()[0][1] == "unnoticed"
    Parcel.objects.filter(parcel_id="001-1").update(owner="A second buyer")
    assert states()[0][1] == "held"


def test_arrears_do_not_move_house_with_an_account(town):
    one, two, three = Parcel.objects.order_by("parcel_id")
    for parcel, account in ((one, "MOVED"), (two, "MOVED"), (three, "STAYED")):
        Account.objects.create(parcel=parcel, account=account)
    balances("Account,Balance\nMOVED,10\nSTAYED,20\n")
    assert states() == [("No parcel", "held", 1000), ("001-3", "unnoticed", 2000)]
    url = f"/arrears/debts/{Debt.objects.get(account='MOVED').pk}/parcel/"
    send(client_of("clerk"), url, parcel="001-1")
    notices.give_notices(person("clerk"))
    assert "cannot move" in send(client_of("clerk"), url, parcel="001-2").text


def test_a_dispute_or_a_retired_number_holds_and_no_decision_lifts_it(town, on):
    noticed(f"{BALANCES}001-3,A3,9/30/2026,10\n")
    held = Dispute.objects.create(
        parcel=Parcel.objects.get(parcel_id="001-1"), hold=True, received_on=date(2026, 10, 14)
    )
    Parcel.objects.filter(parcel_id="001-2").update(retired_on=date(2026, 10, 14))
    send(client_of("director"), debt_url("001-1", "decide/"), way="on", reason="Go on.")
    assert certified(on) == [("001-3", 1000, 100)]
    assert states()[0] == ("001-1", "held", 20000)
    Dispute.objects.filter(pk=held.pk).update(decided_on=date(2026, 11, 16))
    assert certified(on) == [("001-1", 20000, 2000)]


def test_a_later_list_never_raises_a_noticed_amount_and_a_lower_one_holds_it(town, on):
    noticed()
    on("2026-10-30")
    balances("Parcel,Account,Balance\n001-1,A1,260\n", "2026-10-29")
    assert states() == [("001-1", "noticed", 20000), ("001-2", "held", 3345)]
    payments("001-2,A2,10/28/2026,33.45,")
    assert states()[1] == ("001-2", "paid", 0)


def test_what_was_certified_last_year_is_not_taxed_again_unseen(town, on):
    noticed()
    certified(on)
    on("2027-10-14")
    balances(
        "Parcel,Through,Balance\n001-1,9/30/2026,200\n001-1,9/30/2027,9\n001-2,9/30/2027,90\n", "2027-10-13"
    )
    assert [state for _, state, _ in states()] == ["held", "unnoticed"]


def test_special_items_credits_and_undated_rows_in_a_list(town):
    rows = (
        "Parcel,Charge type,Balance\n001-1,Stormwater,50\n001-1,Special charge,900\n001-1,,-20\n001-2,,-5\n"
    )
    with pytest.raises(InputError, match="no service_through column"):
        balances(rows, vouched=False)
    assert "special charges and assessments bear no penalty" in " ".join(balances(rows).notes)
    assert states() == [("001-1", "unnoticed", 3000)]


def test_switched_off_nothing_is_noticed_penalized_or_certified(town, on):
    noticed()
    send(client_of("director"), "/arrears/switch/", by="billing")
    on("2026-11-16")
    for step in (notices.give_notices, notices.add_penalties, lambda _: balances(), lambda _: payments()):
        with pytest.raises(InputError, match="billing system handles"):
            step(person("clerk"))
    with pytest.raises(InputError, match="Nothing is waiting"):
        certifying.certify(person("clerk"))
    assert agenda.items(municipality().today()) == []


def test_nothing_issues_on_an_unconfirmed_provision(town, on, tmp_path):
    noticed()
    (pack := tmp_path / "pack.toml").write_text(
        'format = 1\nname = "trial"\ntitle = "Trial"\nextends = "denmark-wi"\nin_force_from = 2020-01-01\n'
        '[utility.arrears.penalty_pct]\nvalue = 10\nunit = "percent"\ncitation = "Hearsay"\nbasis = "unconfirmed"\n'
    )
    Municipality.objects.update(pack=str(pack))
    on("2026-11-16")
    for step in (notices.give_notices, notices.add_penalties, certifying.certify):
        with pytest.raises(InputError, match=r"unconfirmed provision.*the penalty on unpaid arrears"):
            step(person("clerk"))
    for page in ("notices", "penalty", "certify"):
        assert "First confirm or replace" in client_of("director").get(f"/arrears/{page}/").text


def test_the_first_page_totals_what_the_draft_lists(town, on):
    noticed()
    on("2026-11-02")
    payments("001-1,A1,10/20/2026,150,R1")
    found = certifying.waiting(Season())
    assert found == certifying.totals(certifying.draft(Season()).items)
    assert (found[0].count, found[0].cents, found[0].added_cents) == (2, 5000 + 3345, 500 + 335)


def test_the_terms_that_owners_were_told_outlast_a_change_to_the_pack(town, on):
    noticed()
    raised = {"key": "utility.arrears.penalty_pct", "value": 15, "in_force_from": date(2026, 1, 1)}
    PackValue.objects.create(**raised, citation="A change", by=person("director"))
    assert certified(on)[0] == ("001-1", 20000, 2000)


def test_a_late_notice_is_the_directors_and_a_mistaken_one_can_be_withdrawn(town, on):
    mistaken = noticed()
    send(client_of("clerk"), f"/arrears/notices/{mistaken.pk}/", reason="Last year's file.")
    on("2026-10-16")
    balances("Parcel,Account,Balance\n001-1,A1,12\n", "2026-10-15")
    with pytest.raises(InputError, match="Only the director"):
        notices.give_notices(person("clerk"), "Late.")
    send(client_of("director"), "/arrears/notices/", complete="on", late_because="The first were wrong.")
    assert certified(on) == [("001-1", 1200, 120)]
    assert (
        "rests on"
        in send(client_of("clerk"), f"/arrears/notices/{Mailing.objects.latest('pk').pk}/", reason="x").text
    )


def test_a_certification_is_fixed_and_is_corrected_by_a_later_record(town, on):
    noticed()
    certified(on)
    clerk, item = client_of("clerk"), Item.objects.earliest("pk")
    url = f"/arrears/certified/{item.certification_id}"
    before = body(clerk.get(f"{url}/pdf/"))
    Parcel.objects.update(owner="Someone else")
    payments("001-1,A1,11/16/2026,20,")
    assert "$20.00 of what was certified has since been paid" in clerk.get(debt_url("001-1")).text
    assert (
        send(clerk, f"/arrears/items/{item.pk}/correct/", amount="220.01", reason="Paid.").status_code == 400
    )
    send(clerk, f"/arrears/items/{item.pk}/correct/", amount="20", reason="Paid.")
    files = [
        body(clerk.post(f"{url}/file/utility/", {"layout": "parcel-charges", **more}))
        for more in ({}, {"corrected": "on"})
    ]
    assert [file.splitlines()[1].split(b",")[3] for file in files] == [b"220.00", b"200.00"]
    sheet = CalamineWorkbook.from_filelike(
        io.BytesIO(body(clerk.get(f"{url}/workbook/")))
    ).get_sheet_by_index(0)
    assert sheet.to_python()[1][:7] == ["001-1", 200, 20, 220, 20, "A1", "Owner 1"]
    assert (body(clerk.get(f"{url}/pdf/")) == before, checks.problems()) == (True, [])
    Item.objects.filter(pk=item.pk).update(cents=1)
    assert "have changed" in checks.problems()[0]


def test_what_is_certified_is_what_was_seen(town, on):
    noticed()
    on("2026-11-16")
    notices.add_penalties(person("clerk"))
    seen = certifying.draft(Season()).digest
    payments("001-1,A1,11/15/2026,20,")
    assert "has changed" in send(client_of("clerk"), "/arrears/certify/", complete="on", seen=seen).text
    assert not Item.objects.exists()


def test_a_tenant_gets_a_copy_and_names_stay_text(town):
    mailing = noticed(
        "Parcel,Customer,Mailing address,Balance\n001-1,#panic() *李*,PO Box 1,5\n001-2,OWNER 2,Box 2,5\n"
    )
    content = body(client_of("clerk").get(f"/arrears/notices/{mailing.pk}/1/"))
    assert (len(PdfReader(io.BytesIO(content)).pages), "#panic()" in pdf_text(content)) == (3, True)


def test_a_bad_file_names_its_rows_and_changes_nothing(town):
    balances()
    bad = SimpleUploadedFile(
        "bad.csv", b"Parcel,Through,Balance\n18-Jul,9/30/2026,5\n001-1,,5\n001-2,9/30/2026,five\n"
    )
    text = send(client_of("clerk"), "/arrears/balances/", file=bad, as_of="2026-10-13").text
    assert [f"bad.csv, row {row}" in text for row in (2, 3, 4)] == [True] * 3
    assert [owed for *_, owed in states()] == [20000, 3345]


def test_each_date_is_on_the_agenda_until_its_step_is_done(town, on):
    def due():
        return [str(item.due) for item in agenda.items(municipality().today())]

    assert due() == ["2026-10-15"]
    noticed()
    assert due() == ["2026-11-01", "2026-11-16"]
    parcel = Parcel.objects.get(parcel_id="001-1")
    for parcel.owner, held in (("A buyer", ["2026-10-15"]), ("Owner 1", [])):
        record(None, "Saved a parcel", parcel)
        assert due() == [*held, "2026-11-01", "2026-11-16"]
    on("2026-11-02")
    assert due() == ["2026-11-01", "2026-11-16"]
    notices.add_penalties(person("clerk"))
    assert due() == ["2026-11-16"]
    certified(on)
    assert due() == []


def test_queries_do_not_grow_with_the_balances(town):
    def queries():
        with CaptureQueriesContext(connection) as seen:
            assert clerk.get("/arrears/").status_code == 200
        return len(seen)

    clerk = client_of("clerk")
    noticed()
    few = queries()
    Parcel.objects.bulk_create(Parcel(parcel_id=f"9-{n}0", address="Elm Street") for n in range(60))
    noticed(BALANCES + "".join(f"9-{n}0,B{n},9/30/2026,5\n" for n in range(60)))
    assert queries() == few


def billed(number, kind, dollars):
    project = Project.objects.create(name="Village work", parcel_number=number)
    case = Case.objects.create(project=project, permit="stormwater")
    entry = Entry.objects.create(case=case, number=1, place=1, kind="costs_billed", date=date(2026, 6, 1))
    days = {"billed_on": entry.date, "due": date(2026, 7, 1)}
    return Cost.objects.create(
        case=case, entry=entry, payer="A builder", cents=dollars * 100, roll_as=kind, **days
    )


@pytest.mark.parametrize("handler", ["outfall", "billing"])
def test_the_three_kinds_stay_apart_and_only_one_bears_the_penalty(town, on, handler):
    noticed("Parcel,Balance\n001-1,200\n")
    for bill in (
        ("001-1", "special_charge", 900),
        ("001-1", "special_assessment", 4000),
        ("?", "special_charge", 7),
    ):
        billed(*bill)
    on("2026-11-16")
    notices.add_penalties(person("clerk"))
    send(client_of("director"), "/arrears/switch/", by=handler)
    found = certifying.certify(person("clerk"))
    files = [certifying.roll_file(found, kind, load_layout("parcel-charges"), {}) for kind in KINDS]
    charges = [[row.split(b",")[3] for row in file.splitlines()[1:]] for file in files]
    assert charges == [[b"220.00"] * (handler == "outfall"), [b"900.00"], [b"4000.00"]]
    assert list(Cost.objects.values_list("certified_cents", flat=True)) == [90000, 400000, 0]
    assert "names no parcel" in client_of("clerk").get("/arrears/certify/").text


def test_a_bill_certified_by_mistake_goes_back_to_its_case(town, on):
    billed("001-1", "special_charge", 900)
    certified(on)
    url = f"/arrears/items/{Item.objects.get().pk}/correct/"
    assert send(client_of("clerk"), url, amount="5", reason="Too soon.", still_owed="on").status_code == 400
    send(client_of("clerk"), url, amount="900", reason="Too soon.", still_owed="on")
    assert certified(on) == [("001-1", 90000, 0)]


def test_what_is_taken_off_the_roll_shows_on_the_bills_case(town, on):
    cost = billed("001-1", "special_charge", 900)
    certified(on)
    url, clerk = f"/arrears/items/{Item.objects.get().pk}/correct/", client_of("clerk")
    send(clerk, url, amount="600", reason="Check 12.", still_owed="paid")
    assert "$300.00 stays on the roll" in clerk.get(f"/cases/{cost.case_id}/").text
    send(clerk, url, amount="300", reason="Resolution 4.", still_owed="forgiven")
    page = clerk.get(f"/cases/{cost.case_id}/").text
    for words in (
        "$600.00 was taken off the tax roll on 2026-11-16, as paid",
        "as forgiven: Res",
        "None of it",
    ):
        assert words in page
    Cost.objects.update(cancelled_because="Reversed.")
    assert Cost.objects.get().to_give_back == 60_000  # what was forgiven was never paid


def test_an_upgrade_gives_each_bill_its_earlier_corrections(town, on):
    billed("001-1", "special_charge", 900)
    for cents, still_owed in ((90_000, True), (500, False)):
        certified(on)
        certifying.correct(person("clerk"), Item.objects.latest("pk"), cents, "Why.", still_owed=still_owed)
    Cost.objects.update(taken_off=[])
    migration = import_module("outfall.office.enforcement.migrations.0004_taken_off_the_roll")
    migration.copy_corrections(apps, SimpleNamespace(connection=connection))
    assert [(line["cents"], line["how"]) for line in Cost.objects.get().taken_off] == [
        (90_000, "owed"),
        (500, ""),
    ]


def test_a_payment_after_certification_is_due_until_the_roll_is_corrected(town, on):
    def due():
        return "Correct the certification: 1 on it has been paid" in client_of("clerk").get("/").text

    noticed()
    certified(on)
    assert not due()
    payments("001-1,A1,11/16/2026,20,")
    assert due()
    page = client_of("clerk").get("/arrears/")
    ((item, cents),) = certifying.overtaxed(Season(), Item.objects.all())
    assert (item.parcel_number, cents, "Paid since it was certified" in page.text) == ("001-1", 2000, True)
    assert 'value="20.00"' in client_of("clerk").get(f"/arrears/items/{item.pk}/correct/").text
    send(
        client_of("clerk"),
        f"/arrears/items/{Item.objects.earliest('pk').pk}/correct/",
        amount="20",
        reason="Paid.",
    )
    assert (due(), "$20.00 taken off the roll" in client_of("clerk").get(debt_url("001-1")).text) == (
        False,
        True,
    )
