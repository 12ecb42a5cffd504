"""E-mail before each deadline."""

from datetime import date, timedelta

from django.db import transaction
from django.db.models import Q

from outfall.office.municipality.models import municipality
from outfall.office.permits import letters, summaries
from outfall.office.permits.case_file import CaseFile, files_of
from outfall.office.permits.models import Case

DAYS_BEFORE = (0, 2, 7)
DAYS_BEFORE_EXPIRY = (7, 30)


def _stage(day: date, today: date, stages: tuple[int, ...]) -> int | None:
    """The nearest stage that has been reached, so that one missed while the office was down still goes."""
    return next((stage for stage in stages if 0 <= (day - today).days <= stage), None)


def _remind(file: CaseFile, staff: list[str]) -> None:
    case, standing = file.case, file.standing
    for duty in standing.pending:
        if duty.due is None:
            continue
        stages = DAYS_BEFORE[:2] if duty.id == "weekly_inspection" else DAYS_BEFORE
        act_by = duty.act_by if duty.act_by and duty.act_by >= file.today else duty.due
        if (stage := _stage(act_by, file.today, stages)) is not None:
            text = f"{duty.title} by {letters.long_date(act_by)}."
            if duty.id == "decision" and standing.approves_by_silence_on:
                text += f" Otherwise it is approved by silence on {letters.long_date(standing.approves_by_silence_on)}."
            people = staff if duty.owed_by == "municipality" else letters.applicants_of(case)
            letters.tell(case, people, text, key=f"due:{case.pk}:{duty.id}:{duty.due}:{stage}")
    if (
        standing.expires
        and standing.status == "active"
        and (days := _stage(standing.expires, file.today, DAYS_BEFORE_EXPIRY))
    ):
        text = f"The permit expires after {letters.long_date(standing.expires)}. It can be extended only before then."
        letters.tell(
            case,
            [*staff, *letters.applicants_of(case)],
            text,
            key=f"expiry:{case.pk}:{standing.expires}:{days}",
        )
    if (
        standing.status == "deemed_approved"
        and standing.deemed_approved_on
        and (file.today - standing.deemed_approved_on).days < 7
    ):
        text = (
            f"Approved by silence on {letters.long_date(standing.deemed_approved_on)}. "
            "The permit's duties now apply."
        )
        letters.tell(case, [*staff, *letters.applicants_of(case)], text, key=f"silence:{case.pk}")


def queue_reminders() -> None:
    staff = letters.reviewers()
    summaries.refresh()
    today = municipality().today()
    near = summaries.pending().filter(due__gte=today, act_by__lte=today + timedelta(max(DAYS_BEFORE)))
    ending = Q(expires__range=(today, today + timedelta(max(DAYS_BEFORE_EXPIRY)))) | Q(
        status="deemed_approved"
    )
    chosen = Q(pk__in=near.values("summary")) | Q(pk__in=summaries.summaries().filter(ending).values("pk"))
    for file in files_of(
        list(Case.objects.filter(chosen).select_related("project").prefetch_related("entries"))
    ):
        with transaction.atomic():
            _remind(file, staff)
