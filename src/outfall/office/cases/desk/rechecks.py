"""Reads a version's PDFs in the background, rechecks any report among them, and makes a site of it for the review."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from outfall.core.errors import InputError, refusal
from outfall.core.plain import plain
from outfall.formats import reports
from outfall.formats.models.splitting import split
from outfall.formats.questions import Question, Remembered
from outfall.formats.reports.as_site import imported
from outfall.formats.reports.printed import Report
from outfall.formats.site_file import site_text
from outfall.office.base.people.models import User
from outfall.office.base.records import files
from outfall.office.base.records.audit import record
from outfall.office.base.records.models import StoredFile
from outfall.office.base.records.work import ask
from outfall.office.cases.desk import pins
from outfall.office.cases.desk.models import Recheck
from outfall.office.cases.desk.sheets import pdf_of, pdfs_of
from outfall.office.cases.permits import letters
from outfall.office.cases.permits.assessment import as_applied_for, site_data
from outfall.office.cases.permits.case_file import CaseFile
from outfall.office.cases.permits.models import PlanVersion
from outfall.office.runtime.jobs.queue import Job
from outfall.recheck import result
from outfall.recheck.applicant_results import applicant_results
from outfall.recheck.report import recheck
from outfall.site.model import Site, parse_site

_FROM_THE_REPORT = ("weighting", "discharge_points", "pre", "post", "applicant_results")
_SHOWN = 4


def version_before(plan: PlanVersion) -> PlanVersion | None:
    return plan.case.plans.filter(number__lt=plan.number, withdrawn=False).exclude(kind="as_built").last()


def begin(by: User, plan: PlanVersion) -> None:
    """The answers about the last version's report are kept for this one."""
    if pdfs_of(plan) and not plan.rechecks.exists():
        earlier = Recheck.objects.filter(plan=version_before(plan)).values_list(
            "asked", "answers"
        ).first() or ([], {})
        ask(
            by,
            "Sent a version to be read",
            Recheck(by=by, plan=plan, asked=earlier[0], answers=earlier[1]),
            "read",
        )


def why_no_site(file: CaseFile, plan: PlanVersion) -> str:
    """Why a reviewer cannot give this version a site of their own making, or take one away."""
    if plan.site_file_id and not plan.rebuilt:
        return "The applicant has sent a site file, and the review rests on that."
    if file.article != "stormwater":
        return "A report bears on the stormwater standards, and this is an erosion permit."
    waiting = file.standing.status in ("received", "under_review") or (
        plan.kind == "amendment" and plan != file.design
    )
    return "" if waiting and plan == file.plan else "This version is not awaiting a decision."


def use_site(by: User, plan: PlanVersion, site: dict[str, Any] | None) -> None:
    """With no site, the review goes back to what a reviewer records from the plans."""
    file = CaseFile.of(plan.case)
    if reason := why_no_site(file, plan):
        raise refusal(reason)
    if site:
        parse_site(site, "The site")
    plan.site_file = files.store(by, "site from the report.toml", site_text(site).encode()) if site else None
    plan.rebuilt = bool(site)
    record(by, "Made a site from the report" if site else "Set aside the site from the report", plan)
    letters.withdraw_unserved(file, by)
    record(by, "Changed what the review rests on", plan.case)


def _findings(found: result.Recheck) -> Iterator[dict[str, str]]:
    """Each node that differs is a finding. Concerns of one kind are one, since they are decided together."""
    groups = defaultdict[str, list[result.Concern]](list)
    for concern in found.differences:
        groups[concern.id].append(concern)
    for concern in found.concerns:
        groups[concern.id.partition("/")[0]].append(concern)
    for name, own in groups.items():
        several = len(own) > 1
        told = [
            f"{one.node + ': ' if several and one.node else ''}{one.message}"
            + (f" See page {one.page} of {one.file}." if one.page else "")
            for one in own
        ]
        more = f" And {len(told) - _SHOWN} more." if len(told) > _SHOWN else ""
        yield {
            "id": name,
            "title": f"The report: {own[0].title[0].lower()}{own[0].title[1:]}".replace(
                "hydroCAD", "HydroCAD"
            ),
            "subject": own[0].node if own[0].node and not several else "site",
            "message": " ".join(told[:_SHOWN]) + more,
            "citation": own[0].citation,
        }


def _site(item: Recheck, report: Report, file: CaseFile) -> tuple[dict[str, Any] | None, list[Question]]:
    """What a reviewer has added to an earlier site, such as borings, is kept."""
    answers = Remembered(item.answers)
    model = imported(report, "The report", answers)
    parts = split(model, answers, trusting=True)
    if not parts.conditions:
        return None, [*parts.questions, *model.questions]
    last = item.plan.case.plans.filter(rebuilt=True, number__lte=item.plan.number).last()
    kept = site_data(last.site_file) if last and last.site_file else {}
    site = parts.into({key: value for key, value in kept.items() if key not in _FROM_THE_REPORT})
    results = applicant_results(parts.conditions, file.rules)
    return site | ({"applicant_results": results} if results else {}), [*parts.questions, *model.questions]


def _current(item: Recheck, found: Mapping[StoredFile, Sequence[str]]) -> dict[StoredFile, Sequence[str]]:
    """A version keeps earlier files of other names. A new report takes the place of one on the same project."""
    titles = {
        file: {model.title for model in reports.report_in({file.name: texts}).models}
        for file, texts in found.items()
    }
    before = version_before(item.plan)
    old = set(before.file_ids if before else ())
    renewed = {title for file in found if file.pk not in old for title in titles[file]}
    left_out = {file.name for file in found if item.answers.get(f"file/{file.name}") == "leave_it_out"}
    return {
        file: texts
        for file, texts in found.items()
        if file.name not in left_out and not (file.pk in old and titles[file] <= renewed)
    }


def _recheck(item: Recheck, found: Mapping[StoredFile, Sequence[str]]) -> None:
    file, used = CaseFile.of(item.plan.case), _current(item, found)
    questions = [
        Question(
            f"file/{one.name}",
            "",
            f"Is {one.name} part of this version's report?",
            ("use_it", "leave_it_out"),
            "",
            "use_it",
            True,
        )
        for one in (used if len(used) > 1 else ())
    ]
    item.reports, item.site = {one.name: one.pk for one in used}, ""
    if not used:
        item.result, item.findings = {}, []
        return
    report = reports.report_in({one.name: texts for one, texts in used.items()})
    project = as_applied_for(Site(), file.case.project, file.ordinance, file.received_on)[0].project
    rules = None if file.rules.lacks("stormwater") else file.rules
    checked = recheck(report, rules, Remembered(item.answers), project=project)
    try:
        site, asked = _site(item, report, file)
        item.site, questions = json.dumps(plain(site)) if site else "", [*questions, *asked]
    except InputError as error:
        checked.lacks += [f"No site can be made of it. {fault}" for fault in error.faults[:_SHOWN]]
    known = {question["id"]: question for question in item.asked if item.answers.get(question["id"])}
    item.asked = list(({q.id: asdict(q) for q in (*checked.questions, *questions)} | known).values())
    item.result, item.findings = {"outcome": checked.outcome, **plain(checked)}, list(_findings(checked))


def read(job: Job[Recheck]) -> None:
    item, before = job.item, version_before(job.item.plan)
    texts, item.unreadable, pdfs = dict[StoredFile, list[str]](), [], pdfs_of(item.plan)
    for done, file in enumerate(pdfs):
        job.progress(f"Reading {file.name}", done / len(pdfs))
        try:
            texts[file] = pdf_of(file).texts()
        except InputError as error:
            item.unreadable.append(str(error))
    item.unreadable += [
        f"{file.name}: It has little or no text to read, and may be a scan."
        for file, own in texts.items()
        if reports.is_scan(own)
    ]
    new = {file: own for file, own in texts.items() if before and file.pk not in before.file_ids}
    moved = list(pins.carried(before, new)) if before and item.plan.kind != "as_built" else []
    job.progress("Running the report again")
    try:
        _recheck(item, {file: own for file, own in texts.items() if any(map(reports.is_report, own))})
    except InputError as error:
        if any(fault.code == "bad_answer" for fault in error.faults):
            raise
        item.unreadable.append(str(error))
    reviewing = item.task == "review" and item.site
    with job.finishing("Read a version's PDFs", "done"):
        for pin in moved:
            record(item.by, "Carried a comment to a new sheet", pin)
        if reviewing:
            use_site(item.by, PlanVersion.objects.get(pk=item.plan_id), json.loads(item.site))
