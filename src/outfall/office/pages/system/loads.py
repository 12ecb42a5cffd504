"""The municipality's loads, beside the consultant's."""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponseBase
from django.shortcuts import redirect, render

from outfall.formats import load_tables
from outfall.formats.practice_words import TYPES
from outfall.office.base.municipality.models import municipality
from outfall.office.base.people.models import STAFF
from outfall.office.base.people.roles import REVIEWERS
from outfall.office.base.records import files
from outfall.office.base.records.work import ask
from outfall.office.base.web.access import Request, allow
from outfall.office.base.web.lists import Column, Listed, text
from outfall.office.base.web.setup_steps import needs_pack
from outfall.office.parcels.map_panel import MapPanel
from outfall.office.reporting.loads import basis, latest_loads
from outfall.office.reporting.models import LoadRun
from outfall.office.reporting.report import AnnualReport
from outfall.storm_system.loads.result import COUNTED, LAND, NOT_WINSLAMM, POLLUTANTS, REMOVAL

ROWS = 15
COLUMNS = (
    text("Outfall", "name"),
    Column("Acres", "acres"),
    Column("Solids discharged, lb", "tss__discharged_lb"),
    Column("Reduction of solids, %", "tss__reduction_pct"),
    Column("Phosphorus discharged, lb", "tp__discharged_lb"),
    Column("Reduction of phosphorus, %", "tp__reduction_pct"),
)


def _shown(run: LoadRun) -> dict[str, Any]:
    found, report = run.result, AnnualReport(municipality().today().year)
    counts = Counter(one["counted"] for one in found["practices"])
    return {
        "run": run,
        "loads": found,
        "stale": run.basis != basis(),
        "not_winslamm": NOT_WINSLAMM,
        "totals": [
            (words, found["total"][name], report.modelled_loads(name)[-1].words)
            for name, words in POLLUTANTS.items()
        ],
        "rests_on": [
            (
                "The solids with no controls",
                [
                    (words, f"{found['land_pct'][name]:g}%")
                    for name, words in LAND.items()
                    if found["land_pct"][name]
                ],
            ),
            (
                "The solids that are removed",
                [
                    (words, f"{found['removed_pct'][name]:g}%")
                    for name, words in REMOVAL.items()
                    if found["removed_pct"][name]
                ],
            ),
            (
                "The practices",
                [(words, f"{counts[name]:,}") for name, words in COUNTED.items() if counts[name]],
            ),
        ],
        "opportunities": [(one, TYPES[one["type"]]) for one in found["opportunities"][:10]],
        "map": MapPanel(("loads", "waters", "outfalls")),
    }


@allow(*STAFF)
@needs_pack
def loads(request: Request) -> HttpResponseBase:
    newest = LoadRun.objects.defer("result").order_by("pk").last()
    if request.method == "POST":
        if not request.user.holds(*REVIEWERS):
            raise PermissionDenied
        if not (newest and newest.task):
            ask(
                request.user,
                "Asked for the loads",
                LoadRun(by=request.user, on=municipality().today()),
                "work",
            )
        return redirect("loads")
    if (run := latest_loads()) is None:
        return render(request, "system/loads.html", {"item": newest})
    listed = Listed(request, f"Loads by outfall {run.on}", run.result["outfalls"], COLUMNS, size=ROWS)
    return listed.respond("system/loads.html", item=newest, **_shown(run))


@allow(*STAFF)
def workbook(request: Request) -> HttpResponseBase:
    if (run := latest_loads()) is None:
        raise Http404
    with TemporaryDirectory() as folder:
        load_tables.write(path := Path(folder) / "loads.xlsx", run.result)
        return files.download(f"Loads {run.on}.xlsx", path.read_bytes())
