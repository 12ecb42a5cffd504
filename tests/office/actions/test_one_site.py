"""A site with both permits, as each person on it sees it."""

from dataclasses import replace
from datetime import date, timedelta

import pytest

from outfall.core.errors import InputError
from outfall.office.base.municipality.models import Fee
from outfall.office.base.municipality.pack import set_value
from outfall.office.base.records.audit import record
from outfall.office.cases.permits.assessment import assess
from outfall.office.cases.permits.models import Case
from outfall.office.demo.sites import uploads
from outfall.office.demo.story import Story
from outfall.office.pages.permits.cases import _plan_ends_late
from tests.office.support.billing import seen
from tests.office.support.crawling import sheet
from tests.office.support.people import client_of, person
from tests.office.support.sites import PRAIRIE, open_office, site, url_of
from tests.sites import example

CHECKED = {"confirmed": "Invented 1"}


@pytest.fixture
def permits(empty):
    open_office(PRAIRIE)
    erosion = site("Mill", "erosion", 2).permitted(60)
    case = record(None, "Started", Case(project=erosion.case.project, permit="stormwater"))
    return erosion, Story(case, erosion.people).permitted(60)


def start(story):
    story.do(20, "applicant", "start-notice", planned="2026-10-09", each_permit=True)
    return story.do(5, "applicant", "work-started", each_permit=True)


def test_one_notice_and_one_start_count_for_both(permits):
    erosion, stormwater = permits
    assert f"Record it on {stormwater.file.case.label} too" in seen(
        f"{url_of(erosion)}do/start-notice/", "applicant"
    )
    start(erosion)
    for story in permits:
        now = story.file.standing
        assert [duty.state for duty in now.duties if duty.id == "start_notice"] == ["done"]
        assert now.has_had("work_started")


def test_what_the_other_permit_refuses_is_recorded_on_neither(permits):
    erosion, stormwater = permits
    stormwater.do(10, "director", "find-violation", ground="conditions_broken", note="Mud.")
    stormwater.do(10, "director", "stop-work", reasons="Mud.", **CHECKED)
    stormwater.do(2, "director", "retract", reasons="Cleaned.")
    with pytest.raises(InputError, match=f"For {stormwater.file.case.label}"):
        erosion.do(0, "applicant", "work-started", on="2026-10-06", each_permit=True)
    assert not erosion.file.standing.has_had("work_started")


def test_a_stop_work_order_shows_wherever_the_site_does_until_it_is_retracted(permits):
    erosion, stormwater = permits
    start(erosion).do(2, "inspector", "find-violation", ground="conditions_broken", note="Mud.")
    erosion.do(2, "director", "stop-work", reasons="Mud.", **CHECKED)

    def showing():
        pages = {
            "applicant": ("/", url_of(stormwater), f"/projects/{erosion.case.project_id}/"),
            "inspector": ("/cases/", "/inspections/?q=mill", f"/inspections/visit/{stormwater.case.pk}/"),
        }
        texts = [client_of(role).get(address).text for role, own in pages.items() for address in own]
        listed = [row["Work stopped"] == "Yes" for row in sheet("/cases/")]
        return {
            *listed,
            *("Work stopped</span>" in text or "order stands on this site" in text for text in texts),
        }

    assert showing() == {True}
    erosion.do(0, "director", "retract", reasons="Cleaned.")
    assert showing() == {False}
    assert "Record it when work resumes" in seen(url_of(erosion), "applicant")


def test_the_final_inspection_asks_about_the_practices(permits):
    erosion, stormwater = permits
    start(erosion)
    visit = f"/inspections/visit/{stormwater.case.pk}/"
    assert "Silt fence" in client_of("inspector").get(visit).text
    stormwater.do(1, "clerk", "as-builts", uploads("As built"), engineer="An engineer")
    page = client_of("inspector").get(visit).text
    assert ("trash rack" in page, "Silt fence" in page) == (True, False)


def test_a_reported_fee_does_not_hide_a_request(empty):
    open_office(PRAIRIE)
    story = site("Mill", "erosion", 2)
    record(
        None,
        "Set a fee",
        Fee(
            permit="erosion",
            name="Review",
            cents=35_000,
            resolution="Invented",
            in_force_from=date(2020, 1, 1),
        ),
    )
    story.submit(5, payer="applicant").do(2, "reviewer", "request-information", text="Where is the pad?")
    assert "Your turn: send the information" in seen("/", "applicant")


@pytest.mark.parametrize(("ago", "late"), [(40, False), (0, True)])
def test_an_appeal_out_of_time_is_said_to_be(permits, ago, late):
    erosion = permits[0]
    set_value(
        person("director"),
        "enforcement.clock.appeal",
        {"days": 30, "counted": "calendar"},
        "Invented 2",
        date(2020, 1, 1),
    )
    decision = f"approved {erosion.file.latest('approved').date}"
    erosion.do(ago, "clerk", "appeal", decision=decision, name="A neighbor", grounds="Mud.")
    assert ("It was filed late" in seen(url_of(erosion), "director")) == late


def test_a_case_says_when_its_plan_outlasts_the_permit(empty):
    open_office(PRAIRIE)
    plan = example("construction")
    story = site("Mill", "erosion", 2).submit(9, plan).complete(8)
    last = max(area["stabilized"] for area in plan["construction"]["areas"])
    found = assess(story.file, story.file.plan)
    for expires, expected in ((last, None), (last - timedelta(1), last)):
        file = story.file
        file.standing = replace(file.standing, expires=expires)
        assert _plan_ends_late(file, found) == expected
