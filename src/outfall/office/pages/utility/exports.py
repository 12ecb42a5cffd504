"""Files made from a run."""

from typing import Any

from django import forms
from django.http import FileResponse, Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from outfall.core.days import long_date
from outfall.core.errors import refusal
from outfall.core.plain import plain
from outfall.formats.rolls.layout import load_layout, shipped_layouts
from outfall.office.base.records import files
from outfall.office.base.records.models import StoredFile
from outfall.office.base.records.work import ask
from outfall.office.base.web.access import Request, allow
from outfall.office.base.web.errors import notice
from outfall.office.base.web.forms import Upload, day_field, long_text, radios
from outfall.office.pages.utility.common import BILLERS, back_to, form_of, page_with, tick
from outfall.office.pages.utility.layout_settings import answers_to, setting_fields, settings_for
from outfall.office.utility.models import Bill, Output, Run
from outfall.office.utility.runs import outputs

_FINAL = ("layout", "statements")


def _layout_fields(run: Run) -> tuple[dict[str, forms.Field], dict[str, object]]:
    """With the last export's answers, which seldom change."""
    used = list(
        Output.objects.filter(kind="layout", state="done")
        .order_by("-pk")
        .values_list("options", flat=True)[:50]
    )
    own = StoredFile.objects.filter(pk__in=[int(o["layout"]) for o in used if o["layout"].isdigit()])
    choices = [
        *((name, load_layout(name).title) for name in shipped_layouts()),
        *((str(file.pk), file.name) for file in own),
    ]
    fields: dict[str, forms.Field] = {
        "layout": forms.ChoiceField(label="The billing system's layout", choices=choices, required=False),
        "own_layout": Upload("Or a layout of your own", 1, required=False),
        **setting_fields(),
    }
    if run.previous:
        fields["changes"] = tick("Only what has changed since the run before")
    last: dict[str, Any] = used[0] if used else {"layout": "parcel-charges", "settings": {}}
    return fields, {"layout": last["layout"], "changes": last.get("changes"), **answers_to(last["settings"])}


def _layout_options(request: Request, form: forms.BaseForm) -> dict[str, object]:
    given = form.cleaned_data
    own = given["own_layout"] and files.store_upload(request.user, given["own_layout"])
    layout = str(own.pk) if own else given["layout"] or "parcel-charges"
    settings = settings_for(outputs.layout_of(layout), given)
    return {"layout": layout, "settings": settings, "changes": given.get("changes", False)}


def _statement_fields(run: Run) -> dict[str, forms.Field]:
    return {
        "due": day_field(
            "The day to pay by",
            required=False,
            initial=outputs.last_terms(run.outputs.all()).due,
            help_text="Leave it blank if the charge is paid with another bill.",
        ),
        "how_to_pay": long_text(
            "How and where to pay",
            2,
            required=False,
            max_length=400,
            initial=outputs.last_terms(Output.objects.all()).how_to_pay,
        ),
    }


def _statement_options(run: Run, given: dict[str, Any]) -> dict[str, object]:
    if given["due"] and run.approved_on and given["due"] < run.approved_on:
        raise refusal(f"The day to pay by is before the statements' own date, {long_date(run.approved_on)}.")
    return {"due": plain(given["due"]), "how_to_pay": given["how_to_pay"]}


@allow(*BILLERS)
def export_run(request: Request, run_id: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=run_id, state__in=("draft", "approved"))
    approved = run.state == "approved"
    kinds = [(name, words) for name, words in outputs.KINDS.items() if approved or name not in _FINAL]
    fields, initial = _layout_fields(run) if approved else ({}, {})
    terms = _statement_fields(run) if approved else {}
    form = form_of(
        request, {"kind": radios("What do you need?", kinds), **fields, **terms}, kind=kinds[0][0], **initial
    )

    def save() -> str:
        item = Output(run=run, by=request.user, kind=form.cleaned_data["kind"])
        if item.kind == "layout":
            item.options = _layout_options(request, form)
        elif item.kind == "statements":
            item.options = _statement_options(run, form.cleaned_data)
        return reverse("output", args=[ask(request.user, "Asked for a run's file", item, "write").pk])

    intro = (
        "Statements and the billing system's file can be made once the run is approved."
        if not approved
        else ""
    )
    back = back_to("run", "the run", run.pk)
    return page_with(
        request,
        form,
        save,
        back,
        title=f"Export {run.period}",
        intro=intro,
        button="Make the file",
        done="",
        template="utility/export.html",
        of_layout=[form[name] for name in fields],
        of_statements=[form[name] for name in terms],
    )


@allow(*BILLERS)
def output(request: Request, output_id: int) -> HttpResponse:
    item = get_object_or_404(Output, pk=output_id)
    return render(request, "utility/output.html", {"item": item, "title": outputs.KINDS[item.kind]})


@allow(*BILLERS)
def output_file(request: Request, output_id: int) -> FileResponse:
    if (file := get_object_or_404(Output, pk=output_id).file) is None:
        raise Http404
    return files.download(file.name, files.path_of(file))


@allow(*BILLERS)
def statement(request: Request, bill_id: int) -> HttpResponseBase:
    bill = get_object_or_404(Bill, pk=bill_id, run__state="approved")
    run = bill.run
    carried = run.carried.filter(parcel__in=bill.parcel.numbers() if bill.parcel else ())
    own = list(outputs.statements_of(run, run.bills.filter(pk=bill.pk), carried))
    if not own:
        return notice(request, "There is no statement", "This parcel owed nothing for that period.", 404)
    content = outputs.statements_pdf(run, own, outputs.last_terms(run.outputs.all()))
    return files.download(f"{run.first_day} statement.pdf", content)
