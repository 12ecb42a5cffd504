"""The letters, and the words that they start with until the municipality edits them."""

import re
from collections.abc import Mapping

from outfall.office.base.municipality.models import Wording

PLACEHOLDERS = {
    "applicant": "the applicant or holder",
    "project": "the project's name",
    "address": "the site's address",
    "place": "its address, or else the project's name",
    "appeal": "a sentence on how to appeal",
    "number": "the case number",
    "permit": "the kind of permit",
    "municipality": "the municipality's name",
    "date": "the letter's date",
    "expires": "when the permit ends",
}
_APPEAL = "{appeal}"
LETTERS = {
    "incomplete": (
        "Application incomplete",
        "Your application for {project} is not complete. We cannot decide on it until we have what is listed below.",
    ),
    "information_requested": (
        "Request for information",
        (
            "We are reviewing your application for {project}. Please answer each "
            "numbered comment below, and send any revised plans with your answers."
        ),
    ),
    "approved": (
        "Approval",
        (
            "Your application for {project} is approved, on any conditions below.\n\nWhere "
            "a permit is required, do not start work until it has been issued."
        ),
    ),
    "disapproved": (
        "Disapproval",
        (
            f"Your application for {{project}} is disapproved, "
            f"for the reasons below. You may send revised plans.\n\n{_APPEAL}"
        ),
    ),
    "issued": (
        "Permit",
        (
            "{municipality} permits {applicant} to carry out the work at {place}, "
            "as the approved plan shows and on the conditions below. This permit is valid {expires}."
        ),
    ),
    "extended": (
        "Extension of permit",
        "Permit {number} is extended. It is now valid {expires}, on its earlier conditions and any below.",
    ),
    "term_corrected": (
        "Correction of a permit's date",
        "A date of permit {number} is corrected below. It is valid {expires}. Keep this letter with the permit.",
    ),
    "other_term_recorded": (
        "Term of permit",
        "Permit {number} lasts as long as the authorization below. It is valid {expires}.",
    ),
    "notice_required": (
        "Notice required",
        "As a condition of the permit for {project}, give us the notice below, so that we can inspect the work.",
    ),
    "transferred": (
        "Transfer of permit",
        "Permit {number} is transferred to {applicant}, who takes on all its conditions.",
    ),
    "amendment_required": (
        "Amendment required",
        "The plan for {project} must be amended, for the reasons below.",
    ),
    "amended": (
        "Change approved",
        "The change that you proposed to the plan for {project} is approved, on any conditions below.",
    ),
    "amendment_refused": (
        "Change refused",
        f"The change that you proposed to the plan for {{project}} is refused. The approved plan stands.\n\n{_APPEAL}",
    ),
    "violation_notice": (
        "Notice of violation",
        (
            "The ordinance is being violated at {place}, as set out below. Unless this is put right, "
            f"the municipality may take the further steps that the ordinance allows.\n\n{_APPEAL}"
        ),
    ),
    "suspended": (
        "Suspension of permit",
        (
            f"Permit {{number}} is suspended, for the reasons below. "
            f"Stop the permitted work, and keep the controls in order.\n\n{_APPEAL}"
        ),
    ),
    "revoked": ("Revocation of permit", f"Permit {{number}} is revoked, for the reasons below.\n\n{_APPEAL}"),
    "reinstated": ("Reinstatement of permit", "Permit {number} is in force again."),
    "final_inspection_failed": (
        "Changes required",
        (
            "The practices at {place} did not pass their final inspection. "
            "Make the changes below, then send a new as-built certification."
        ),
    ),
    "final_inspection_passed": (
        "Final inspection passed",
        (
            "The practices at {place} have passed their final inspection, "
            "and case {number} is closed. They must still be maintained."
        ),
    ),
    "placard_issued": ("Site placard", "Post this at {place}, beside permit {number}."),
    "warning": (
        "Warning",
        "What is set out below must be put right at {place}, or enforcement may follow.",
    ),
    "stop_work": (
        "Stop-work order",
        "Stop work at {place} now, for the reasons below. Do only what is needed to put the violation right. "
        f"This order stands until it is retracted in writing. To have it retracted, put the violation right, "
        f"apply for any permit that the work lacks, and tell this office.\n\n{_APPEAL}",
    ),
    "stop_work_retracted": (
        "Retraction of stop-work order",
        "The stop-work order at {place} is retracted. Work may resume, "
        "so long as each permit that it needs is in force. "
        "Tell this office on the day that it does.",
    ),
    "referred": (
        "Referral to the attorney",
        "{municipality} asks you to seek the remedy below in case {number}.",
    ),
    "intent_notice": (
        "Notice of intent to do the work",
        "{municipality} intends to enter {place} and do the work below. The cost will be billed to you. "
        f"If it is not paid, it will go on the tax roll against the property.\n\n{_APPEAL}",
    ),
    "village_work": (
        "Notice of work done",
        "{municipality} has done the work below at {place}. A bill will follow.",
    ),
    "costs_billed": (
        "Bill for the municipality's work",
        f"You owe the costs below for work at {{place}}. Give the case number when you pay.\n\n{_APPEAL}",
    ),
    "waiver_granted": (
        "Waiver granted",
        "Your petition for {project} is granted, on the findings and conditions below.",
    ),
    "waiver_refused": (
        "Waiver refused",
        f"Your petition for {{project}} is refused. A waiver needs every finding below.\n\n{_APPEAL}",
    ),
    "hearing_set": ("Notice of hearing", "The appeal in case {number} will be heard as set out below."),
    "peril_certified": (
        "Certificate of imminent peril",
        "For the reasons below, a stay in case {number} would cause imminent peril to life or property.",
    ),
    "appeal_decided": (
        "Notice of the board's decision",
        "The appeal in case {number} has been decided as set out below.",
    ),
    "ground_settled": (
        "Decision on what was in question",
        "The steps below, in case {number}, rested on a record that no longer stands. "
        f"This is what becomes of each.\n\n{_APPEAL}",
    ),
    "guarantee_drawn": (
        "Draw on the guarantee",
        f"The guarantee for {{project}} is drawn on as set out below.\n\n{_APPEAL}",
    ),
    "guarantee_released": (
        "Release of the guarantee",
        "The guarantee for {project} is released as set out below.",
    ),
    "results_notice": (
        "Inspection results",
        "These are the results of our inspection of {project}. They are a public record. Make any "
        "corrections below in the time given, and tell us when they are done.",
    ),
    "certification_requested": (
        "Request for certification",
        "You are responsible for maintaining {project}. Please inspect it, and tell us what you find.",
    ),
}
PLACEHOLDER = re.compile(r"\{(\w+)\}")


def text_of(letter: str) -> str:
    edited = Wording.objects.filter(letter=letter).first()
    return edited.text if edited else LETTERS[letter][1]


def filled(letter: str, values: Mapping[str, str]) -> list[str]:
    """Paragraphs. Values are put in once, so braces in a name stay as they are."""
    paragraphs = re.split(r"\n\s*\n", text_of(letter).replace("\r", ""))
    return [PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), p) for p in paragraphs if p.strip()]
