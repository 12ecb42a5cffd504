"""A paper application with two PDFs, at the reviewer's desk."""

import io
import re

import pypdfium2
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils.datastructures import MultiValueDict
from PIL import Image
from playwright.sync_api import expect
from pytest import approx

from outfall.office.base.records.files import path_of
from outfall.office.cases.desk.models import Pin, Recheck, StandardComment
from outfall.office.cases.permits.assessment import assess
from outfall.office.demo.story import Story
from outfall.office.runtime.worker import work_off
from outfall.office.workbench.models import Design
from tests import reports
from tests.office.support.billing import finished, post, refused, seen
from tests.office.support.people import client_of, do, file_of, pdf_text, person

NAME = "Paper lot"
ON_SCREEN = """async ([x, y]) => {
    const { map } = await import("/static/desk/sheet.js");
    const point = map.latLngToContainerPoint([-y, x]), box = map.getContainer().getBoundingClientRect();
    return [box.x + point.x, box.y + point.y];
}"""


def draft():
    return Story.of({role: person(role) for role in ("clerk", "reviewer", "director")}, NAME, "stormwater", 3)


def uploads(**files):
    return MultiValueDict(
        {"drawings": [SimpleUploadedFile(f"{name}.pdf", content) for name, content in files.items()]}
    )


def received(**files):
    draft().do(0, "clerk", "upload", uploads(**files)).do(0, "clerk", "submit")
    work_off()
    return file_of(NAME)


def sheet_url(file, name, sheet=1):
    return f"/cases/{file.case.pk}/files/{next(one.pk for one in file.plan.files if one.name == name)}/sheets/{sheet}/"


def click_sheet(window, *points):
    expect(window.page.locator("#sheet")).to_have_attribute("aria-busy", "false")
    window.page.locator("#sheet").scroll_into_view_if_needed()
    for point in points:
        window.page.mouse.click(*window.page.evaluate(ON_SCREEN, point))
    return window


def test_from_paper_to_a_disapproval_and_a_corrected_version(village, window, tmp_path):
    # The pond was run with a 3-inch orifice, and the report was then changed to show the 6 inches that are drawn.
    doctored = [page.replace('3.0" Vert', '6.0" Vert') for page in reports.invented()]
    (tmp_path / "report.pdf").write_bytes(reports.as_pdf(doctored))
    (tmp_path / "plans.pdf").write_bytes(
        reports.plan_set(["C1 Title and index", "C2 Grading and outlet details"])
    )
    case, clerk, reviewer = f"/cases/{draft().case.pk}/", window("clerk"), window("reviewer")
    clerk.go(case).click("Add plans to the draft").page.get_by_label("Plans and other").set_input_files(
        [tmp_path / "plans.pdf", tmp_path / "report.pdf"]
    )
    clerk.send().do(case, "Submit the application")

    finished(reviewer.go(case).click("HydroCAD report")).sees("figures that do not follow", "#outcome")
    reviewer.sees("its primary outlets pass").fill({"What kind of practice": "Wet pond"})
    finished(reviewer.click("Make the full review")).click("See its findings").sees(
        "site in the applicant's report"
    ).sees("HydroCAD")
    peak = next(
        f for f in assess(file_of(NAME), file_of(NAME).plan).findings if f.id == "peak_discharge/1L/2-yr"
    )
    assert (peak.applicant.program, peak.applicant.flagged) == ("HydroCAD", True)

    reviewer.click("Open its sheets (plans.pdf)").click("Next").sees("sheet 2 of 2")
    click_sheet(reviewer.fill({"Set the scale": True}), (144, 1584), (864, 1584)).fill(
        {"true length": "200"}
    ).click("Save it")
    assert float(
        re.search(r"One inch is ([\d.]+) ft", reviewer.page.locator("h1").inner_text())[1]
    ) == approx(20, rel=0.02)
    click_sheet(reviewer.fill({"Measure an area": True}), (720, 288), (1080, 288), (1080, 1008), (720, 1008))
    reviewer.fill(
        {"What it is": "Building", "Hold it against": "After development, 1S: Roofs, HSG C (0.500 ac)"}
    ).click("Save it").sees("Differs")
    assert float(
        re.search(r"([\d,]+) sq ft", reviewer.page.locator("td.number").inner_text())[1].replace(",", "")
    ) == approx(20_000, rel=0.04)
    click_sheet(reviewer, (900, 600)).page.get_by_label("Comment", exact=True).fill(
        "Show the orifice's plate."
    )
    reviewer.fill({"section that it rests on": "256-20A(4)", "Keep it in the library": True}).click(
        "Save it"
    ).sees("Comment 1 is pinned")

    director = window("director").do(case, "Disapprove", {"Mailed": True})
    letter = director.downloads("Disapproval")
    assert re.search(r"The report: printed results, 1P: .* See page 5 of report.pdf", letter)
    assert "Sheet 2 of plans.pdf: Show the orifice's plate. (256-20A(4))" in letter
    marked = pypdfium2.PdfDocument(path_of(file_of(NAME).case.documents.get().marked_up))
    assert (len(marked), marked[0].get_size(), marked[0].render().to_pil().getpixel((900, 585))[:3]) == (
        1,
        (2592, 1728),
        (181, 9, 9),
    )
    assert re.search(
        "Grading and outlet.*orifice's plate", " ".join(marked[0].get_textpage().get_text_range().split())
    )

    (tmp_path / "report rev 1.pdf").write_bytes(reports.as_pdf(reports.invented()))
    (tmp_path / "plans.pdf").write_bytes(
        reports.plan_set(["C1 Title and index", "C1a Demolition", "C2 Grading and outlet details"], 109)
    )
    clerk.go(case).click("Send answers or revised plans").page.get_by_label(
        "Plans and other"
    ).set_input_files([tmp_path / "plans.pdf", tmp_path / "report rev 1.pdf"])
    clerk.send()
    assert file_of(NAME).plan.site_file is None
    finished(reviewer.go(case).click("HydroCAD report")).sees(
        "follow from the printed inputs. This is of report rev 1.pdf.", "#outcome"
    )
    finished(reviewer.click("Make the full review"))
    found = {finding.id: finding for finding in assess(file_of(NAME), file_of(NAME).plan).findings}
    assert (
        found["peak_discharge/1L/2-yr"].status,
        [name for name in found if name.startswith("recheck/")],
    ) == ("met", [])
    reviewer.go(case).click("Sheet 3 of plans.pdf").sees("From the last version", "#pins").page.get_by_text(
        "Lay it over another"
    ).click()
    reviewer.fill({"The other file": "Version 1: plans.pdf", "Its sheet": "2"}).click("Compare them").sees(
        "only on that one is red"
    )
    address = reviewer.page.locator("#sheet img").first.get_attribute("src").partition("part=")[0]
    overlay = Image.open(io.BytesIO(client_of("reviewer").get(f"{address}part=0,0,1,1,2592").content))
    assert [overlay.getpixel((x, 600)) for x in (720, 1080, 1112)] == [(0, 0, 0), (255, 0, 0), (0, 0, 255)]
    assert str(StandardComment.objects.get()) == "Show the orifice's plate. (256-20A(4))"


def test_a_difference_bars_approval_until_it_is_decided(village):
    file = received(
        report=reports.as_pdf([page.replace("0.800 98", "0.600 98") for page in reports.invented()])
    )
    finding = next(f for f in assess(file, file.plan).unresolved if f.standard == "recheck")
    file = do(NAME, "director", "decide-finding", finding=finding.id, ground="met", reason="A slip of OCR.")
    assert finding.id not in {f.id for f in assess(file, file.plan).unresolved}


def test_the_reviewer_adds_what_the_report_does_not_print_and_can_set_the_site_aside(village):
    file = received(report=reports.as_pdf(reports.invented()))
    page = f"/cases/{file.case.pk}/plans/1/recheck/"
    post(page, "reviewer", do="review")
    post(f"/cases/{file.case.pk}/plans/1/copy/", "reviewer")
    design = Design.objects.latest("pk")
    design.draft_json = design.draft_json.replace("{", '{"protective_areas": {"waters": []}, ', 1)
    design.save()
    post(f"/workbench/{design.pk}/use/", "reviewer")
    post(page, "reviewer", do="review")
    assert "[protective_areas]" in path_of(file_of(NAME).plan.site_file).read_text("utf-8")
    post(page, "reviewer", do="set-aside")
    assert (file_of(NAME).plan.site_file, file_of(NAME).plan.rebuilt) == (None, False)


def test_an_applicants_own_site_file_is_never_replaced(village):
    file = file_of("Grocery store")
    assert "has sent a site file" in refused(
        f"/cases/{file.case.pk}/plans/2/recheck/", "reviewer", do="review"
    )


def test_a_damaged_pdf_says_so_and_holds_up_nothing(village):
    file = received(plans=reports.plan_set(["C1"])[:900], report=reports.as_pdf(reports.invented()))
    assert "plans.pdf: The PDF is damaged" in seen(f"/cases/{file.case.pk}/plans/1/recheck/", "reviewer")
    assert Recheck.objects.latest("pk").result["outcome"] == "agrees"
    assert "The PDF is damaged" in client_of("reviewer").get(sheet_url(file, "plans.pdf")).text


def test_what_cannot_be_put_on_a_sheet(village):
    url = sheet_url(received(plans=reports.plan_set(["C1"])), "plans.pdf")
    for words, given in (
        ("scale first", {"tool": "length", "points": "1, 1\n90, 1"}),
        ("2592 across", {"tool": "comment", "points": "3000, 1", "text": "x"}),
        ("Write the comment", {"tool": "comment", "points": "30, 1"}),
        ("longer line", {"tool": "scale", "points": "1, 1\n1, 1", "feet": 10}),
    ):
        assert words in refused(url, "reviewer", **given)
    post(url, "reviewer", tool="scale", points="0, 0\n72, 0", feet=20)
    assert "sides cross" in refused(url, "reviewer", tool="area", points="0, 0\n9, 9\n0, 9\n9, 0")
    assert [
        client_of("clerk").get(f"{url}picture/?part={part}").status_code
        for part in ("0,0,1,1,9999", "1,0,0,1,500", "x")
    ] == [400] * 3
    assert not Pin.objects.filter(comment__case__project__name=NAME).exists()


def test_a_standard_comment_reaches_the_letter_with_its_citation(village):
    post("/cases/comments/", "reviewer", text="Show the overflow route.", citation="256-20A(3)")
    do("Grocery store", "reviewer", "comment", standard=StandardComment.objects.get().pk, text="Use arrows.")
    letter = do("Grocery store", "reviewer", "request-information").case.documents.last()
    assert "Show the overflow route. Use arrows. (256-20A(3))" in pdf_text(letter)
