"""What the pages of a permit and of a practice share: duties, actions, and the record from the field."""

from datetime import date
from typing import Any

from django.db.models import prefetch_related_objects

from outfall.core.money import as_dollars
from outfall.office.actions.action import Action
from outfall.office.actions.registry import ACTIONS, GROUP_OF, offered
from outfall.office.base.people.models import User
from outfall.office.cases.guarantees.ledger import ledger_of
from outfall.office.cases.permits import checklist, fees
from outfall.office.cases.permits.as_built import as_built
from outfall.office.cases.permits.assessment import Assessment
from outfall.office.cases.permits.assignments import Staffing, who_may
from outfall.office.cases.permits.case_file import CaseFile
from outfall.office.cases.permits.models import Case, Document, PlanVersion
from outfall.office.pages.permits.enforcement_section import enforcement_of
from outfall.office.pages.permits.inspections_section import inspections_of
from outfall.office.runtime.memo import all_of

FEW_ACTIONS = 6  # more than these are folded into their groups
# For each duty, the actions that meet it. The first that is offered is the page's main one.
_NEXT = {
    "investigate": ("enter-site", "trace"),
    "completeness": ("complete",),
    "respond": ("resubmit",),
    "decision": ("complete", "decide-waiver", "approve"),
    "issue": ("issue",),
    "amend_plan": ("propose-change",),
    "amendment_decision": ("approve-change",),
    "start_notice": ("start-notice",),
    "special_notice": ("special-notice",),
    "completion_notice": ("completion-notice",),
    "answer_question": ("message",),
    "weekly_inspection": ("inspected",),
    "rain_inspection": ("inspected",),
    "as_built": ("as-builts",),
    "final_inspection": ("pass-inspection",),
    "repair": ("fixed",),
    "verify": ("verify",),
    "bill_costs": ("bill-costs",),
    "waiver_decision": ("decide-waiver",),
    "set_hearing": ("set-hearing",),
    "hear_appeal": ("decide-appeal",),
    "trace": ("trace",),
    "eliminate": ("eliminated",),
    "tell_results": ("results",),
}


def visible_documents(case: Case, user: User) -> list[Document]:
    return [found for found in case.papers if user.is_staff or (found.entry_id and not found.is_private)]


def visible_plans(case: Case, user: User) -> list[PlanVersion]:
    """A withdrawn version may be another project's, so only staff still see it."""
    return all_of(case.plans) if user.is_staff else case.versions


def _main_action(
    file: CaseFile, user: User, found: Assessment, actions: list[type[Action]]
) -> type[Action] | None:
    party = "municipality" if user.is_staff else "applicant"
    wanted = [
        "settle-grounds",
        "serve",
        *(slug for d in file.pending if d.owed_by == party for slug in _NEXT.get(d.id, ())),
    ]
    if reported := file.is_permit and fees.reported_cents(file):
        wanted.insert(2, "check-payment")
    if file.standing.status == "none" or (file.is_draft and not user.is_staff):
        wanted.append("submit" if file.plan or user.is_staff else "upload")
    if "approve" in wanted or "complete" in wanted:
        if not all(item.satisfied for item in checklist.required_items(file)):
            wanted = ["checklist" if slug in ("complete", "approve") else slug for slug in wanted]
        if found.outcome != "complies":
            instead = "request-information" if found.review else "findings"
            only_to_decide = found.unresolved and all(f.status == "needs_decision" for f in found.unresolved)
            if only_to_decide and ACTIONS["decide-finding"] in actions:
                instead = "decide-finding"
            wanted = [instead if slug == "approve" else slug for slug in wanted]
    if "pass-inspection" in wanted and (built := as_built(file)) and built.changes_needed:
        wanted = ["fail-inspection" if slug == "pass-inspection" else slug for slug in wanted]
    awaits_deposit = any(duty.id == "deposit_guarantee" for duty in file.pending)
    wanted += (
        ["deposit-guarantee" if awaits_deposit else "issue", "pay"]
        if user.is_staff
        else (["resubmit"] if file.standing.status == "disapproved" else []) + ([] if reported else ["pay"])
    )
    if not user.is_staff and file.standing.earliest_start:
        wanted.append("work-started")
    wanted += [] if user.is_staff else ["work-resumed"]
    return next((ACTIONS[slug] for slug in wanted if ACTIONS[slug] in actions), None)


def read_ahead(file: CaseFile) -> None:
    """Many actions ask about the same records, to learn whether they are offered."""
    file.entries = list(file.case.entries.select_related("by", "inspection").defer("inspection__answers"))
    related = ["costs__payments"] if any(entry.kind == "costs_billed" for entry in file.entries) else []
    related += ["charges__payments"] if file.is_permit else []
    prefetch_related_objects([file.case], *related)


def page_of(file: CaseFile, user: User, found: Assessment) -> dict[str, Any]:
    case, standing, actions = file.case, file.standing, offered(file, user)
    late = [action for action in actions if action.may_be_late and action.blocked(file)]
    main = _main_action(file, user, found, [action for action in actions if action not in late])
    by_section: dict[str, list[dict[str, str]]] = {}
    by_group: dict[str, list[dict[str, str]]] = {}
    for action in actions:
        title = f"Enter late: {action.title.lower()}" if action in late else action.title
        offer = {"slug": action.slug, "title": title}
        by_section.setdefault("timeline" if action in late else action.section, []).append(offer)
        if action is not main:
            by_group.setdefault(GROUP_OF[action.slug], []).append(offer)
    staffing = Staffing([case]) if user.is_staff else None
    visit = [standing.next_visit] if standing.next_visit and user.is_staff else []
    held, documents = case.guarantee, visible_documents(case, user)
    held_cents = ledger_of(case).held() if held else 0
    return {
        "file": file,
        "case": case,
        "standing": standing,
        "paused": ACTIONS["work-resumed"] in actions and file.logs_inspections,
        "main": main and main(file, user),
        "groups": by_group,
        "few_actions": len(actions) <= FEW_ACTIONS,
        "may_correct": ACTIONS["correct"] in actions,
        "assigned": staffing and staffing.of_case(case.pk),
        "actions": by_section,
        "entries": [
            (entry, file.fall_of(entry), standing.grounds.of(entry.event(case.kind)))
            for entry in file.entries[::-1]
        ],
        "papers": [(paper, file.fall_of(paper.entry)) for paper in documents[::-1]],
        "struck": file.struck,
        "duties": [
            (duty, staffing and staffing.person(case.pk, duty.id, who_may(duty.id)))
            for duty in sorted((*file.pending, *visit), key=lambda duty: (duty.due is None, duty.due))
        ],
        "lapses": [duty for duty in standing.duties if not duty.pending and duty.state in ("late", "missed")],
        "documents": documents,
        "agreements": all_of(case.agreements)[::-1],
        "practices": list(case.practices.all()),
        "estimate": case.estimates.last(),
        "may_not_draw": user.holds("director") and ACTIONS["draw"] not in actions,
        "held": held,
        "movements": all_of(case.movements) if held else [],
        "held_cents": held_cents,
        "guarantee_note": f"{as_dollars(held_cents)} is held" if held_cents else "",
        "guarantee_needs_care": held
        and (not held.deposited_on or (held_cents and (held.expires_on or date.max) < file.today)),
        **inspections_of(file, user),
        **enforcement_of(file),
    }
