from django.urls import path

from outfall.office.reporting.views import logs, reading, writing

urlpatterns = [
    path("reports/", reading.reports, name="reports"),
    path("reports/<int:year>/", reading.annual, name="annual-report"),
    path("reports/<int:year>/pdf/", reading.annual_pdf, name="report-pdf"),
    path("reports/<int:year>/workbook/", reading.annual_workbook, name="report-workbook"),
    path("reports/<int:year>/records/<slug:key>/", reading.records, name="report-records"),
    path("reports/<int:year>/board/", reading.board_summary, name="board-summary"),
    path("reports/<int:year>/board/pdf/", reading.board_pdf, name="board-pdf"),
    path("reports/<int:year>/budget/", writing.budget, name="report-budget"),
    path("reports/<int:year>/narrative/", writing.narrative, name="report-narrative"),
    path("reports/<int:year>/model/", writing.model, name="report-model"),
    path("reports/<int:year>/model/file/", writing.model_file, name="report-model-file"),
    path("reports/<int:year>/file/", writing.file, name="report-file"),
    path("reports/filed/<int:filing_id>/<str:part>/", reading.filed, name="report-filed"),
    path("reports/logs/<str:kind>/", logs.entries, name="log"),
    path("reports/logs/<str:kind>/add/", logs.add, name="log-add"),
    path("reports/entries/<int:log_entry_id>/", logs.entry, name="log-entry"),
    path("reports/entries/<int:log_entry_id>/file/", logs.attachment, name="log-file"),
    path("reports/export/", reading.full_export, name="full-export"),
]
