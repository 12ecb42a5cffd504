"""The annual report as a PDF and a workbook, and the board's page."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.conf import settings

from outfall import __version__
from outfall.documents import pdf
from outfall.formats.table_writer import Page
from outfall.office.arrears.tables import workbook
from outfall.office.mail.outbox import link
from outfall.office.reporting.report import NOT_THE_FORM, AnnualReport, Section


def _tables(sections: Sequence[Section]) -> Iterator[pdf.Block]:
    for section in sections:
        count = len(section.headings) - 1
        rows = [[label, *(cell.words for cell in cells)] for label, cells in section.rows]
        yield pdf.heading(section.title)
        yield pdf.table(section.headings, (10 - 2 * count, *[2] * count), rows, range(1, count + 1))
        yield from (pdf.bullets([note], "") for note in section.notes)


def _render(report: AnnualReport, title: str, blocks: Sequence[pdf.Block]) -> bytes:
    today = report.office.today()
    footer = (
        f"{'Invented, for demonstration. ' * settings.DEMO}From the records on {today}. Outfall {__version__}"
    )
    return pdf.render(title, today, footer, blocks)


def report_pdf(report: AnnualReport) -> bytes:
    blocks = [
        pdf.paragraph(f"{report.office.name}. {NOT_THE_FORM} {report.caveat}"),
        *_tables(report.sections),
    ]
    blocks.append(pdf.heading("Narrative"))
    for label, text in report.narrative:
        # A paragraph is kept with what follows it, so a long run of them could not break across pages.
        blocks += [
            pdf.heading(label, 2),
            pdf.bullets(filter(None, text.splitlines() or ["Not written."]), ""),
        ]
    return _render(report, f"Stormwater annual report, {report.year}", blocks)


def board_pdf(report: AnnualReport) -> bytes:
    blocks = [pdf.paragraph(f"{report.office.name}. {report.caveat}"), *_tables(report.for_the_board())]
    return _render(report, f"Stormwater in {report.year}: a summary for the board", blocks)


def _numbers(report: AnnualReport) -> Iterator[tuple[Any, ...]]:
    for section in report.sections:
        for label, cells in section.rows:
            for heading, cell in zip(section.headings[1:], cells, strict=True):
                yield section.title, label, heading, cell.value, cell.key, cell.url and link(cell.url)


def _records(report: AnnualReport) -> Iterator[tuple[Any, ...]]:
    for figure in report.figures.values():
        for record in figure.in_order().iterator(1000) if figure.value else ():
            row = figure.listing.row(record)
            yield figure.key, row.on, row.name, figure.amount_of(record), row.detail


def report_workbook(report: AnnualReport) -> bytes:
    about = f"{report.office.name}, {report.year}. {NOT_THE_FORM} {report.caveat}"
    how = "To see a number's records, filter the Records sheet by its figure. Their amounts add up to it."
    notes = [
        ("About", about),
        ("Records", how),
        *((s.title, note) for s in report.sections for note in s.notes),
    ]
    return workbook(
        {
            "Report": Page(("item", "explanation", "label", "number", "figure", "note"), _numbers(report)),
            "Narrative": Page(("item", "value"), [*report.narrative, *notes]),
            "Records": Page(("figure", "date", "address", "amount", "note"), _records(report)),
        }
    )
