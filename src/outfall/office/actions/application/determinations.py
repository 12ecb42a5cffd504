"""What the law leaves to an official. Each is recorded with who, when and why."""

from dataclasses import replace
from typing import Any

from django import forms

from outfall.casework.required_items import needing_a_waiver
from outfall.casework.rulings import EASED_ITEM
from outfall.core.errors import refusal
from outfall.core.plain import plain
from outfall.office.actions.action import Action
from outfall.office.actions.application.review import Reviewing
from outfall.office.base.people.roles import DIRECTOR
from outfall.office.base.records.audit import record
from outfall.office.base.web.forms import long_text, radios, ticks
from outfall.office.cases.permits import checklist
from outfall.office.cases.permits.assessment import Assessment, assess
from outfall.office.cases.permits.case_file import CaseFile
from outfall.office.cases.permits.models import Determination
from outfall.office.runtime.memo import all_of
from outfall.ordinance.keys.applicability import REACH
from outfall.ordinance.keys.procedure import INFILL, INFILL_SIDES
from outfall.plan_review.finding import Finding
from outfall.plan_review.wording import STATUSES, remarks, status_in_words


class Determining(Reviewing):
    section, button = "findings", "Record the decision"

    def decide(self, what: str, **details: Any) -> None:
        decision = {
            "type": what,
            "by": self.user.name,
            "on": self.file.today,
            "reason": self.cleaned_data["reason"],
            **details,
        }
        record(
            self.user,
            self.title,
            Determination(case=self.case, plan=self.file.plan, decision=plain(decision)),
        )

    @property
    def finding(self) -> Finding:
        return next(f for f in self.assessment.findings if f.id == self.cleaned_data["finding"])


def open_findings_field(action: Action, label: str) -> dict[str, forms.Field]:
    found = [(f.id, f"{f.title}, {f.subject}") for f in action.assessment.unresolved]
    return {"findings": ticks(label, found, required=False)} if found else {}


def settle_findings(action: Action, status: str, reason: str, **ground: Any) -> None:
    """Those that were ticked. Each decision has effect only while its ground, a `waiver` or a `charge`, stands."""
    for finding in action.assessment.unresolved:
        if finding.id in action.cleaned_data.get("findings", ()):
            decision = {
                "type": "judgment",
                "by": action.user.name,
                "on": action.file.today,
                "reason": reason[:4000],
            }
            decision |= {"finding": finding.id, "status": status, "value": finding.value}
            row = Determination(case=action.case, plan=action.file.plan, decision=plain(decision), **ground)
            row.void = True  # until its ground is found to stand
            record(action.user, action.title, row)


def _choices(findings: list[Finding]) -> list[tuple[str, str]]:
    return [
        (
            f.id,
            (
                f"{f.title}, {f.subject} ({status_in_words(f).lower()}). "
                f"{' '.join(remarks(replace(f, mend='')))}"
            ),
        )
        for f in findings
    ]


class DetermineKind(Determining):
    slug, title = "development-kind", "Determine new, in-fill or redevelopment"
    intro = (
        "Until this is determined, land that a site file shows as farmed or undeveloped is reviewed as new."
    )

    @classmethod
    def blocked(cls, file: CaseFile) -> str:
        return super().blocked(file) or (
            "It bears on stormwater standards only." if file.article == "erosion" else ""
        )

    def asks(self) -> dict[str, forms.Field]:
        kinds = [("new", "New development"), ("infill", "In-fill"), ("redevelopment", "Redevelopment")]
        sides = self.file.rules.find(INFILL_SIDES)
        hint = (
            f"Undeveloped land is in-fill if it lies within development, or if {sides.value} or more of its sides "
            f"are developed or right-of-way ({sides.citation})."
            if sides
            else ""
        )
        if defined := self.file.rules.find(INFILL):
            hint = f"{defined.value} ({defined.citation}). {hint}".strip()
        fields: dict[str, forms.Field] = {
            "kind": radios(
                "Kind of development", kinds, initial=self.case.project.facts.get("kind"), help_text=hint
            )
        }
        if review := self.assessment.review:
            ids = dict.fromkeys(
                c.id for condition in review.plan.site.conditions.values() for c in condition.catchments
            )
            fields["catchments"] = ticks(
                "Only for these catchments",
                [(i, i) for i in ids],
                required=False,
                help_text="Tick none for the whole site.",
            )
        return {**fields, "reason": long_text("Why")}

    def perform(self) -> None:
        self.decide(
            "development_kind",
            kind=self.cleaned_data["kind"],
            catchments=self.cleaned_data.get("catchments", []),
        )


class ChooseResult(Determining):
    slug, title = "governing-result", "Choose whose result governs"
    intro = "These are the findings for which the site file gives the applicant's own result."

    @classmethod
    def blocked(cls, file: CaseFile) -> str:
        return super().blocked(file) or (
            "The applicant has given no result of their own."
            if not any(finding.applicant for finding in assess(file, file.plan).findings)
            else ""
        )

    def asks(self) -> dict[str, forms.Field]:
        return {
            "finding": radios("Finding", _choices([f for f in self.assessment.findings if f.applicant])),
            "governs": radios(
                "Which governs", [("applicant", "The applicant's result"), ("outfall", "Outfall's result")]
            ),
            "reason": long_text("Why"),
        }

    def perform(self) -> None:
        self.decide("governing_result", finding=self.finding.id, governs=self.cleaned_data["governs"])


def _open_to_decision(found: Assessment) -> list[Finding]:
    return [finding for finding in found.findings if finding.decisions or finding in found.unresolved]


class DecideFinding(Determining):
    slug, title, roles = "decide-finding", "Decide a finding", DIRECTOR
    intro = "A lower level is accepted at the figure now found. If a later version does worse, the finding fails again."

    @classmethod
    def blocked(cls, file: CaseFile) -> str:
        return super().blocked(file) or (
            "No finding is open." if not _open_to_decision(assess(file, file.plan)) else ""
        )

    def asks(self) -> dict[str, forms.Field]:
        grounds = [
            ("met", "In my judgment it is met"),
            ("exempt", "In my judgment it is exempt"),
            ("not_met", "In my judgment it is not met"),
            (
                "maximum_extent_practicable",
                "The standard is out of reach, and this is the maximum extent practicable",
            ),
            *(
                [("eased", "I ease the requirement")]
                if self.file.rules.optional(self.file.keys.may_ease)
                else []
            ),
        ]
        hint = "For the maximum extent practicable, weigh the technology, cost, geography and competing interests."
        return {
            "finding": radios("Finding", _choices(_open_to_decision(self.assessment))),
            "ground": radios("Decision", grounds),
            "reason": long_text("Why", help_text=hint),
        }

    def perform(self) -> None:
        finding, ground = self.finding, self.cleaned_data["ground"]
        if ground in STATUSES:
            self.decide("judgment", finding=finding.id, status=ground, value=finding.value)
        elif finding.status == "missing_data":
            raise refusal("A lower level cannot be accepted while the finding lacks its data.")
        elif finding.value is not None and finding.bound in ("at_least", "at_most"):
            self.decide(ground, finding=finding.id, limit=finding.value)
        else:
            self.cleaned_data["reason"] = (
                f"{ground.replace('_', ' ').capitalize()}. {self.cleaned_data['reason']}"[:4000]
            )
            self.decide("judgment", finding=finding.id, status="met", value=finding.value)


class ApplyArticle(Determining):
    slug, title, roles = "apply-article", "Apply the article to this site", DIRECTOR
    intro = (
        "For a site under the thresholds, or exempt, "
        "that is likely to overload drainage, erode a channel, pollute or endanger."
    )

    @classmethod
    def blocked(cls, file: CaseFile) -> str:
        if not file.rules.optional(REACH[file.article].any_size) or file.case.project.facts.get(
            "state_agency"
        ):
            return "The ordinance gives no such power."
        applied = any(row.decision["type"] == "article_applied" for row in all_of(file.case.determinations))
        return "It has been applied." if applied else ("The case has ended." if file.case.settled else "")

    def asks(self) -> dict[str, forms.Field]:
        return {"reason": long_text("The harm that is likely")}

    def perform(self) -> None:
        self.decide("article_applied", article=self.file.article)


class EaseItem(Determining):
    slug, title, roles, section = "ease", "Ease a requirement", DIRECTOR, "checklist"

    @classmethod
    def blocked(cls, file: CaseFile) -> str:
        if not file.rules.optional(file.keys.may_ease):
            return "The ordinance gives no such power."
        return super().blocked(file) or (
            "Nothing is lacking." if (all(item.satisfied for item in checklist.required_items(file))) else ""
        )

    def asks(self) -> dict[str, forms.Field]:
        lacking = [(item.id, item.text) for item in checklist.required_items(self.file) if not item.satisfied]
        return {
            "items": ticks("What need not be provided in full", lacking),
            "reason": long_text("Why, and what is required instead"),
        }

    def perform(self) -> None:
        file = self.file
        if barred := needing_a_waiver(self.cleaned_data["items"], self.case.kind, file.standing, file.rules):
            texts = "; ".join(item.text for item in checklist.required_items(file) if item.id in barred)
            citation = file.rules.get(file.keys.only_by_waiver).citation
            raise refusal(f"Only a waiver can excuse this ({citation}): {texts}.")
        for item in self.cleaned_data["items"]:
            self.decide(EASED_ITEM, item=item)


ACTIONS = (DetermineKind, ChooseResult, DecideFinding, ApplyArticle, EaseItem)
