"""An office that starts with no ordinance, and is given one by its answers. Sites and parcels are invented."""

import re
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest
from playwright.sync_api import expect

from outfall.billing.credits import credit_pct
from outfall.billing.disputes import last_day_to_appeal
from outfall.billing.parcels import Credit
from outfall.office.actions.permit.deadlines import StartDeadline
from outfall.office.base.accounts.accounts import setup_link
from outfall.office.base.municipality.models import PackValue
from outfall.office.base.municipality.pack import office_ordinance, office_rules, set_value
from outfall.office.base.records.audit import record
from outfall.office.cases.permits.case_file import CaseFile
from outfall.office.cases.permits.models import Case, Project
from outfall.office.pages.ordinance.topic import example_lot
from outfall.office.workbench import jobs
from outfall.ordinance.keys.disputes import APPEAL_TO
from outfall.ordinance.loader import load_ordinance
from outfall.packtest.runner import run_cases
from outfall.plan_review.applicability import applies
from outfall.plan_review.review import review
from outfall.site.model import parse_site
from tests.office.support.axe import faults
from tests.office.support.bench import Bench
from tests.office.support.crawling import OUR_OWN_WORDS, crawl, words_of
from tests.office.support.people import PASSWORD, client_of, do, marks, person, send
from tests.office.support.processes import working
from tests.office.workbench.editing import Editor
from tests.support import EXAMPLES

TOPICS = "/settings/our-ordinance/"


def test_tucker_is_set_up_and_a_site_that_fails_retention_is_sized(empty, window):
    """Ch. 22, art. VI. The rain is that of the example export, and not Tucker's."""
    director = window().go(setup_link())
    director.send({"Name": "The director", "E-mail": "director@demo.invalid", "Password": PASSWORD})
    director.sees("step 1 of").send({"municipality's name": "City of Tucker"})
    director.send({"by answering questions": True})
    director.send({"Stormwater": "Ch. 22, Art. VI", "In force from": "2020-10-13"})
    limits = {"land disturbed": "43,560", "impervious surface added": "5,000", "replaced counts too": True}
    director.send(limits | {"common plan": True}).sees("adds 4,999 sq ft of impervious surface")
    found = faults(director, "ordinance-thresholds")
    director.click("Next").send(
        {"Atlas 14 export": EXAMPLES / "models/atlas14.csv", "distribution": "Type II"}
    )
    director.click("Next").send({"25-year": True, "100-year": True}).sees("Not met")
    rest = {"treat the rest of": "1.2", "from that rest": "80"}
    # Schueler: (0.05 + 0.009 x 65) x 2 ac x 3,630 cu ft to an acre-inch.
    director.click("Next").send({"Inches of rain to retain": "1"} | rest).sees("4,610 cu ft")
    director.go(TOPICS).click("Go on with setting up").sees("Office days").click("Skip this step")
    menu = director.go("/").page.get_by_role("navigation", name="Main").inner_text()
    assert ("Workbench" in menu, "Billing" in menu) == (True, False)

    bench = Bench(director.go("/workbench/").click("Start an empty site")).saved()
    bench.fill({"Project name": "Store", "Land use": "Commercial", "Site area": "2", "Land disturbed": "2"})
    bench.go("Before development").press("Add a catchment").fill({"Time of concentration": "15"})
    bench.fill({"Surface": "Woods good", "Soil": "C", "Area": "2"}, "Cover 1")
    bench.go("Soil borings").press("Add a boring").fill({"Ground surface": "104", "Measured rate": "1"})
    bench.fill({"Down to": "85", "Texture": "Sandy loam"}, "Horizon 1")
    bench.go("After development").press("Add a catchment")
    bench.paste(bench.field("Surface", "Cover 1"), "Parking\t\t1.3\r\nLawn\tC\t0.7\r\n")
    bench.go("After development").says("Does not comply").window.sees("4,610 cu ft", "#open-findings")
    bench.press("Infiltration basin").window.sees("Volume retained", "#open-findings")
    bench.fill({"Infiltration rate": "0.5", "Boring under it": "B1"}).says("Does not comply")
    bench.page.get_by_role("button", name="Size this for me").click()
    with working(jobs.JOBS):
        expect(bench.page.get_by_text("A size was found")).to_be_visible(timeout=120_000)
    director.click("Use these sizes")
    bench.saved().says("Complies")
    assert not re.search("Wis|WDNR|NR 151", bench.page.locator("main").text_content())
    assert found == []


def answer(topic, **answers):
    client, url = client_of("director"), f"{TOPICS}{topic}/"
    cited = {"citation": "Invented 4", "start": "2020-01-01"}
    response = client.post(url, marks(client, url) | cited | answers, follow=True)
    return words_of(response.text)


def begin(*parts):
    director = client_of("director")
    send(director, "/settings/ordinance/", pack="defaults")
    send(director, f"{TOPICS}parts/", start="2020-01-01", **dict.fromkeys(parts, "Invented 4"))
    return director


def row(stem, place, **parts):
    return {f"{stem}-{place}-{name}": value for name, value in parts.items()}


FEES = {
    "every": "month",
    "per": "month",
    **row("class", 1, name="Home", uses=["single_family"], way="parcel", dollars="4.50"),
    **row("class", 2, name="Shop", uses=["nonresidential"], way="acre", dollars="20", factor="0.8"),
    **row("class", 3, name="Flats", uses=["multifamily"], way="lot_tier", tiers="20,000: $9\nover: $14"),
}


def test_every_topic_is_worked_and_kept_as_cases_that_pass(empty, tmp_path):
    director = begin("stormwater", "erosion", "utility", "enforcement")
    said = answer("thresholds", disturbed="10,000", erosion="4000", special="It is a fueling station.")
    assert "disturbs 9,999 sq ft It needs no stormwater permit" in said
    assert "disturbs 4,000 sq ft It needs the erosion control permit" in said
    assert "3.5 in of rain" in answer("storms", distribution="II", depth_2="3.5", depth_100="7")
    assert "at most 0.30 cfs" in answer("peaks", **row("release", 1, name="All", storm="100", rate="0.15"))
    # 1.3 ac x 3,630 x 1 in.
    assert "4,719 cu ft" in answer("volumes", treat_rain="1", treat_method="impervious_area")
    assert "Keep a buffer" in answer("requirements", **row("rule", 1, name="Buffer", text="Keep a buffer."))
    assert "November 13, 2026" in answer("clocks", stormwater_decision="30", stormwater_counted="calendar")
    said = answer("fees", **FEES)
    assert [charge for charge in ("$4.50", "$16.00", "$14.00") if charge not in said] == []
    public = words_of(client_of(None).get("/public/fees/").text)
    assert "Shop $20.00 each month for each acre, times 0.8." in public

    (path := Path(tmp_path / "ours.toml")).write_bytes(
        director.get("/settings/ordinance/download/").getvalue()
    )
    results = list(run_cases(load_ordinance(path)))
    assert len(results) > 10
    assert [result for result in results if not result.passed] == []


@pytest.mark.parametrize(
    ("topic", "answers", "words"),
    [
        ("storms", {"distribution": "II", "depth_2": "7", "depth_100": "3"}, "A rarer storm has less rain"),
        ("fees", FEES | {"class-3-tiers": "small: cheap"}, "is not a tier"),
        ("fees", FEES | {"class-4-dollars": "3"}, "is blank"),
        ("fees", FEES | row("credit_kind", 1, name="Pond"), "the most that all credits may take off"),
        (
            "fees",
            FEES | {"credit": "50"} | row("credit_kind", 1, name="Pond", bands="half"),
            "is not understood",
        ),
        ("requirements", row("rule", 1, name="Buffer"), "Say what 'Buffer' requires"),
    ],
)
def test_an_answer_that_cannot_be_used_changes_nothing(empty, topic, answers, words):
    begin("stormwater", "utility")
    assert words in answer(topic, **answers)
    assert not PackValue.objects.exists()


def test_a_case_carries_the_towns_own_requirement_and_deadline(empty):
    director = begin("stormwater")
    answer("thresholds", disturbed="10,000")
    answer("requirements", **row("rule", 1, name="Buffer", text="Keep a buffer."))
    answer("clocks", **row("period", 1, name="Name a contact", length="30", counted="calendar"))
    facts = {"name": "Store", "address": "1 Elm Street", "applicant": "An owner", "mailing_address": "Box 1"}
    land = {"unit": "ac", "disturbed_sqft": "2", "added_impervious_sqft": "1", "land_use": "commercial"}
    sent = send(director, "/projects/new/", **facts, **land, kind="new", activity="development")
    assert sent.status_code == 302, words_of(sent.text)
    director.post(f"{sent.url}apply/stormwater/")
    do("Store", "director", "submit")
    url = f"/cases/{Case.objects.get().pk}/"
    assert "Keep a buffer. A reviewer has yet to record this" in words_of(director.get(url).text)
    clock = re.search(r'name="clock" value="([^"]+)"', director.get(f"{url}do/start-deadline/").text)[1]
    do("Store", "director", "start-deadline", clock=clock)
    assert "Name a contact Nov 13, 2026" in words_of(director.get("/").text)


@pytest.mark.parametrize("part", ["stormwater", "utility"])
def test_what_the_ordinance_lacks_is_absent_and_no_page_names_a_key(empty, part):
    everyone = person("director")
    everyone.roles = ["director", "administrator"]
    everyone.save()
    begin(part)
    pages = [
        page for role, start in (("director", "/"), (None, "/public/")) for page in crawl(role, start, 1)
    ]
    assert [(address, words[-300:]) for address, status, words in pages if status != 200] == []
    assert [
        (address, found[0]) for address, _, words in pages if (found := OUR_OWN_WORDS.search(words))
    ] == []
    opened = {address for address, *_ in pages}
    assert ("/workbench/" in opened, "/billing/" in opened) == (part == "stormwater", part == "utility")


@pytest.mark.parametrize(("units", "required"), [(0, True), (1, False), (2, False), (3, True)])
def test_only_a_house_or_a_duplex_is_exempt_as_one(empty, units, required):
    begin("stormwater")
    answer("thresholds", disturbed="10,000", one_house="on")
    site = parse_site({"project": {"land_use": "residential", "dwelling_units": units, "disturbed_ac": 3}})
    assert applies(site, office_ordinance(), date(2026, 10, 14))[1].required is required


def test_a_ponds_depth_includes_its_pool(empty):
    begin("stormwater")
    answer("requirements", **row("rule", 1, name="Fence", text="Fence it.", reach="ponds", deeper="4"))
    assert PackValue.objects.get().value[0]["when"] == "depth_ft > 4"


def test_the_workbench_can_say_that_no_circumstance_holds(empty):
    begin("stormwater")
    answer("thresholds", disturbed="10,000", special="It is a fueling station.")
    editor = Editor.of_text("[project]\ndisturbed_sqft = 100\n")
    editor.post({"f.project.circumstances": ["(none)"]})
    assert editor.site["project"]["circumstances"] == []


@pytest.mark.parametrize(
    ("customer", "reduction", "earned"),
    [("Shop", "39.9", 0), ("Shop", "40", 10), ("Shop", "80", 10), ("Shop", "80.1", 25), ("Home", "90", 0)],
)
def test_a_kind_of_credit_goes_by_its_bands_its_cap_and_the_class(empty, customer, reduction, earned):
    begin("utility")
    pond = row("credit_kind", 1, name="Pond", most="25", bands="40%: 10%\nOver 80: 30", figure="tss")
    answer("fees", **FEES, credit="50", **pond, **row("class", 1, no_credit="on"))
    claimed = Credit(kind="Pond", reduction_pct=Decimal(reduction))
    assert credit_pct([claimed], customer, office_rules())[0] == earned


@pytest.mark.parametrize(("paved_ac", "excused"), [(0.8, True), (0.81, False)])
def test_removing_pavement_stands_in_for_retention(empty, paved_ac, excused):
    """As in Brunswick's 22A-70: a fifth less impervious area."""
    begin("stormwater")
    answer("thresholds", disturbed="10,000")
    answer("volumes", retain_rain="1.2", retain_method="schueler", cut_pct="20")
    site = example_lot(date(2026, 10, 14))
    site["project"]["kind"] = "redevelopment"
    for condition, paved in (("pre", 1), ("post", paved_ac)):
        lawn = {"surface": "open_space_good", "soil": "C", "area_ac": 2 - paved}
        site[condition]["catchments"][0]["covers"] = [{"surface": "parking", "area_ac": paved}, lawn]
    findings = review(parse_site(site), office_ordinance(), date(2026, 10, 14)).findings
    failed = [one.id for one in findings if one.id.startswith("retention") and one.status == "not_met"]
    assert bool(failed) != excused


def test_nothing_is_offered_that_the_ordinance_has_no_use_for(empty):
    director = begin("stormwater", "utility")
    periods = [{"name": "Decide the credit", "days": 30}]
    set_value(person("director"), "utility.clock.others", periods, "Invented 9", date(2020, 1, 1))
    design = director.post("/workbench/").url
    assert "Project name" in director.get(design, follow=True).text
    assert "Waukesha" not in director.get(design, follow=True).text
    case = Case(project=Project(name="Store"), permit="stormwater")
    record(None, "Saved", case.project)
    record(None, "Saved", case)
    assert StartDeadline.blocked(CaseFile.of(case)) == "The ordinance has no other periods."


def test_a_utility_alone_has_its_own_appeal_and_no_engineering(empty):
    director = begin("utility")
    answer("fees", **FEES, appeal="30", appeal_to="the City Council")
    rules = office_rules()
    assert (last_day_to_appeal(rules, withdrawn=False), rules[APPEAL_TO]) == (
        date(2026, 11, 13),
        "the City Council",
    )
    assert "Plan review" not in words_of(director.get("/settings/values/").text)
    board = words_of(director.get("/reports/2026/board/").text)
    assert ("ERUs in the year's last run" in board, "Permits issued" in board) == (True, False)
