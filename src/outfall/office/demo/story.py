"""Tells one invented case, day by day, through the same actions that people use."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, date, timedelta
from typing import Any, Self

from django.utils.datastructures import MultiValueDict

from outfall.office.actions.application.decisions import Approving
from outfall.office.actions.registry import ACTIONS, perform
from outfall.office.base.municipality.models import municipality
from outfall.office.base.people.models import User
from outfall.office.base.records.audit import record
from outfall.office.base.records.work import ask
from outfall.office.cases.desk.models import Recheck
from outfall.office.cases.inspections import visits
from outfall.office.cases.inspections.visit_form import VisitForm
from outfall.office.cases.permits.assessment import standards_to_record
from outfall.office.cases.permits.case_file import CaseFile
from outfall.office.cases.permits.models import Case, Entry, Member, Project
from outfall.office.demo.sites import uploads
from outfall.office.parcels.models import Parcel
from outfall.office.runtime import clock

_SENDING = ("submit", "resubmit", "as-builts", "propose-change")
PARCELS = 72
CHECKED = "Invented ordinance 1"  # what the director names, to confirm a borrowed provision


@contextmanager
def days_ago(days: int) -> Iterator[None]:
    """By the office's calendar. Days of 24 hours would land on another date across a change of the clocks."""
    then = clock.now().astimezone(municipality().zone) - timedelta(days)
    with clock.set_to(then.astimezone(UTC)):
        yield


def day_of(ago: int) -> date:
    return municipality().today() - timedelta(ago)


def unused_parcel(turn: int) -> Parcel:
    """Each turn's is different, and they are spread over the village."""
    return Parcel.objects.order_by("pk")[turn * 29 % PARCELS]


def acknowledging(case_id: int, who: User, slug: str) -> dict[str, list[str]]:
    """The ticks of an approver who has seen all that the review leaves open."""
    if not issubclass(action := ACTIONS[slug], Approving):
        return {}
    return {"acknowledged": list(action(CaseFile.of(Case.objects.get(pk=case_id)), who).left_open)}


@dataclass
class Story:
    """Each step's first argument is how many days ago it happened."""

    case: Case
    people: dict[str, User]

    @classmethod
    def of(
        cls,
        people: dict[str, User],
        name: str,
        permit: str,
        acres: float,
        *,
        online: bool = False,
        paved: float = 0.45,
    ) -> Self:
        """A draft, on a parcel that no other case has."""
        parcel = unused_parcel(Case.objects.exclude(permit="maintenance").count() + 1)
        facts: dict[str, Any] = {"kind": "new", "land_use": "commercial", "activity": "development"}
        facts |= {
            "disturbed_sqft": float(round(acres * 43_560)),
            "added_impervious_sqft": float(round(acres * 43_560 * paved)),
        }
        project = Project(name=name, address=parcel.address, parcel_number=parcel.parcel_id, facts=facts)
        project.applicant = "Example Builders (invented)" if online else parcel.owner
        project.mailing_address = parcel.address
        record(None, "Opened a project", project)
        if online:
            record(None, "Joined a project", Member(project=project, user=people["applicant"]))
        return cls(record(None, "Started a draft", Case(project=project, permit=permit)), people)

    @property
    def file(self) -> CaseFile:
        return CaseFile.of(Case.objects.get(pk=self.case.pk))

    @property
    def _applicant(self) -> str:
        return "applicant" if self.case.project.members.exists() else "clerk"

    def do(self, ago: int, role: str, slug: str, files: Any = None, **data: Any) -> Self:
        with days_ago(ago):
            who = self.people[self._applicant if role == "applicant" else role]
            ticks = acknowledging(self.case.pk, who, slug)
            perform(self.case.pk, who, slug, {"served": "by mail", **ticks, **data}, files)
            for waiting in (
                Recheck.objects.filter(plan__case=self.case, task="read") if slug in _SENDING else ()
            ):
                if [file.name for file in waiting.plan.files] == [
                    "plans.pdf"
                ]:  # a stand-in sheet, with nothing in it to read
                    waiting.state = "done"
                    ask(None, "Read a version's PDFs", waiting, "")
        return self

    def draft(self, ago: int, site: dict[str, Any] | None = None) -> Self:
        return self.do(ago, "applicant", "upload", uploads(self.case.project.name, site))

    def submit(self, ago: int, site: dict[str, Any] | None = None, payer: str = "clerk") -> Self:
        self.draft(ago, site).do(ago, "applicant", "submit", agree=True)
        for charge in self.case.charges.all():
            self.do(
                ago,
                payer,
                "pay",
                charge=charge.pk,
                amount=charge.cents / 100,
                receipt=f"R-{1000 + charge.pk}",
            )
        return self

    def complete(self, ago: int) -> Self:
        return self.do(ago, "reviewer", "checklist", everything=True).do(ago, "reviewer", "complete")

    def approve(self, ago: int, **more: Any) -> Self:
        file = self.file
        if file.plan and not file.plan.site_file and (standards := standards_to_record(file)):
            self.do(ago, "reviewer", "findings", None, **dict.fromkeys(standards, "met"))
        return self.do(ago, "director", "approve", **more)

    def permitted(self, ago: int, site: dict[str, Any] | None = None) -> Self:
        """Submitted then, and issued two weeks later."""
        return self.submit(ago, site).complete(ago - 3).approve(ago - 12).do(ago - 14, "director", "issue")

    def start(self, noticed: int, started: int) -> Self:
        with days_ago(started):
            planned = self.file.today
        return self.do(noticed, "applicant", "start-notice", planned=planned).do(
            started, "applicant", "work-started"
        )

    def inspect(self, first: int, last: int) -> Self:
        for ago in range(first, last - 1, -7):
            self.do(ago, "applicant", "inspected", note="Site foreman. Grading. Silt fence is sound.")
        return self

    def complaint(self, ago: int, note: str) -> Self:
        with days_ago(ago):
            file = self.file
            file.enter(self.people["inspector"], Entry(kind="complaint", date=file.today, note=note))
        return self

    def visit(self, ago: int, kind: str = "village", photos: Sequence[Any] = (), **answers: Any) -> Self:
        """An inspection with the checklist. What is not named is in order."""
        with days_ago(ago):
            file = self.file
            given = {"key": secrets.token_hex(16), "rest_ok": True, "on": file.today, "days": 7, **answers}
            form = VisitForm(file, kind, data=given, files=MultiValueDict({"photos": list(photos)}))
            if not form.is_valid():
                raise ValueError(form.errors.as_text())
            visits.keep(self.people["inspector"] if kind == "village" else None, form)
        return self
