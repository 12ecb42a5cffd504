"""One's designs, and the ways to begin one."""

from decimal import Decimal
from typing import Any

from django import forms
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from outfall.core import structured
from outfall.core.text import SITE_FILE, decode
from outfall.formats.questions import tidy
from outfall.office.base.municipality.models import municipality
from outfall.office.base.records import files
from outfall.office.base.web.access import Request, allow
from outfall.office.base.web.forms import Amount, Upload, form_page, posted, radios
from outfall.office.base.web.lists import Column, Listed, text
from outfall.office.base.web.setup_steps import needs_pack
from outfall.office.cases.permits.models import cases_for, projects_for
from outfall.office.workbench import designs
from outfall.office.workbench.designs import DESIGNERS
from outfall.office.workbench.editor import starters
from outfall.office.workbench.editor.site_text import draft_of
from outfall.office.workbench.judging import alone, ready, usual_pack
from outfall.office.workbench.models import Design

SITES_A_PAGE = 25
_PAGE: dict[str, Any] = {"done": "", "back": "workbench"}


def _new(request: Request, **values: Any) -> Design:
    return Design(owner=request.user, pack=usual_pack(), **values)


@allow(*DESIGNERS)
@ready
def home(request: Request) -> HttpResponseBase:
    if request.method == "POST":
        design = designs.start(_new(request), starters.empty_site(municipality().today()))
        if (kind := request.POST.get("with")) in ("model", "drawing"):
            return redirect("design-upload", design.pk, kind)
        return redirect("design", design.pk)
    own = Design.objects.filter(owner=request.user).defer("draft_json", "source")
    sites: dict[str, list[Design]] = {}
    for design in own.select_related("plan__case", "sent__case").order_by("-changed_at", "-pk"):
        sites.setdefault(design.family, []).append(design)
    columns = (
        text("Site", lambda alike: alike[0].heading),
        text("Alternatives", lambda alike: "; ".join(design.name for design in alike)),
        Column("Last changed", lambda alike: alike[0].changed_at),
    )
    listed = Listed(request, "Your sites", list(sites.values()), columns, size=SITES_A_PAGE)
    return listed.respond("workbench/home.html", alone=alone())


class _Figures(forms.Form):
    name = forms.CharField(label="Project name", max_length=200)
    land_use = radios(
        "What will it be used for?",
        [(use, use.capitalize()) for use in ("residential", "commercial", "industrial", "institutional")],
    )
    site_ac = Amount("Site area, in acres", 4, min_value=Decimal("0.01"))
    before = radios(
        "What is there now?", [(cover, cover.capitalize()) for cover in ("cropland", "grassland", "woodland")]
    )
    soil = radios("Hydrologic soil group", [(group, group) for group in "ABCD"])
    tc_min = Amount("Time of concentration before development, in minutes", 1, min_value=Decimal("0.5"))
    roof = Amount("Roofs, in acres", 4)
    parking = Amount("Parking and drives, in acres", 4, help_text="The rest of the site is taken as lawn.")

    def clean(self) -> None:
        given = self.cleaned_data
        if not self.errors and given["roof"] + given["parking"] > given["site_ac"]:
            self.add_error("parking", "Roofs and parking are more than the site. Give all three in acres.")

    def site(self) -> dict[str, Any]:
        given = self.cleaned_data
        site_ac, soil = tidy(float(given["site_ac"])), given["soil"]
        areas = {key: given[key] for key in ("roof", "parking")}
        areas["lawn"] = given["site_ac"] - sum(areas.values())
        after = [
            {
                "surface": surface,
                **({"soil": soil} if surface == "lawn" else {}),
                "area_ac": tidy(float(acres)),
            }
            for surface, acres in areas.items()
            if acres
        ]
        project = {
            "name": given["name"],
            "land_use": given["land_use"],
            "site_ac": site_ac,
            "disturbed_ac": site_ac,
        }
        before = {"surface": given["before"], "soil": soil, "area_ac": site_ac}
        empty = starters.empty_site(municipality().today(), project)
        return starters.simple_site(empty, before, after, tidy(float(given["tc_min"])))


@allow(*DESIGNERS)
@ready
def from_figures(request: Request) -> HttpResponse:
    form = _Figures(**posted(request))
    return form_page(
        request,
        form,
        lambda: designs.address(designs.start(_new(request), form.site()), "post"),
        title="Start from a few figures",
        button="Start the site",
        intro="This makes one catchment before development and one after, all of it disturbed. "
        "You can change everything afterwards.",
        **_PAGE,
    )


@allow(*DESIGNERS)
@ready
def from_file(request: Request) -> HttpResponse:
    form = forms.Form(**posted(request))
    form.fields["file"] = Upload("Outfall site file", structured.LIMIT_MB, "TOML or JSON.")

    def save() -> str:
        upload = form.cleaned_data["file"]
        typed = decode(files.content_of(upload), upload.name, SITE_FILE)
        return designs.address(designs.start(_new(request, source=typed), draft_of(typed, upload.name)))

    intro = "A file with faults opens too, so that you can correct them here."
    return form_page(request, form, save, title="Open a site file", button="Open it", intro=intro, **_PAGE)


@allow(*DESIGNERS)
@require_POST
@needs_pack
def for_project(request: Request, project_id: int) -> HttpResponse:
    """Goes on with the alternative that was submitted, or else the latest, or begins one from the project's answers."""
    project = get_object_or_404(projects_for(request.user), pk=project_id)
    own = Design.objects.filter(owner=request.user, project=project)
    design = own.exclude(sent=None).order_by("sent").last() or own.order_by("changed_at", "pk").last()
    if design is None:
        facts = {key: tidy(v) if isinstance(v, float) else v for key, v in sorted(project.facts.items())}
        named = {key: typed for key in ("name", "address") if (typed := getattr(project, key))}
        draft = starters.empty_site(municipality().today(), named | facts)
        design = designs.start(_new(request, project=project), draft)
    return redirect("design", design.pk)


@allow(*DESIGNERS)
@require_POST
@needs_pack
def from_plan(request: Request, case_id: int, number: int) -> HttpResponse:
    """A private copy of what was submitted."""
    case = get_object_or_404(cases_for(request.user), pk=case_id)
    plan = get_object_or_404(case.plans, number=number, withdrawn=False)
    if plan.site_file is None:
        raise Http404
    typed = decode(files.path_of(plan.site_file).read_bytes(), plan.site_file.name)
    copy = _new(request, name=f"Copy of version {number}", source=typed, project=case.project, plan=plan)
    return redirect(designs.address(designs.start(copy, draft_of(typed, plan.site_file.name)), "post"))
