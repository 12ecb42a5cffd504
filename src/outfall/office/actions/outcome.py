"""What an action did, and what comes next, in a sentence or two."""

from outfall.core.days import long_date
from outfall.office.actions.action import Action
from outfall.office.base.records.models import AuditEntry
from outfall.office.cases.permits import fees
from outfall.office.cases.permits.case_file import CaseFile
from outfall.office.cases.permits.models import Case


def _next(file: CaseFile, for_staff: bool) -> str:
    if file.case.unserved.exists() or not (
        duty := file.next_duty if for_staff else file.applicants_next_duty
    ):
        return ""
    party = ("the applicant" if file.has_applicant else "the responsible party") if for_staff else "you"
    who = "the office" if duty.owed_by == "municipality" else party
    by = f", by {long_date(duty.due)}" if duty.due else ""
    return f"Next, {who} must {duty.title[:1].lower()}{duty.title[1:]}{by}."


def run_and_tell(action: Action) -> str:
    case = action.case
    entries, letters = case.entries.count(), set(case.documents.values_list("pk", flat=True))
    logged = AuditEntry.objects.order_by("pk").values_list("pk", flat=True).last() or 0
    action.run()
    titles = dict.fromkeys(
        entry.title for entry in case.entries.filter(number__gt=entries).order_by("number")
    )
    said = (
        [action.outcome]
        if action.outcome
        else [f"Recorded: {title[:1].lower()}{title[1:]}." for title in titles]
    )
    said += [
        f"The letter is written: {letter.title.lower()}. It has no effect until you record that it was served."
        for letter in case.unserved.exclude(pk__in=letters)
    ]
    if not said:  # the log's last line is the action's own title, and the lines before it say what changed
        changes = list(
            AuditEntry.objects.filter(pk__gt=logged).order_by("pk").values_list("action", flat=True)
        )
        said = [f"You {change[:1].lower()}{change[1:]}." for change in changes[:-1][:1]] or [
            "Your changes are saved."
        ]
    file = CaseFile.of(Case.objects.get(pk=case.pk))
    waits = action.slug == "pay" and fees.reported_cents(file)
    after = "It counts once the clerk confirms the payment." if waits else _next(file, action.user.is_staff)
    return " ".join(filter(None, (*said, action.afterword, after)))
