"""A financial guarantee: its amount and its deposit."""

from typing import Any

from django import forms

from outfall.casework.guarantee import PARTS, Movement, amounts_for, release_rule
from outfall.core.days import short_date
from outfall.core.errors import refusal
from outfall.core.money import as_dollars
from outfall.office.actions.action import Action
from outfall.office.base.people.roles import APPLICANT, CASHIERS, DIRECTOR
from outfall.office.base.records.audit import record
from outfall.office.base.web.forms import Amount, cents, day_field, long_text, radios
from outfall.office.cases.guarantees.ledger import Line, ledger_of, post
from outfall.office.cases.guarantees.models import Estimate
from outfall.office.cases.permits import letters
from outfall.office.cases.permits.case_file import CaseFile
from outfall.office.cases.permits.models import Entry, Guarantee

INSTRUMENTS = ("Surety bond", "Irrevocable letter of credit", "Another form that the director accepts")
SPARE_LINES = 3


def _no_power(file: CaseFile) -> str:
    powerless = file.case.permit == "stormwater_plan" or not file.rules.optional(
        file.keys.may_require_guarantee
    )
    return "The ordinance gives no such power." if powerless else ""


class GiveEstimates(Action):
    slug, title, button, roles = "estimates", "Enter the plan's cost estimates", "Save", APPLICANT
    section, dated = "guarantee", False
    intro = "A guarantee is worked out from these. Save, and open this again for more lines."

    @classmethod
    def blocked(cls, file: CaseFile) -> str:
        before_issue = file.is_draft or file.standing.status in (
            "received",
            "under_review",
            "approved",
            "disapproved",
        )
        return _no_power(file) or ("They come before the permit is issued." if not before_issue else "")

    def asks(self) -> dict[str, forms.Field]:
        last, review = self.case.estimates.last(), self.assessment.review
        modelled = review.plan.practices if review and self.file.article == "stormwater" else ()
        lines = last.lines if last else [{"name": practice.id} for practice in modelled]
        self.count, fields = len(lines) + SPARE_LINES, dict[str, forms.Field]()
        amounts = {"construction": "Cost to build item {}, in dollars"}
        amounts |= (
            {"yearly": "Cost to maintain item {} for a year, in dollars"}
            if release_rule(self.case.kind, self.file.rules).covers_maintenance
            else {}
        )
        for n, line in enumerate([*lines, *[dict[str, Any]()] * SPARE_LINES], start=1):
            fields[f"name_{n}"] = forms.CharField(
                label=f"Item {n}", max_length=200, required=False, initial=line.get("name")
            )
            for name, label in amounts.items():
                was = line.get(f"{name}_cents")
                fields[f"{name}_{n}"] = Amount(
                    label.format(n), required=False, initial=was and f"{was / 100:.2f}"
                )
        return fields

    def perform(self) -> None:
        given, lines = self.cleaned_data, []
        for n in range(1, self.count + 1):
            amounts = {
                f"{name}_cents": cents(given.get(f"{name}_{n}")) for name in ("construction", "yearly")
            }
            if bool(given[f"name_{n}"]) != any(amounts.values()):
                raise refusal(f"Item {n} needs both its name and a cost.")
            if given[f"name_{n}"]:
                lines.append({"name": given[f"name_{n}"], **amounts})
        if not lines:
            raise refusal("Give at least one item.")
        record(self.user, "Entered cost estimates", Estimate(case=self.case, lines=lines))


class RequireGuarantee(Action):
    slug, title, roles, section = "require-guarantee", "Require a financial guarantee", DIRECTOR, "guarantee"
    dated = False
    intro = (
        "The permit is not issued until it is deposited. This replaces any earlier amount, and 0 lifts it."
    )

    @classmethod
    def blocked(cls, file: CaseFile) -> str:
        if reason := _no_power(file):
            return reason
        if file.standing.status not in ("received", "under_review", "approved"):
            return "It can be set only between the application and the permit's issue."
        return "One has been deposited." if (held := file.case.guarantee) and held.deposited_on else ""

    def _estimated(self, name: str) -> int:
        return sum(line[f"{name}_cents"] for line in self.estimate.lines) if self.estimate else 0

    def asks(self) -> dict[str, forms.Field]:
        self.estimate = self.case.estimates.last()
        estimate, keys, rules = self._estimated("construction"), self.file.keys, self.file.rules
        self.usual_cents, upkeep = amounts_for(estimate, keys, rules)
        share = rules.optional(keys.guarantee_share)
        hint = f"The ordinance asks for {share}% of the estimated cost." if share else ""
        if self.estimate:
            hint += (
                f" Leave it blank for {'that' if share else 'the estimate in the plan'}, "
                f"{as_dollars(self.usual_cents)}."
            )
        if upkeep:
            hint += f" Once the work is accepted, a maintenance bond of {as_dollars(upkeep)} follows."
        fields: dict[str, forms.Field] = {
            "amount": Amount(
                "Amount for construction, in dollars", required=not self.estimate, help_text=hint.strip()
            )
        }
        if release_rule(self.case.kind, self.file.rules).covers_maintenance:
            yearly = self._estimated("yearly")
            fields["yearly"] = Amount(
                "Maintenance for a year, in dollars",
                required=False,
                initial=f"{yearly / 100:.2f}" if yearly else None,
            )
            fields["years"] = Amount(
                "Years for which the applicant maintains the practices", 1, required=False
            )
        return {**fields, "reason": long_text("What it covers", 2)}

    def perform(self) -> None:
        given = self.cleaned_data
        building = self.usual_cents if given["amount"] is None else cents(given["amount"])
        if given.get("yearly") and given.get("years") is None and given["amount"] != 0:
            raise refusal("Give the years of maintenance that it covers, or 0.")
        upkeep = cents(given["yearly"] * given["years"]) if given.get("yearly") and given["years"] else 0
        citation = self.file.rules.get(self.file.keys.may_require_guarantee).citation
        guarantee = Guarantee(
            case=self.case, cents=building + upkeep, maintenance_cents=upkeep, required_on=self.day
        )
        guarantee.reason, guarantee.citation = given["reason"], citation[:1000]
        record(self.user, "Required a guarantee" if guarantee.cents else "Lifted a guarantee", guarantee)
        what = f"A guarantee of {as_dollars(guarantee.cents)} is required. Deposit it at the office ({citation})."
        letters.tell(
            self.case,
            letters.applicants_of(self.case),
            what if guarantee.cents else "No guarantee is required.",
        )


class DepositGuarantee(Action):
    slug, title, roles, section = (
        "deposit-guarantee",
        "Record the guarantee's deposit or renewal",
        CASHIERS,
        "guarantee",
    )

    @classmethod
    def blocked(cls, file: CaseFile) -> str:
        if (held := file.case.guarantee) is None:
            return "No guarantee is required."
        return (
            ("Nothing is held." if not ledger_of(file.case).held() else "")
            if held.deposited_on
            else super().blocked(file)
        )

    def caution(self) -> str:
        return (
            "This replaces the instrument on record, for the same amount."
            if ledger_of(self.case).held()
            else ""
        )

    def asks(self) -> dict[str, forms.Field]:
        held = self.case.guarantee or Guarantee()
        allowed = self.file.rules.optional(self.file.keys.guarantee_forms) or INSTRUMENTS
        return {
            "instrument": radios(
                "Form of the guarantee", [(name, name) for name in allowed], initial=held.instrument
            ),
            "issuer": forms.CharField(label="Issuer", max_length=200, required=False, initial=held.issuer),
            "reference": forms.CharField(label="Its number", max_length=200, initial=held.reference),
            "expires_on": day_field(
                "Its last day",
                required=False,
                initial=held.expires_on,
                help_text="Leave it blank only if it never expires.",
            ),
            **(
                {"never": forms.BooleanField(label="It no longer expires", required=False)}
                if held.expires_on
                else {}
            ),
        }

    def perform(self) -> None:
        held, given = self.case.guarantee, self.cleaned_data
        if held is None or self.day > self.file.today:
            raise refusal("The day cannot be in the future.")
        if given["expires_on"] and given["expires_on"] <= self.day:
            raise refusal("It must last beyond the day of its deposit.")
        if held.expires_on and bool(given["expires_on"]) == given["never"]:
            raise refusal("Give its last day, or else tick that it no longer expires.")
        for name in ("instrument", "issuer", "reference", "expires_on"):
            setattr(held, name, given[name])
        until = f", through {short_date(held.expires_on)}" if held.expires_on else ""
        note = f"{'Renewed: ' if held.deposited_on else ''}{held.instrument}, {held.described}{until}."
        entry = Entry(kind="guarantee_deposited", date=max(self.day, self.file.received_on), note=note)
        self.file.enter(self.user, entry)
        if held.deposited_on:
            held.pk, held.renewal = (
                None,
                entry,
            )  # a new row, so that striking the entry out brings back the old
        else:
            amounts = zip(PARTS, (held.cents - held.maintenance_cents, held.maintenance_cents), strict=True)
            lines: list[Line] = [
                (Movement("deposit", part, amount), None) for part, amount in amounts if amount
            ]
            post(self.user, entry, lines, note, self.day)
            held.deposited_on = self.day
        record(self.user, "Recorded a guarantee's deposit", held)


ACTIONS = (GiveEstimates, RequireGuarantee, DepositGuarantee)
