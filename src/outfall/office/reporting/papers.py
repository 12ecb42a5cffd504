"""The annual report as a PDF and a workbook, and the board's page."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

from outfall.core.days import short_date
from outfall.core.version import __version__
from outfall.documents import pdf
from outfall.formats.table_writer import Linked, Page
from outfall.office.arrears.tables import workbook
from outfall.office.base.mail.outbox import link
from outfall.office.base.municipality.footer import footer
from outfall.office.reporting import board
from outfall.office.reporting.report import NOT_THE_FORM, AnnualReport, Cell, Section


def _printed(cell: Cell) -> pdf.Cell:
    return [pdf.link(cell.words, link(cell.url))] if cell.url else cell.words


def _tables(sections: Sequence[Section]) -> Iterator[pdf.Block]:
    for section in sections:
        count = len(section.headings) - 1
        rows = [[label, *map(_printed, cells)] for label, cells in section.rows]
        yield pdf.heading(section.title)
        if chart := section.chart:
            yield pdf.figure(
                chart.svg, section.title, f"A chart: {section.title}. The table has the same figures.", 0.8
            )
        yield pdf.table(section.headings, (10 - 2 * count, *[2] * count), rows, range(1, count + 1))
        yield from (pdf.bullets([note], "") for note in section.notes)


def _footer(report: AnnualReport) -> str:
    return footer(f"From the records on {short_date(report.office.today())}. Outfall {__version__}")


def _render(report: AnnualReport, title: str, blocks: Sequence[pdf.Block]) -> bytes:
    return pdf.render(title, report.office.today(), _footer(report), blocks)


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
    blocks = [pdf.paragraph(f"{report.office.name}. {report.caveat}"), *_tables(board.sections(report))]
    return _render(report, f"Stormwater in {report.year}: a summary for the board", blocks)


def _sheet(widths: Mapping[str, int], rows: Iterable[Sequence[Any]]) -> Page:
    return Page(tuple(widths), rows, widths=widths)


def _records(report: AnnualReport) -> Iterator[tuple[Any, ...]]:
    for figure in report.figures.values():
        for record in figure.in_order().iterator(1000) if figure.value else ():
            row = figure.listing.row(record)
            yield figure.label, row.on, row.name, figure.amount_of(record), row.detail


def report_workbook(report: AnnualReport) -> bytes:
    records, first_rows = list(_records(report)), dict[str, int]()
    for place, row in enumerate(records, 1):
        first_rows.setdefault(row[0], place)
    places = {key: first_rows.get(figure.label) for key, figure in report.figures.items()}

    def value(cell: Cell) -> Linked | Decimal | str:
        if cell.value is None:
            return cell.words
        return Linked(cell.value, "Records", place) if (place := places.get(cell.key)) else cell.value

    numbers = (
        (n.section, n.label, n.column, value(n.cell), n.cell.url and link(n.cell.url))
        for n in report.numbers()
    )
    notes = [
        ("About", f"{report.office.name}, {report.year}. {NOT_THE_FORM} {report.caveat} {_footer(report)}"),
        ("Records", "Click a number to go to its rows on the Records sheet. Their amounts add up to it."),
        *((section.title, note) for section in report.sections for note in section.notes),
    ]
    return workbook(
        {
            "Report": _sheet(
                {"Section": 30, "Figure": 80, "Column": 30, "Number": 14, "In the office": 80}, numbers
            ),
            "Narrative": _sheet({"Topic": 45, "Text": 110}, [*report.narrative, *notes]),
            "Records": _sheet({"Figure": 70, "Date": 12, "Record": 60, "Amount": 12, "Details": 90}, records),
        }
    )
