"""An invented village: its settings, its parcels, and a year of cases in every state."""

from collections.abc import Callable
from datetime import date
from typing import Any

from django.db import transaction

from outfall.office.base.mail.models import Message
from outfall.office.base.municipality.models import Fee, municipality
from outfall.office.base.people.models import ROLES, User
from outfall.office.base.records.audit import record
from outfall.office.base.web.setup_steps import STEPS
from outfall.office.cases.permits.models import Case
from outfall.office.demo import arrears, desk, field, land, reporting, system, utility, workbench
from outfall.office.demo.sites import pond_site, uploads
from outfall.office.demo.story import CHECKED, Story, days_ago
from outfall.office.pages.people.sign_in_views import DEMO_DOMAIN
from outfall.office.parcels.models import Addition, Parcel
from outfall.office.runtime import clock

LONG_AGO = date(2020, 4, 1)


def _people() -> dict[str, User]:
    people = {role: User(email=f"{role}@{DEMO_DOMAIN}", name=f"Demo {role}", roles=[role]) for role in ROLES}
    for person in people.values():
        person.set_unusable_password()
        record(None, "Added a person", person)
    return people


def _settings() -> None:
    office = municipality()
    office.name, office.pack = "Village of Sample Creek (invented)", "denmark-wi"
    office.letterhead = "Department of Public Works\n1 Alder Street, Sample Creek"
    # So that both kinds of permit, waivers and forfeitures can be shown.
    borrowed = {"adopt": "prairie-du-sac-wi", "citation": "Invented ordinance 1", "from": str(LONG_AGO)}
    office.articles = {"erosion": borrowed, "enforcement": borrowed}
    office.steps_done = [
        step for step in STEPS if step not in ("rain", "values", "mail-server", "backup-key", "backups")
    ]
    record(None, "Changed settings", office)
    for permit, dollars, per_acre in (
        ("erosion", 100, 0),
        ("stormwater", 400, 50),
        ("stormwater_plan", 150, 0),
    ):
        amounts = {"cents": dollars * 100, "cents_per_acre": per_acre * 100}
        record(
            None,
            "Set a fee",
            Fee(
                name="Application fee",
                permit=permit,
                resolution="Invented resolution 1",
                in_force_from=LONG_AGO,
                **amounts,
            ),
        )


def _parcels() -> None:
    for number, address, box in land.lots():
        owner = f"Invented owner {number.removeprefix('SC-')}"
        record(
            None,
            "Saved a parcel",
            Parcel(parcel_id=number, address=address, owner=owner, outline=land.outline(box)),
        )


def _stormwater_cases(people: dict[str, User]) -> None:
    def case(name: str, acres: float, online: bool = False) -> Story:
        return Story.of(people, name, "stormwater", acres, online=online)

    clinic = (
        case("Clinic and parking", 3.2, online=True).permitted(350, pond_site(3.2, 0.03, 3)).start(330, 298)
    )
    with days_ago(120):
        finished = municipality().today()
    clinic.do(115, "applicant", "completion-notice", what="The wet pond.", completed=finished)
    clinic.do(
        100,
        "applicant",
        "as-builts",
        uploads("As built", pond_site(3.2, 0.028, 3)),
        engineer="An invented engineer",
    )
    clinic.do(90, "inspector", "pass-inspection", note="The pond and its outlet are as drawn.")
    case("Cold storage building", 6).permitted(240).start(222, 190).do(
        12, "applicant", "as-builts", uploads("As built"), engineer="An invented engineer"
    )
    yard = case("Truck yard", 4).permitted(200).start(184, 150)
    yard.do(30, "inspector", "violation", reasons="The pond's outlet is not as approved.").do(
        16, "director", "suspend", reasons="The outlet was not put right."
    )
    case("Car wash", 1.4).submit(170).do(150, "applicant", "withdraw", note="The sale fell through.")
    case("Feed mill addition", 2).submit(75).complete(70).do(
        52, "director", "disapprove", reasons="The pond is too small to hold the 2-year peak."
    )
    case("Storage units", 2.5).submit(41).complete(37)
    grocery = case("Grocery store", 5, online=True).submit(44, pond_site(5, 0.011, 14)).complete(40)
    grocery.do(
        36, "reviewer", "comment", text="The 1- and 2-year peaks rise at the ditch. Narrow the orifice."
    )
    grocery.do(36, "reviewer", "request-information", text="Show the overflow route on the grading sheet.")
    answers: dict[str, Any] = {
        "answer_1": "The orifice is now 6 inches.",
        "answer_2": "It is on sheet C4.",
        "note": "Narrower outlet.",
    }
    claimed = {"applicant_results": [{"finding": "tss/new", "program": "WinSLAMM (invented)", "value": 81}]}
    revised = uploads("Revised plans", pond_site(5, 0.011, 6) | claimed)
    grocery.do(25, "applicant", "resubmit", revised, **answers)
    case("Fire station", 2.2, online=True).submit(14, pond_site(2.2, 0.03, 3)).complete(9).approve(
        1, served="later", conditions="Call for an inspection before the outlet is backfilled."
    )
    case("Senior apartments", 3).submit(12).do(
        8, "reviewer", "incomplete", missing=["agreement", "plan.costs"]
    )
    case("Bank branch", 1.2).submit(20).complete(16).approve(3)
    case("Garden center", 2, online=True).draft(2, pond_site(2, 0.01, 10))


def _other_cases(people: dict[str, User]) -> None:
    def case(name: str, acres: float, online: bool = False) -> Story:
        return Story.of(people, name, "erosion", acres, online=online, paved=0.1)

    case("Garage and drive", 0.15).permitted(300).start(284, 276).inspect(270, 256).do(
        252, "inspector", "stabilized", cover=85
    )
    case("Ball field grading", 0.8).permitted(215).start(198, 190).inspect(184, 177).do(
        175, "applicant", "work-paused"
    )
    case("Trail extension", 0.6).permitted(160).start(140, 132).inspect(126, 112).do(
        110, "applicant", "work-paused"
    )
    fill = case("Fill behind the shop", 0.4).permitted(100).start(84, 76).inspect(70, 63)
    fill.do(58, "inspector", "violation", reasons="There is no silt fence.").do(
        57, "applicant", "work-paused"
    )
    fill.do(50, "director", "revoke", reasons="The plan is not being followed.", confirmed=CHECKED)
    pad = case("Playground", 0.5, online=True).permitted(50).start(34, 26).inspect(20, 6)
    pad.do(1, "applicant", "rain", inches="0.8")
    case("Shed pad", 0.12, online=True).submit(4, payer="applicant")
    case("Vacant lot", 0.3).complaint(2, "Grading, with mud tracked onto the street.")
    patio = Story.of(people, "Warehouse apron", "stormwater_plan", 0.4, online=True, paved=0.6)
    if parcel := patio.case.project.parcel:
        record(
            None,
            "Recorded an addition",
            Addition(
                parcel=parcel, on=date(2022, 6, 1), sqft=12_000, source="Invented building permit 22-14"
            ),
        )
    patio.submit(18).complete(15)


def _permits_on_paper(people: dict[str, User]) -> None:
    """Each invented project has one case. The truck yard is left to show work that lacks its other permit."""
    for case in Case.objects.exclude(lacks="").exclude(project__name="Truck yard"):
        story = Story(case, people)
        started = story.file.standing.last("work_started") or story.file.today
        note = "The other permit was issued on paper, and is in the file."
        story.do((story.file.today - started).days, "director", "settle-other-permit", note=note)


def build_if_empty(tell: Callable[[str], None] = lambda words: None) -> None:
    if User.objects.exists():
        return
    with transaction.atomic(), clock.set_to(clock.now()):  # or midnight could pass in the middle of a story
        tell("Building the invented village: its people, rules and parcels")
        with days_ago(360):
            people = _people()
            _settings()
            _parcels()
        parts = {
            "stormwater permits": _stormwater_cases,
            "erosion control permits": _other_cases,
            "inspections and enforcement": field.build,
            "designs": workbench.build,
            "bills": utility.build,
            "arrears": arrears.build,
            "the storm system": system.build,
            "plan sheets": desk.build,
            "reports": reporting.build,
            "applications on paper": _permits_on_paper,
        }
        for number, (name, build) in enumerate(parts.items(), 1):
            tell(f"{number} of {len(parts)}: {name}")
            build(people)
        Message.objects.all().delete()  # a year of notices that no server sent would only hide the new ones
