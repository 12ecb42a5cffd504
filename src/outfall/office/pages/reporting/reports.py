"""The report, the records behind its numbers, the board's summary and the full export."""

from django import forms
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header

from outfall.office.base.municipality.models import municipality
from outfall.office.base.people.models import STAFF
from outfall.office.base.records import files
from outfall.office.base.records.audit import log
from outfall.office.base.web.access import Request, allow
from outfall.office.base.web.lists import Column, Listed, text
from outfall.office.reporting import board, export, papers
from outfall.office.reporting.filing import changed_since
from outfall.office.reporting.logs import LOGS
from outfall.office.reporting.models import Filing
from outfall.office.reporting.report import NOT_THE_FORM, AnnualReport, due_on

BILLING = ("director", "clerk")
FIRST_YEAR = 1990
YEARS_LISTED = 4


def known_year(year: int) -> int:
    if not FIRST_YEAR <= year <= municipality().today().year:
        raise Http404
    return year


@allow(*STAFF)
def reports(request: Request) -> HttpResponse:
    office = municipality()
    now, form = office.today().year, forms.Form(request.GET if "year" in request.GET else None)
    form.fields["year"] = forms.IntegerField(label="Another year", min_value=FIRST_YEAR, max_value=now)
    if form.is_valid():
        return redirect("annual-report", form.cleaned_data["year"])
    filed = {filing.year: filing for filing in Filing.objects.order_by("pk")}
    years = [(year, due_on(office, year), filed.get(year)) for year in range(now, now - YEARS_LISTED, -1)]
    return render(request, "reporting/reports.html", {"years": years, "logs": LOGS, "form": form})


@allow(*STAFF)
def annual(request: Request, year: int) -> HttpResponse:
    report, filings = AnnualReport(known_year(year)), list(Filing.objects.filter(year=year).order_by("pk"))
    context = {
        "report": report,
        "year": year,
        "due": due_on(report.office, year),
        "filings": filings,
        "changed": changed_since(filings[-1], report) if filings else [],
        "not_the_form": NOT_THE_FORM,
    }
    return render(request, "reporting/annual.html", context)


@allow(*STAFF, locking=False)
def annual_pdf(request: Request, year: int) -> HttpResponseBase:
    return files.download(f"Annual report {year}.pdf", papers.report_pdf(AnnualReport(known_year(year))))


@allow(*STAFF, locking=False)
def annual_workbook(request: Request, year: int) -> HttpResponseBase:
    return files.download(
        f"Annual report {year}.xlsx", papers.report_workbook(AnnualReport(known_year(year)))
    )


@allow(*STAFF)
def filed(request: Request, filing_id: int, part: str) -> HttpResponseBase:
    filing = get_object_or_404(Filing, pk=filing_id)
    if not (file := {"pdf": filing.pdf, "workbook": filing.workbook}.get(part)):
        raise Http404
    return files.download(file.name, files.path_of(file))


@allow(*STAFF)
def records(request: Request, year: int, key: str) -> HttpResponseBase:
    report = AnnualReport(known_year(year))
    if not (figure := report.figures.get(key) or board.figures(report).get(key)):
        raise Http404
    if key not in report.figures and not request.user.holds(*BILLING):
        raise PermissionDenied
    shown = figure.listing.row
    columns = [
        text("Record", lambda record: shown(record).name),
        Column("Date", lambda record: shown(record).on),
        text("Details", lambda record: shown(record).detail),
        *([Column("Amount", figure.amount_of)] if figure.is_a_sum else []),
    ]
    listed = Listed(request, f"{figure.label}, {year}", figure.in_order(), columns, size=100)
    rows = [(shown(record), figure.worded(figure.amount_of(record))) for record in listed.page]
    page = {"figure": figure, "year": year, "rows": rows, "for_board": key not in report.figures}
    return listed.respond("reporting/records.html", **page)


@allow(*BILLING)
def board_summary(request: Request, year: int) -> HttpResponse:
    report = AnnualReport(known_year(year))
    return render(
        request, "reporting/board.html", {"report": report, "year": year, "sections": board.sections(report)}
    )


@allow(*BILLING, locking=False)
def board_pdf(request: Request, year: int) -> HttpResponseBase:
    return files.download(
        f"Summary for the board {year}.pdf", papers.board_pdf(AnnualReport(known_year(year)))
    )


@allow("administrator", "director", locking=False)
def full_export(request: Request) -> HttpResponseBase:
    if request.method != "POST":
        return render(request, "reporting/export.html", {"tables": len(export.exported_models())})
    log(request.user, "Exported all records")
    disposition = content_disposition_header(True, f"Outfall records {municipality().today()}.zip") or ""
    return StreamingHttpResponse(
        export.export(), "application/zip", headers={"Content-Disposition": disposition}
    )
