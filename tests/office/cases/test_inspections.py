"""Visits, the site's log and the rain record."""

import json
import re
import threading
from datetime import date
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from outfall.core.errors import InputError
from outfall.core.text import MEGABYTE
from outfall.office.actions.registry import ACTIONS
from outfall.office.base.records import links
from outfall.office.cases.inspections import acis, rain, visits
from outfall.office.cases.inspections.models import Inspection, inspections_on_record, rain_feed
from outfall.office.cases.inspections.site_log import LOG_LINK
from outfall.office.cases.permits.reminders import queue_reminders
from outfall.office.cases.rain.models import RainReading
from outfall.office.demo.sites import photo
from tests.office.support import lists
from tests.office.support.billing import seen
from tests.office.support.markup import one_line
from tests.office.support.people import bearer, client_of, do, file_of, pdf_text, person, send
from tests.office.support.sites import PRAIRIE, mail, open_office, site, story_of

KEY = "0123456789abcdef"


@pytest.fixture
def hill(built_once):
    """At work since Monday, October 12, two days ago."""

    def fill():
        open_office(PRAIRIE)
        site("Hill", "erosion").permitted(40).start(12, 2)

    built_once("hill", fill)
    return story_of("Hill")


def queued(story, role="inspector", **answers):
    given = {
        "key": KEY,
        "by": person("inspector").pk,
        "rest_ok": "on",
        "days": 7,
        "on": "2026-10-14",
        **answers,
    }
    return client_of(role).post(
        f"/inspections/visit/{story.case.pk}/", given, headers={"Accept": "application/json"}
    )


def after_rain():
    return [(str(d.due), d.state) for d in file_of("Hill").standing.duties if d.id == "rain_inspection"]


def gauge(day, inches, **more):
    assert send(client_of("clerk"), "/inspections/rain/", day=day, inches=inches, **more).status_code == 302


def test_a_report_that_its_case_can_no_longer_take_is_kept_and_put_before_the_director(hill):
    hill.do(1, "inspector", "stabilized", cover=70)
    assert "closed" in queued(hill, result_0="deficient", note_0="A rill.").json()["apart"]
    url = f"/inspections/visit/{hill.case.pk}/"
    assert [client_of("inspector").get(url + q).status_code for q in ("", f"?correcting={KEY}")] == [409, 200]
    report = Inspection.objects.get()
    assert (report.entry, report.answers[0]["note"], file_of("Hill").standing.status) == (
        None,
        "A rill.",
        "closed",
    )
    assert "its case could not take" in client_of("director").get("/due/").text
    send(client_of("director"), f"/inspections/{report.pk}/set-aside/", why="Seen to.")
    assert "its case could not take" not in client_of("director").get("/due/").text


def test_an_unlikely_day_is_asked_about_and_a_report_that_is_kept_is_never_refused(hill, on):
    hill.visit(1, result_1="deficient")
    early = queued(hill, on="2026-10-12", check_1="deficiency_verified").json()
    assert "before deficiency 1 was found" in early["wrong"]["on"]
    on("2027-10-14")
    assert "was 365 days ago" in queued(hill).json()["wrong"]["on"]
    kept = queued(hill, long_ago="on").json()
    assert (kept["apart"], queued(hill).json(), Inspection.objects.count()) == ("", kept, 2)


def test_a_report_that_is_kept_apart_is_given_its_right_date_and_loses_nothing(hill, monkeypatch):
    hill.visit(1, result_0="deficient", result_2="deficient")
    with monkeypatch.context() as unchecked:
        unchecked.setattr(visits.VisitForm, "_check_day", lambda *_: None)
        queued(hill, on="2027-10-14", days=3, note_1="A rill.", check_1="deficiency_verified", photos=photo())
    report, inspector = Inspection.objects.get(entry=None), client_of("inspector")
    url = f"/inspections/{report.pk}/date/"
    assert url in inspector.get(f"/inspections/{report.pk}/").text
    page = inspector.get(url).text
    offered = dict(re.findall(r'name="(on|days)" value="([^"]+)"', page))
    offered |= re.findall(r'name="(check_\d)" value="(\w+)"[^>]* checked', page)
    assert "in the future" in send(inspector, url, **offered).text
    send(inspector, url, **offered | {"on": "2026-10-14"})
    report = inspections_on_record().get(pk=report.pk)
    assert (report.on, report.problem, report.photos.count()) == (date(2026, 10, 14), "", 1)
    assert [(found.due.day, found.verified_on) for found in hill.file.standing.deficiencies] == [
        (20, date(2026, 10, 14)),
        (20, None),
        (17, None),
    ]
    assert (len(mail("applicant", "by October 17, 2026.\n- A rill.")), inspector.get(url).status_code) == (
        1,
        404,
    )


def test_a_notice_says_what_is_wrong_and_what_to_do_by_one_day(hill, on):
    hill.visit(
        0,
        result_1="deficient",
        item_0="The gate is shut",
        result_0="deficient",
        item_1="Storm inlets are protected",
    )
    on("2026-10-22")
    hill.do(0, "inspector", "find-violation", ground=hill.file.standing.possible_grounds[0], note="Mud")

    def drafted(slug):
        return ACTIONS[slug](hill.file, person("director")).drafted()

    late = "This was found on October 14, 2026, and the time allowed to correct it has run out."
    assert drafted("violation").splitlines()[1:] == [
        f"This requirement is not met: \u201cThe gate is shut.\u201d {late} Correct it.",
        f"Storm inlets are not protected. {late} Protect the storm inlets.",
    ]
    assert drafted("intent").splitlines()[1] == "Protect the storm inlets."
    hill.do(0, "inspector", "violation", reasons=drafted("violation"), comply_by="2026-10-30")
    notice = pdf_text(hill.case.documents.get(kind="violation_notice"))
    assert "You must correct all of this by October 30, 2026." in notice
    assert ("2026-10" in notice, "October 21" in notice) == (False, False)


def test_the_list_says_each_thing_once_and_the_form_has_the_last_report(hill, on):
    hill.visit(0, result_0="deficient", result_1="deficient", other="A drum leaks.", notes="Gate code 12.")
    on("2026-10-22")
    inspector = client_of("inspector")
    listed = one_line(inspector.get("/inspections/"))
    assert (listed.count("correct a deficiency"), "deficiency (3 of them), <span" in listed) == (1, True)
    visit = one_line(inspector.get(f"/inspections/visit/{hill.case.pk}/"))
    last = visit.partition('id="last"')[2].partition("<form")[0]
    assert ("Gate code 12." in last, "<li>A drum leaks." in last) == (True, True)


def test_a_report_keeps_the_checklist_that_it_was_made_with(hill):
    send(client_of("director"), "/inspections/checklists/site/", text="The gate is shut\n\nThe sign is up")
    assert "The sign is up" in client_of("inspector").get(f"/inspections/visit/{hill.case.pk}/").text
    queued(hill, item_0="An older item", result_0="deficient")
    assert Inspection.objects.get().answers == [
        {"item": "An older item", "result": "deficient", "note": "", "deficiency": 1}
    ]


@pytest.mark.parametrize(
    ("answers", "status", "words"),
    [
        ({"role": "reviewer"}, 403, "Someone else made"),
        ({"rest_ok": ""}, 400, "Choose a result"),
        ({"on": "2026-10-15"}, 400, "October 15, 2026 is in the future"),
        ({"on": "2025-10-14", "long_ago": "on"}, 400, "before this case began"),
        ({"photos": [SimpleUploadedFile(name, b"x") for name in ("a.jpg", "b.jpg")]}, 400, "b.jpg is not"),
        ({"latitude": "nan"}, 400, "Latitude"),
        ({"photos": SimpleUploadedFile("a.jpg", b"not a photo")}, 400, "a.jpg is not a JPEG"),
    ],
)
def test_a_report_that_is_refused_says_why_and_leaves_nothing(hill, answers, status, words):
    response = queued(hill, **answers)
    assert (response.status_code, words in response.text, Inspection.objects.count()) == (status, True, 0)


def test_a_deficiency_stays_open_until_it_is_verified_and_holds_the_permit_open(hill):
    hill.visit(1, result_1="deficient", note_1="The fence is down.").do(
        0, "applicant", "fixed", deficiency=1, note="Up."
    )
    assert [duty.id for duty in hill.file.standing.pending if duty.subject] == ["verify"]
    with pytest.raises(InputError, match="Deficiency 1 is open"):
        hill.do(0, "inspector", "stabilized", cover=90)
    hill.visit(0, check_1="deficiency_verified")
    with pytest.raises(InputError, match="70% cover"):
        hill.do(0, "inspector", "stabilized", cover=69)
    assert hill.do(0, "inspector", "stabilized", cover=70).file.standing.status == "closed"


def test_an_item_that_is_still_wrong_is_neither_passed_with_the_rest_nor_found_twice(hill):
    hill.visit(1, result_1="deficient", other="A drum is leaking.").visit(0, check_1="deficiency_not_fixed")
    assert Inspection.objects.latest("pk").answers[1]["note"] == "Deficiency 1 is still open."
    assert [entry.note for entry in hill.file.live("deficiency")] == [
        "Silt fence or other perimeter controls are not sound.",
        "A drum is leaking.",
    ]


def test_our_visit_does_not_stand_in_for_the_permittees_inspection(hill):
    assert hill.file.standing.next_visit.due == date(2026, 10, 26)  # 14 days from the start
    now = hill.visit(0).file.standing
    assert now.next_visit.due == date(2026, 11, 28)  # 45 days from the visit
    assert [(duty.id, duty.due) for duty in now.pending] == [("weekly_inspection", date(2026, 10, 19))]


def test_correcting_a_visit_moves_or_strikes_its_report(hill):
    number = hill.visit(0, note_1="The fence is down.").file.latest("village_inspected").number
    do("Hill", "director", "correct", entry=number, right_day="2026-10-13", reason="A day out.")
    report = Inspection.objects.get()
    assert (report.on, report.entry.date, report.struck_out) == (
        date(2026, 10, 13),
        date(2026, 10, 13),
        False,
    )
    assert [found.found_on for found in hill.file.standing.deficiencies] == [date(2026, 10, 13)]
    do("Hill", "director", "correct", entry=report.entry.number, reason="Another site.")
    assert (Inspection.objects.get().struck_out, hill.file.standing.deficiencies) == (True, [])


def test_the_link_logs_today_only_binds_no_one_and_can_be_switched_off(hill):
    url, stranger = f"/public/log/{links.grant(None, LOG_LINK, hill.case.pk, 5)}/", client_of(None)
    given = {
        "key": KEY,
        "rest_ok": "on",
        "inspector": "A foreman",
        "phase": "Grading",
        "result_0": "deficient",
    }
    for _ in range(2):
        assert stranger.post(f"{url}inspection/", {**given, "on": "2026-10-12"}).status_code == 302
    assert [entry.date for entry in hill.file.live("inspected")] == [date(2026, 10, 14)]
    assert (hill.file.standing.deficiencies, len(mail("inspector", "found work to be done"))) == ([], 1)
    hill.do(0, "director", "end-links")
    assert stranger.get(url).status_code == 404


def test_photos_by_link_have_a_weekly_limit(hill, monkeypatch):
    monkeypatch.setattr(visits, "LINK_PHOTOS_MB_A_WEEK", 1.5 * photo().size / MEGABYTE)
    hill.visit(0, "permittee", [photo()], inspector="A foreman", phase="Grading").visit(0, photos=[photo()])
    with pytest.raises(InputError, match="MB a week"):
        hill.visit(0, "permittee", [photo()], inspector="A foreman", phase="Grading")


@pytest.mark.parametrize(
    ("inches", "duties"), [("0.49", []), ("T", []), ('.4"', []), ("0.5 in", [("2026-10-14", "open")])]
)
def test_half_an_inch_at_the_gauge_calls_for_an_inspection(hill, inches, duties):
    gauge("2026-10-11", "2")  # before the work
    gauge("2026-10-13", inches)
    assert after_rain() == duties
    assert ("after rain" in client_of("director").get("/due/?list=theirs").text) == bool(duties)


def test_a_permittee_may_say_that_rain_did_not_run_off_but_not_after_missing_the_inspection(hill):
    gauge("2026-10-12", "0.6")
    gauge("2026-10-13", "0.6")
    hill.do(0, "applicant", "rain", inches="0.6", no_runoff=True, on="2026-10-13")
    assert (after_rain(), len(mail("director", "lifts an inspection"))) == ([("2026-10-13", "missed")], 1)
    with pytest.raises(InputError, match="that was missed"):
        hill.do(0, "applicant", "rain", inches="0.1", on="2026-10-12")


def test_all_who_need_to_know_are_told_of_a_rain_across_midnight_and_the_gauge_settles_it(hill):
    gauge("2026-10-13", "0.3"), gauge("2026-10-14", "0.3")
    queue_reminders(), queue_reminders()
    said = "If it was one rain, an inspection is due by Oct 15, 2026"
    assert len(mail("applicant", said)) == 1
    assert re.search(said.replace("Oct", r"Oct\.?"), seen(f"/cases/{hill.case.pk}/", "applicant"))
    assert "rain that ended on Oct 14, 2026 calls for an inspection" in seen("/", "inspector")
    assert (seen("/inspections/rain/").count("If these days were one rain"), after_rain()) == (2, [])
    [told] = bearer("director").get(f"/api/v1/cases/{hill.case.pk}").json()["unclear_rains"]
    assert (told["inches"], told["due"]) == ("0.6", "2026-10-15")
    for answer, duties in (("false", []), ("true", [("2026-10-15", "open")])):
        gauge("2026-10-14", "0.3", one_rain=answer)
        assert (after_rain(), "one rain" in seen("/", "inspector")) == (duties, False)
        assert "Unclear" not in seen("/inspections/rain/")


def test_a_site_settles_its_own_unclear_rain(hill):
    gauge("2026-10-12", "0.3")
    hill.do(1, "applicant", "rain", inches="0.2").do(0, "applicant", "work-paused")
    assert "An inspection after rain may be owed." in seen(f"/cases/{hill.case.pk}/", "applicant")
    log = seen(f"/public/log/{links.grant(None, LOG_LINK, hill.case.pk, 5)}/", None)
    assert ("Tell the office which it was" in log, "No inspection is due" in log) == (True, False)
    hill.do(0, "applicant", "settle-rain", rain="2026-10-13", was="separate_rains", note="Dry all night.")
    assert (hill.file.standing.unclear_rains, len(mail("director", "said to be separate"))) == ([], 1)
    hill.do(0, "director", "correct", entry=hill.file.entries[-1].number, reason="It was not.")
    hill.do(0, "inspector", "settle-rain", rain="2026-10-13", was="one_rain", note="From 10 to 2.")
    assert (after_rain(), len(mail("applicant", "was one rain."))) == ([("2026-10-14", "open")], 1)


def test_sites_to_visit_give_the_year_only_when_it_is_another(hill, on):
    on("2026-10-20")
    assert "due Oct 19 (overdue)" in seen("/inspections/", "inspector")
    on("2027-01-05")
    assert re.search(r"due (Oct|Dec) \d+, 2026 \(overdue\)", seen("/inspections/", "inspector"))


def test_a_file_of_rain_is_imported_whole_or_not_at_all(hill):
    def upload(text):
        return lists.outcome("/inspections/rain/import/", text)

    assert "is not a day's inches" in upload("Date,Rain\n10/12/2026,0.7\n10/13/2026,-3\n")
    assert not RainReading.objects.exists()
    upload("Date,Rain (mm)\n10/12/2026,12.7\n10/13/2026,\n")
    assert after_rain() == [("2026-10-13", "missed")]
    assert "missing or unclear for 1 recent day" in client_of("applicant").get(f"/cases/{hill.case.pk}/").text
    gauge("2026-10-12", "0.3")
    assert after_rain() == []


@pytest.fixture
def stand_in(monkeypatch):
    """Answers as ACIS's StnData does. Its figures are invented."""

    class Acis(BaseHTTPRequestHandler):
        def do_POST(self):
            server.asked.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(server.status)
            self.end_headers()
            self.wfile.write(json.dumps(server.answer).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Acis) as server:
        server.asked, server.status, server.answer = [], 200, {}
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("OUTFALL_ACIS_URL", f"http://127.0.0.1:{server.server_port}/StnData")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.shutdown()


def test_acis_is_asked_only_once_a_station_is_set_and_its_flags_are_kept(hill, on, stand_in):
    acis.fetch_if_due()
    assert stand_in.asked == []
    on("2026-10-19")
    values = ["T", "0.00", "M", "S", "1.20A", "0.00", "0.55"]
    stand_in.answer = {
        "meta": {"name": "INVENTED 1 N"},
        "data": [[f"2026-10-{12 + n}", v] for n, v in enumerate(values)],
    }
    send(client_of("director"), "/inspections/rain/station/", station="470000")
    acis.fetch_if_due()
    acis.fetch_if_due()
    [asked] = stand_in.asked
    assert (asked["sid"], asked["edate"], asked["elems"][:2]) == (
        "470000",
        "2026-10-19",
        [{"name": "pcpn", "add": "t"}, {"name": "snow"}],
    )
    page = client_of("clerk").get("/inspections/rain/")
    verdicts = [
        verdict for *_, verdict in rain.verdicts(date(2026, 10, 12), date(2026, 10, 18), Decimal("0.5"))
    ]
    assert verdicts == ["light", "dry", "missing", "uncertain", "uncertain", "dry", "inspect"]
    assert (after_rain(), "INVENTED 1 N" in page.text) == ([("2026-10-19", "open")], True)


def fetched(stand_in, *days):
    """As ACIS answers: each day with its rain and the hour of observation, its snowfall and the snow on the ground."""
    stand_in.answer = {"data": list(days)}
    send(client_of("director"), "/inspections/rain/station/", station="470000")
    acis.fetch_if_due()


def doubts():
    return [(str(rain.first_day), rain.doubt) for rain in file_of("Hill").standing.unclear_rains]


def test_a_rain_that_was_inspected_on_its_day_and_read_next_morning_is_not_missed(hill, on, stand_in):
    do("Hill", "applicant", "inspected", note="After the rain.")
    on("2026-10-19")
    fetched(stand_in, ["2026-10-15", ["0.80", 7], "0.0", "0"])
    assert (after_rain(), doubts()) == ([], [("2026-10-14", "inspected")])
    assert "may have come before it" in seen(f"/cases/{hill.case.pk}/", "director")
    do("Hill", "inspector", "settle-rain", rain="2026-10-15", was="one_rain", note="It began at 9 pm.")
    assert (after_rain(), doubts()) == ([("2026-10-16", "missed")], [])


@pytest.mark.parametrize("hour", [7, 24])
def test_a_rain_that_nobody_inspected_is_missed_whenever_it_was_read(hill, on, stand_in, hour):
    on("2026-10-19")
    fetched(stand_in, ["2026-10-15", ["0.80", hour], "0.0", "0"])
    assert after_rain() == [("2026-10-16", "missed")]


@pytest.mark.parametrize(("snow", "on_ground"), [("7.5", "8"), ("T", "0"), ("M", "12")])
def test_melted_snow_is_unclear_until_someone_says_what_fell(hill, on, stand_in, snow, on_ground):
    on("2026-10-19")
    fetched(stand_in, ["2026-10-15", ["0.80", 24], snow, on_ground])
    assert (after_rain(), doubts()) == ([], [("2026-10-15", "snow")])
    assert "may be melted snow" in seen("/inspections/rain/")
    gauge("2026-10-15", "0")
    assert (after_rain(), doubts()) == ([], [])


def test_noaas_files_give_the_hour_and_the_snow_too(hill):
    rows = 'DATE,PRCP,PRCP_ATTRIBUTES,SNOW\n2026-10-12,0.61,",,7,0700",0.0\n2026-10-14,0.75,",,W,2400",6.1\n'
    lists.imported("/inspections/rain/import/", rows, "inspector")
    assert (after_rain(), doubts()) == ([], [("2026-10-11", "started"), ("2026-10-14", "snow")])


def test_a_later_m_does_not_erase_a_measured_day(hill, stand_in):
    for depth in ("0.80", "M"):
        fetched(stand_in, ["2026-10-14", [depth, 24], "0.0", "0"])
        lists.imported("/inspections/rain/import/", f"date,inches\n2026-10-13,{depth}\n", "inspector")
    assert list(RainReading.objects.values_list("state", "thousandths_in")) == [("measured", 800)] * 2


def test_an_inspection_logged_before_a_rain_was_known_does_not_meet_its_duty(hill, on):
    do("Hill", "applicant", "inspected", note="A dry morning.")
    on("2026-10-15")
    gauge("2026-10-14", "1.1")
    assert (after_rain(), doubts()) == ([], [("2026-10-14", "inspected")])
    gauge("2026-10-14", "1.1", ended="22:00")
    assert (after_rain(), doubts()) == ([("2026-10-15", "open")], [])


@pytest.mark.parametrize(
    ("status", "answer", "words"),
    [
        (200, {"error": "no data available"}, "no data available"),
        (200, [1], "could not be read"),
        (503, {}, "503"),
    ],
)
def test_when_acis_fails_the_days_stay_missing_and_the_page_says_why(hill, stand_in, status, answer, words):
    stand_in.status, stand_in.answer = status, answer
    send(client_of("director"), "/inspections/rain/station/", station="470000")
    acis.fetch_if_due()
    assert (words in rain_feed().error, RainReading.objects.count()) == (True, 0)
    assert "could not be fetched" in client_of("clerk").get("/inspections/rain/").text


def test_a_permittee_reads_back_what_their_log_found(hill):
    url = f"/public/log/{links.grant(None, LOG_LINK, hill.case.pk, 5)}/"
    hill.visit(
        0, "permittee", inspector="A foreman", phase="Grading", result_1="deficient", note_1="It is torn."
    )
    page = client_of(None).get(url).text
    assert re.search(r"Silt fence[^<]*<strong>needs work</strong>\. It is torn\.", page)
