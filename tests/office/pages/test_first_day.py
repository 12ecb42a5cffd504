"""What each person sees first, the lists behind it, and a case's page."""

import gzip
import re
from datetime import date

import icalendar
import pytest

from outfall.office.base.accounts.accounts import shut_out
from outfall.office.base.mail.models import Message
from outfall.office.base.municipality.models import municipality
from outfall.office.base.records.audit import record
from outfall.office.cases.inspections.deficiencies import still_open
from outfall.office.cases.permits.models import Case, Document
from tests.office.support.crawling import OUR_OWN_WORDS, crawl, sheet, words_of
from tests.office.support.people import client_of, do, file_of, pdf_text, person, send


def seen(role, address, **asked):
    return words_of(client_of(role).get(address, asked, follow=True).text)


def work_of(role):
    return {(row["Project"], row["What must be done"]) for row in sheet("/due/", role, list="mine")}


def test_each_role_has_its_own_work(village):
    deciding = ("Grocery store", "Serve a decision")
    assert [deciding in work_of(role) for role in ("director", "reviewer", "clerk", "inspector")] == [
        True,
        True,
        False,
        False,
    ]
    visits = {task for task in work_of("inspector") if "visit" in task[1]}
    assert visits
    assert not visits & (work_of("director") | work_of("clerk"))


def test_a_case_that_is_assigned_moves_and_comes_back_when_the_person_leaves(village):
    name, duty = next(task for task in sorted(work_of("inspector")) if "visit" in task[1])
    reviewer, visit = person("reviewer"), file_of(name).standing.next_visit.id
    do(name, "director", "assign", to=reviewer.pk)
    assert (name, duty) in work_of("inspector") - work_of("reviewer")
    do(name, "director", "assign", to=reviewer.pk, **{f"to_{visit}": reviewer.pk})
    assert ((name, duty) in work_of("reviewer"), (name, duty) in work_of("inspector")) == (True, False)
    assert Message.objects.filter(to=reviewer.email, subject__contains="assigned to you").count() == 2
    assert [row["Project"] for row in sheet("/cases/", assigned=reviewer.pk)] == [name]
    reviewer.is_active = False
    record(None, "Changed a person", reviewer)
    assert (name, duty) in work_of("inspector")


def test_a_duty_is_not_lost_to_someone_who_cannot_do_it(village):
    do("Grocery store", "director", "assign", to=person("clerk").pk)
    assert ("Grocery store", "Serve a decision") in work_of("reviewer") - work_of("clerk")


@pytest.mark.parametrize("role", ["reviewer", "applicant"])
def test_the_calendar_has_ones_own_deadlines_until_one_is_shut_out(village, role):
    client = client_of(role)
    send(client, "/account/calendar/")
    address = re.search(r"/calendar/[\w-]+\.ics", client.get("/account/calendar/").text)[0]
    events = icalendar.Calendar.from_ical(client_of(None).get(address).content).events
    days = {str(event["summary"]): event.start for event in events}
    if role == "reviewer":
        file = file_of("Grocery store")
        decision = next(duty for duty in file.pending if duty.id == "decision")
        assert days[f"Serve a decision: {file.case.label}, Grocery store"] == decision.act_by
    else:
        own = Case.objects.filter(project__members__user=person(role)).exclude(number=None)
        assert {re.search(r"[A-Z]{2}-[\d-]+", text)[0] for text in days} <= {case.number for case in own}
    assert {type(day) for day in days.values()} == {date}
    shut_out(person("director"), person(role))
    assert client_of(None).get(address).status_code == 404


@pytest.mark.parametrize("role", ["director", "applicant"])
def test_no_screen_has_our_own_words(village, role):
    pages = [
        page for page in crawl(role, each=1) if not page[0].startswith("/imports/")
    ]  # a file's own headings
    assert len(pages) > 20
    assert [
        (address, found[0]) for address, _, words in pages if (found := OUR_OWN_WORDS.search(words))
    ] == []


def test_no_letter_has_our_own_words(village):
    letters = {letter.kind: letter for letter in Document.objects.all()}
    texts = [re.sub(r"http\S+", "", pdf_text(letter)) for letter in letters.values()]
    assert [found[0] for text in texts if (found := OUR_OWN_WORDS.search(text))] == []
    assert "Stop work at 215 Birch Street now" in pdf_text(letters["stop_work"])


def test_every_case_fits_two_screens(village, window):
    page = window("director").page
    page.set_viewport_size({"width": 1280, "height": 900})
    heights = {}
    for address in (
        "/",
        *(f"/cases/{case.pk}/" for case in Case.objects.filter(permit__in=("stormwater", "erosion"))),
    ):
        page.goto(address)
        heights[address] = page.evaluate("document.documentElement.scrollHeight")
    assert {address: height for address, height in heights.items() if height > 2 * 900} == {}


def test_an_action_says_what_happened_and_what_is_next(village):
    client, url = client_of("clerk"), f"/cases/{file_of('Fire station').case.pk}/"
    send(client, f"{url}do/serve/", how="by hand")
    assert "Recorded: approval served. Next, the office must issue the permit." in words_of(
        client.get(url).text
    )


def test_correct_beside_an_entry_chooses_that_entry(village):
    client, url = client_of("director"), f"/cases/{file_of('Playground').case.pk}/"
    link = re.search(r'href="([^"]+\?entry=2)"', client.get(url).text)[1]
    assert '<option value="2" selected>' in client.get(link).text


def test_an_applicant_does_not_see_the_reviewers_list_as_missing_data(village):
    pages = [
        seen("applicant", f"/cases/{case.pk}/")
        for case in Case.objects.filter(project__members__user=person("applicant"))
    ]
    assert any("A reviewer is checking your plans" in page for page in pages)
    assert not any("has yet to record" in page for page in pages)


def test_an_owner_reports_a_repair_by_the_link_in_the_letter(village):
    letter = Document.objects.get(kind="results_notice", case__project__name="Depot pond")
    address = re.search(r"/public/repair/[\w-]+/", pdf_text(letter))[0]
    send(client_of(None), address, deficiency=1, name="An owner", note="The cattails are out.")
    assert [found.fixed_on for found, _ in still_open(file_of("Depot pond"))] == [date(2026, 10, 14)]
    assert "No repair is waiting" in seen(None, address)


def test_the_inspector_sees_each_inspection_that_was_missed(village, on):
    on("2026-11-20")
    duties = file_of("Playground").standing.duties
    missed = [duty for duty in duties if duty.state == "missed" and duty.id.endswith("_inspection")]
    assert len(missed) > 3
    assert f"The permittee missed {len(missed)} inspections" in seen("inspector", "/inspections/")


def test_a_step_of_setting_up_can_be_skipped_and_fees_are_for_the_ordinances_permits(empty):
    director = client_of("director")
    director.post("/settings/skip/pack/")
    send(director, "/settings/ordinance/", pack="denmark-wi")
    assert director.post("/settings/skip/calendar/").url == "/settings/fees/"
    assert municipality().steps_skipped == ["calendar"]
    fees = seen("director", "/settings/fees/")
    assert ("Stormwater permit" in fees, "Erosion control permit" in fees) == (True, False)
    assert "Where to find your own" in seen("director", "/settings/values/")


def test_charts_stand_beside_their_tables(village):
    for address in ("/billing/", "/reports/2026/", "/reports/2026/board/"):
        page = client_of("director").get(address).text
        drawn = re.findall(r'<figure class="chart">(.*?)</figure>.*?<table>(.*?)</table>', page, re.S)
        assert drawn, address
        for chart, table in drawn:
            figures = re.findall(r'"start">(?:[^<]*: )?([^<]+)</text>', chart)
            assert [figure for figure in figures if figure not in table] == []


def test_only_answers_that_cannot_leak_a_secret_are_compressed(village):
    client = client_of("director")

    def get(address):
        return client.get(address, headers={"Accept-Encoding": "gzip"})

    assert b"<h1>Cases" in gzip.decompress(get("/cases/").content)
    send(client, "/account/calendar/")  # its address is shown on the next page, whichever that is
    whole = ("/parcels/", "/cases/?q=guess", "/account/", "/outbox/")
    assert [address for address in whole if get(address).has_header("Content-Encoding")] == []


def test_a_violation_stays_on_someones_list_while_it_goes_on(village):
    def listed(role):
        return [
            row["What must be done"] for row in sheet("/due/", role, list="mine") if row["Where"] == number
        ]

    number = do("Vacant lot", "inspector", "find-violation", ground="no_permit", note="Grading.").case.number
    assert "Decide the next step on a violation that is going on" in listed("director")
    letter = do(
        "Vacant lot", "director", "stop-work", reasons="Grading.", confirmed="Invented 1"
    ).case.documents.last()
    assert "See that work has stopped, and whether the violation has ended" in listed("inspector")
    assert f"Case {number}" in pdf_text(letter)


def test_it_is_the_applicants_turn_while_they_owe_anything(village):
    do("Grocery store", "reviewer", "request-information")
    assert "Your turn: send the information that was asked for" in seen("applicant", "/")
