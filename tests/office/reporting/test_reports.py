"""The annual report as people use it: what they type, its page, PDF and workbook, and the board's summary."""

import io
import re
import zipfile
from collections import defaultdict
from datetime import date
from decimal import Decimal

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from pypdf import PdfReader
from python_calamine import CalamineWorkbook

from outfall.office.arrears import certifying
from outfall.office.arrears.models import Item
from outfall.office.base.mail.outbox import link
from outfall.office.base.municipality.models import Municipality, municipality
from outfall.office.cases.permits.models import Payment
from outfall.office.reporting import agenda, board
from outfall.office.reporting.models import Filing, LogEntry, Year
from outfall.office.reporting.report import AnnualReport
from outfall.office.utility.models import Run
from tests.office.support.markup import one_line
from tests.office.support.people import client_of, marks, pdf_text, person, send

LOADS = {"program": "A model 1.0", "author": "A consultant", "run_on": "2025-02-01"}


@pytest.fixture
def town(empty):
    Municipality.objects.create(pk=1, name="Village of Trial", pack="denmark-wi")


def fetched(url, role="director"):
    return b"".join(client_of(role).get(url).streaming_content)


def sheets(content):
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    return {name: book.get_sheet_by_name(name).to_python()[1:] for name in book.sheet_names}


def table(year, title):
    section = next(section for section in AnnualReport(year).sections if section.title == title)
    return {label: [cell.words for cell in cells] for label, cells in section.rows}


def swept(on="2025-05-01", **more):
    return send(
        client_of("inspector"), "/reports/logs/sweeping/add/", **{"on": on, "what": "Elm Street", **more}
    )


def test_from_a_log_entry_to_the_filed_report_in_a_browser(town, window):
    director = window("director").go("/reports/").click("Street sweeping").click("Add an entry")
    director.send({"Date": "2025-05-01", "Streets or route": "Elm Street", "Curb miles": "1,012.5"})
    director.go("/reports/").click("Report for 2025").sees("not the state's form").click("1,012.5")
    director.sees("1,012.5 in 2025").sees("1 in all").click("Elm Street").sees("Logged by Demo director")
    director.do("/reports/2025/", "Enter the budget", {"Public education: spent": "$1,200.50"})
    director.click("Write the narrative").send({"Changes planned": "More sweeping."})
    director.click("Record that it is filed").send({"confirmation number": "A-17"}).sees("as A-17")
    text = director.downloads("the PDF as filed")
    assert [words in text for words in ("swept 1,012.5", "$1,200.50", "More sweeping.")] == [True] * 3


def test_every_number_opens_records_that_add_up_to_it_and_each_record_opens(village):
    director, report, opened = client_of("director"), AnnualReport(2026), {}
    page = director.get("/reports/2026/").text + director.get("/reports/2026/board/").text
    figures = report.figures | board.figures(report)
    assert set(re.findall(r'"/reports/2026/records/([\w-]+)/"', page)) == set(figures)
    for key, figure in ((key, figure) for key, figure in figures.items() if figure.value):
        body = director.get(f"/reports/2026/records/{key}/").text.partition("<main")[2]
        links = re.findall(r'<td[^>]*><a href="([^"]+)"', body)
        amounts = re.findall(r'<td[^>]*class="number"[^>]*>([^<]+)<', body)
        assert (key, len(links)) == (key, min(figure.records.count(), 100))
        if figure.unit != "lb":  # loads are shown rounded
            total = sum(Decimal(re.sub("[$,]", "", a)) for a in amounts) if figure.amount else len(links)
            assert (key, total) == (key, figure.value)
        opened[figure.listing] = links[0]
    assert {director.get(link, follow=True).status_code for link in opened.values()} == {200}


def test_the_workbook_and_pdf_hold_the_pages_numbers_and_the_workbook_its_records(village):
    report, content = AnnualReport(2026), fetched("/reports/2026/workbook/")
    printed = fetched("/reports/2026/pdf/")
    book, text, sums = sheets(content), pdf_text(printed), defaultdict(float)
    for label, _, _, amount, _ in book["Records"]:
        sums[label] += amount
    assert sums == pytest.approx({f.label: float(f.value) for f in report.figures.values() if f.value})
    numbers = list(report.numbers())
    assert [row[3] for row in book["Report"]] == pytest.approx([float(n.cell.value) for n in numbers])
    xml = zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml").decode()
    links = re.findall(r'<hyperlink ref="D(\d+)" location="\'Records\'!A(\d+)"', xml)
    assert {
        report.figures[numbers[int(n) - 2].cell.key].label: book["Records"][int(r) - 2][0] for n, r in links
    } == {label: label for label in sums}
    for section in report.sections:
        for label, cells in section.rows:
            assert " ".join([label, *(cell.words for cell in cells)]).replace(" ", "") in text.replace(
                " ", ""
            )
    assert "This is not the state's form" in text
    pages = PdfReader(io.BytesIO(printed)).pages
    addresses = [note.get_object()["/A"]["/URI"] for page in pages for note in page.get("/Annots", ())]
    assert addresses == [link(number.cell.url) for number in numbers]
    assert b"pdfuaid" in printed


def test_the_boards_summary_is_one_page_and_its_money_is_what_stands(village):
    item = Item.objects.filter(certification__year=2025, kind="utility").earliest("pk")
    certified = sum(
        i.cents + i.added_cents for i in Item.objects.filter(certification__year=2025, kind="utility")
    )
    certifying.correct(person("clerk"), item, 100, "Paid.")
    certifying.correct(person("clerk"), item, 50, "Paid.")
    Run.objects.create(
        first_day=date(2026, 12, 1), last_day=date(2026, 12, 31), cents=999, by=person("clerk")
    )
    billed = sum(run.cents for run in Run.objects.all() if run.approved_on and run.first_day.year == 2026)
    paid = [p for p in Payment.objects.all() if p.state == "confirmed" and p.on.year == 2026]
    fees, funds = (sum(p.cents for p in paid if p.charge.kept_apart == apart) for apart in (False, True))
    money = {
        label: [cell.value * 100 for cell in cells]
        for label, cells in board.sections(AnnualReport(2026))[0].rows
    }
    assert money["To the tax roll: delinquent utility charges"] == [0, certified - 150]
    labels = (
        "Utility charges in approved runs",
        "Permit fees received",
        "Fees in lieu and impact fees, kept in their own funds",
    )
    assert [money[label][0] for label in labels] == [billed, fees, funds]
    assert all((billed, fees, funds))
    assert len(PdfReader(io.BytesIO(fetched("/reports/2026/board/pdf/"))).pages) == 1
    seen = [
        client_of(role).get("/reports/2025/records/roll-utility/").status_code
        for role in ("clerk", "inspector")
    ]
    assert seen == [200, 403]


def test_a_models_loads_stand_until_later_ones_and_the_reduction_is_never_rounded_up(town):
    reviewer = client_of("reviewer")
    upload = SimpleUploadedFile("model.txt", b"loads")
    send(
        reviewer,
        "/reports/2024/model/",
        **LOADS,
        tss_before_lb="100,000",
        tss_after_lb="80,040",
        upload=upload,
    )
    send(reviewer, "/reports/2026/model/", **LOADS, tss_before_lb="100,000", tss_after_lb="70,000")

    def reductions():
        return [table(year, "Pollutants")["Model: reduction"][0] for year in range(2023, 2027)]

    assert reductions() == ["Not entered", "19.9%", "19.9%", "30.0%"]
    assert table(2025, "Pollutants")["Model: removed (lb a year)"] == ["19,960", "Not entered"]
    send(
        reviewer,
        "/reports/2026/model/",
        **LOADS,
        tss_before_lb="100,000",
        tss_after_lb="70,000",
        struck_out="on",
    )
    assert (reductions()[-1], fetched("/reports/2024/model/file/")) == ("19.9%", b"loads")


@pytest.mark.parametrize(
    ("role", "url", "typed", "why"),
    [
        ("director", "2025/model", LOADS, "at least one pollutant"),
        ("director", "2025/model", {**LOADS, "tp_before_lb": "5"}, "give both loads"),
        ("director", "2025/model", {**LOADS, "tp_before_lb": "5", "tp_after_lb": "6"}, "Check their order"),
        ("clerk", "2025/model", {**LOADS, "tp_before_lb": "6", "tp_after_lb": "5"}, "required"),
        ("inspector", "2025/budget", {"map-spent": "5"}, "Only the director or clerk"),
        ("clerk", "2025/budget", {"map-spent": "1,5"}, "point for decimals"),
        ("director", "2026/file", {"on": "2026-10-14"}, "after 2026 ended"),
        ("director", "2025/file", {"on": "2026-10-15"}, "not in the future"),
        ("inspector", "logs/sweeping/add", {"on": "2026-10-15", "what": "x"}, "in the future"),
        (
            "inspector",
            "logs/education/add",
            {"on": "2026-10-01", "what": "x", "count": "2.5"},
            "decimal places",
        ),
    ],
)
def test_what_cannot_be_right_is_refused(town, role, url, typed, why):
    response = send(client_of(role), f"/reports/{url}/", **typed)
    assert (response.status_code, why in response.text) == (400, True)


def test_a_budget_is_totalled_carried_into_the_next_year_and_not_overwritten_unseen(town):
    clerk, director, url = client_of("clerk"), client_of("director"), "/reports/2025/budget/"
    stale = marks(director, url)
    send(clerk, url, **{"map-spent": "0", "post-spent": "10.05", "other-spent": "1,000", "post-next": "77"})
    assert "Someone changed this" in director.post(url, {**stale, "map-spent": "1"}).text
    budget = table(2025, "Budget")
    assert (budget["Total"], budget["Storm sewer map"][0]) == (
        ["$1,010.05", "Not entered", "$77.00"],
        "$0.00",
    )
    assert re.search(r'name="post-budget" value="77.00"', clerk.get("/reports/2026/budget/").text)


def test_a_year_that_is_not_over_says_so_in_place_of_the_filing_form(town):
    pages = [client_of("director").get(f"/reports/{year}/file/").text for year in (2025, 2026)]
    assert [('name="on"' in page, "from January 1" in page) for page in pages] == [
        (True, False),
        (False, True),
    ]


def test_a_filed_report_is_kept_and_every_later_change_is_shown(town):
    director = client_of("director")
    swept(miles="10")
    send(director, "/reports/2025/file/", on="2026-03-30")
    url = f"/reports/filed/{Filing.objects.get().pk}/workbook/"
    filed = fetched(url)
    assert "Changed since" not in director.get("/reports/2025/").text
    entry = f"/reports/entries/{LogEntry.objects.get().pk}/"
    send(director, entry, on="2025-05-01", what="Elm Street", miles="10", struck_out="on")
    send(director, "/reports/2025/budget/", **{"map-spent": "5"})
    changes = re.findall(
        r"<li> ([^<]+)\. Filed as ([^<]+), now <a[^>]+>([^<]+)", one_line(director.get("/reports/2025/"))
    )
    assert changes == [
        ("Pollution prevention: Curb miles swept", "10", "0"),
        ("Budget: Total, Spent 2025", "Not entered", "$5.00"),
    ]
    assert fetched(url) == filed


def test_the_next_unfiled_report_is_on_the_agenda(town, on):
    def due():
        return [(str(item.due), item.where) for item in agenda.items(municipality().today())]

    person("director")
    assert due() == [("2027-03-31", "Report for 2026")]  # the last fell due before the office began
    on("2027-04-02")
    assert due() == [("2027-03-31", "Report for 2026")]
    send(client_of("director"), "/reports/2026/file/", on="2027-03-31")
    assert due() == [("2028-03-31", "Report for 2027")]


def test_users_text_stays_text_and_a_long_narrative_is_printed_whole(town):
    swept(what="=1+1", notes="<script>x</script>", miles="1")
    story = "#panic() <script>x</script>\n\n" + "A line of the story.\n" * 300 + "word " * 2000 + "The end."
    Year.objects.create(year=2025, narrative={"status": story})
    director, text = client_of("director"), pdf_text(fetched("/reports/2025/pdf/"))
    assert ("#panic() <script>" in text, text.count("A line of"), "The end." in text) == (True, 300, True)
    for url in ("/reports/2025/", "/reports/2025/records/swept-miles/", "/reports/logs/sweeping/"):
        assert "&lt;script&gt;x" in director.get(url).text
    assert sheets(fetched("/reports/2025/workbook/"))["Records"][0][2] == "=1+1"


def test_any_year_opens_even_with_no_pack(empty):
    director = client_of("director")
    assert director.get("/reports/", {"year": "1995"}).url == "/reports/1995/"
    assert "less than or equal to 2026" in director.get("/reports/", {"year": "2027"}).text
    urls = ("1995", "1995/board", "2027", "99999999999999999999", "2025/records/nothing", "logs/nothing")
    assert [director.get(f"/reports/{url}/").status_code for url in urls] == [200, 200, 404, 404, 404, 404]
