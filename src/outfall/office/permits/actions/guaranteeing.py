"""A financial guarantee: its amount, its deposit, draws on it and its release."""

from collections.abc import Sequence
from typing import Any

from django import forms

from outfall.casework.guarantee import PARTS, Movement, Part, why_not_drawn, why_not_released
from outfall.documents import pdf
from outfall.office.enforcement import bills
from outfall.office.guarantees.ledger import Line, ledger_of, post
from outfall.office.guarantees.models import Estimate
from outfall.office.permits import letters
from outfall.office.permits.actions.base import APPLICANT, CASHIERS, DIRECTOR, Action, Letter, one_of
from outfall.office.permits.case_file import CaseFile
from outfall.office.permits.letters import Section
from outfall.office.permits.models import Entry, Guarantee
from outfall.office.practices.inventory import files_of_practices
from outfall.office.records.audit import record
from outfall.office.web.forms import Amount, cents, day_field, long_text, radios, refusal
from outfall.office.web.tags import dollars
from outfall.ordinance.keys.enforcement import Release
from outfall.ordinance.provision import Key

INSTRUMENTS = ("Surety bond", "Irrevocable letter of credit", "Another form that the director accepts")
SPARE_LINES = 3


def release_rule(file: CaseFile) -> Release:
    """Where the pack is silent, it is held until the case ends."""
    return file.rules.optional(file.enforcing.release) or Release(on="closing")


def _no_power(file: CaseFile) -> str:
    powerless = file.case.permit == "stormwater_plan" or not file.rules.optional(
        file.keys.may_require_guarantee
    )
    return "The ordinance gives no such power." * powerless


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
        return _no_power(file) or "They come before the permit is issued." * (not before_issue)

    def asks(self) -> dict[str, forms.Field]:
        last, review = self.case.estimates.last(), self.assessment.review
        modelled = review.plan.practices if review and self.file.article == "stormwater" else ()
        lines = last.lines if last else [{"name": practice.id} for practice in modelled]
        self.count, fields = len(lines) + SPARE_LINES, dict[str, forms.Field]()
        amounts = {"construction": "Cost to build item {}, in dollars"}
        amounts |= (
            {"yearly": "Cost to maintain item {} for a year, in dollars"}
            if release_rule(self.file).covers_maintenance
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
            lines += [{"name": given[f"name_{n}"], **amounts}] * bool(given[f"name_{n}"])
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
            return "It is a condition of approval and issue."
        return "One has been deposited." * bool((held := file.case.guarantee) and held.deposited_on)

    def _estimated(self, name: str) -> int:
        return sum(line[f"{name}_cents"] for line in self.estimate.lines) if self.estimate else 0

    def asks(self) -> dict[str, forms.Field]:
        self.estimate = self.case.estimates.last()
        hint = f"Leave it blank for the plan's estimate, {dollars(self._estimated('construction'))}." * bool(
            self.estimate
        )
        fields: dict[str, forms.Field] = {
            "amount": Amount(
                "Amount for construction, in dollars", required=not self.estimate, help_text=hint
            )
        }
        if release_rule(self.file).covers_maintenance:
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
        building = self._estimated("construction") if given["amount"] is None else cents(given["amount"])
        if given.get("yearly") and given.get("years") is None and given["amount"] != 0:
            raise refusal("Give the years of maintenance that it covers, or 0.")
        upkeep = cents(given["yearly"] * given["years"]) if given.get("yearly") and given["years"] else 0
        citation = self.file.rules.get(self.file.keys.may_require_guarantee).citation
        guarantee = Guarantee(
            case=self.case, cents=building + upkeep, maintenance_cents=upkeep, required_on=self.day
        )
        guarantee.reason, guarantee.citation = given["reason"], citation[:1000]
        record(self.user, "Required a guarantee" if guarantee.cents else "Lifted a guarantee", guarantee)
        what = (
            f"A guarantee of {dollars(guarantee.cents)} is required. Deposit it at the office ({citation})."
        )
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
            "Nothing is held." * (not ledger_of(file.case).held())
            if held.deposited_on
            else super().blocked(file)
        )

    def caution(self) -> str:
        return "This replaces the instrument on record, for the same amount." * bool(
            ledger_of(self.case).held()
        )

    def asks(self) -> dict[str, forms.Field]:
        held = self.case.guarantee or Guarantee()
        return {
            "instrument": radios("It is", [(name, name) for name in INSTRUMENTS], initial=held.instrument),
            "issuer": forms.CharField(label="Issuer", max_length=200, required=False, initial=held.issuer),
            "reference": forms.CharField(label="Its number", max_length=200, initial=held.reference),
            "expires_on": day_field(
                "Its last day", required=False, help_text="Leave it blank only if it never expires."
            ),
        }

    def perform(self) -> None:
        held, given = self.case.guarantee, self.cleaned_data
        if held is None or self.day > self.file.today:
            raise refusal("The day cannot be in the future.")
        if given["expires_on"] and given["expires_on"] <= self.day:
            raise refusal("It must last beyond the day of its deposit.")
        for name in ("instrument", "issuer", "reference", "expires_on"):
            setattr(held, name, given[name])
        until = f", through {held.expires_on}" * bool(held.expires_on)
        note = f"{'Renewed: ' * bool(held.deposited_on)}{held.instrument}, {held.described}{until}."
        entry = Entry(kind="guarantee_deposited", date=max(self.day, self.file.received_on), note=note)
        self.file.enter(self.user, entry)
        if not held.deposited_on:
            amounts = zip(PARTS, (held.cents - held.maintenance_cents, held.maintenance_cents), strict=True)
            lines: list[Line] = [
                (Movement("deposit", part, amount), None) for part, amount in amounts if amount
            ]
            post(self.user, entry, lines, note, self.day)
            held.deposited_on = self.day
        record(self.user, "Recorded a guarantee's deposit", held)


class _Moving(Letter):
    roles, section, at_once = DIRECTOR, "guarantee", True
    lines: list[Line]

    @classmethod
    def parts(cls, file: CaseFile) -> list[Part]:
        ledger = ledger_of(file.case)
        return [part for part in PARTS if ledger.held(part)]

    def asks(self) -> dict[str, forms.Field]:
        ledger = ledger_of(self.case)
        return {
            "part": one_of(
                "Part", [(p, f"For {p}: {dollars(ledger.held(p))} is held") for p in self.parts(self.file)]
            )
        }

    def statement(self) -> list[letters.Part]:
        before, held = ledger_of(self.case), self.case.guarantee or Guarantee()
        rows = [["Held before", dollars(before.held())]]
        for movement, cost in self.lines:
            paying = f", to pay the bill of {cost.billed_on}" if cost else ""
            rows.append(
                [
                    f"{'Drawn' if movement.kind == 'draw' else 'Released'} from {movement.part}{paying}",
                    dollars(movement.cents),
                ]
            )
        rows.append(["Held after", dollars(before.after(movement for movement, _ in self.lines).held())])
        return [
            pdf.paragraph(f"{held.instrument}, {held.described}, under {held.citation}."),
            pdf.table(("Guarantee", "Amount"), (5, 1.5), rows, (1,)),
            Section.of("Reasons", [self.cleaned_data["reason"]]),
        ]

    def keeps(self) -> dict[str, Any]:
        amounts = " ".join(f"{m.kind.capitalize()} of {dollars(m.cents)}." for m, _ in self.lines)
        return {"details": {"note": f"{amounts} {self.cleaned_data['reason']}"}}

    def on_service(self, entry: Entry) -> None:
        post(self.user, entry, self.lines, self.cleaned_data["reason"])


class Draw(_Moving):
    slug, title, event = "draw", "Draw on the guarantee", "guarantee_drawn"

    @classmethod
    def blocked(cls, file: CaseFile) -> str:
        if not cls.parts(file):
            return "Nothing is held."
        return why_not_drawn(file.standing, [other.standing for other in files_of_practices(file.case)])

    def may_rest_on(self) -> Sequence[Key[Any]]:
        return [self.file.enforcing.release]

    def asks(self) -> dict[str, forms.Field]:
        today = self.file.today
        self.unpaid = {str(cost.pk): cost for cost in bills.unpaid_with_practices(self.case, today)}
        fields = {**super().asks(), "amount": Amount("Amount, in dollars", min_value=0.01)}
        if self.unpaid:
            owed = [
                (pk, f"The bill of {c.billed_on}: {dollars(c.owing(today).total)} owed")
                for pk, c in self.unpaid.items()
            ]
            fields["bill"] = radios("It pays", [*owed, ("none", "Work that has not been billed")])
        return {**fields, "reason": long_text("The work that it is for", 3)}

    def sections(self) -> Sequence[letters.Part]:
        given, held = self.cleaned_data, self.case.guarantee
        amount, cost = cents(given["amount"]), self.unpaid.get(given.get("bill", ""))
        if held and held.expires_on and self.day > held.expires_on:
            raise refusal(f"The guarantee expired on {held.expires_on}.")
        others = [other.on(self.day).standing for other in files_of_practices(self.case)]
        if reason := why_not_drawn(self.file.on(self.day).standing, others):
            raise refusal(f"On {self.day}: {reason}")
        if cost and (self.day < cost.billed_on or amount > cost.owing(self.day).total):
            raise refusal("That is more than was owed on the bill on that day.")
        self.lines = [(Movement("draw", given["part"], amount), cost)]
        return self.statement()


class ReleaseGuarantee(_Moving):
    slug, title, event = "release", "Release the guarantee, or a stage of it", "guarantee_released"
    intro = "Unpaid bills for the municipality's work are taken from what is released."

    @classmethod
    def hindrance(cls, file: CaseFile, part: Part, in_full: bool = True) -> str:
        rule = release_rule(file)
        if part == "construction" and rule.by_stage and not in_full and file.standing.has_had("work_started"):
            return ""
        practices = file.case.practices.all()
        handed_over = file.case.agreements.exclude(recorded_on=None).exists() or (
            bool(practices)
            and all(not p.private or (p.agreement and p.agreement.recorded_on) for p in practices)
        )
        return why_not_released(part, file.standing, rule, handed_over)

    @classmethod
    def parts(cls, file: CaseFile) -> list[Part]:
        return [part for part in super().parts(file) if not cls.hindrance(file, part, in_full=False)]

    @classmethod
    def blocked(cls, file: CaseFile) -> str:
        if not (held := _Moving.parts(file)):
            return "Nothing is held."
        cases = [file, *files_of_practices(file.case)]
        if any(duty.id == "bill_costs" for case in cases for duty in case.standing.pending):
            return "Bill the municipality's work first, since its costs come out of the release."
        if any(case.standing.stayed for case in cases) and bills.unpaid_with_practices(file.case, file.today):
            return "A bill is unpaid, and an appeal stays its collection."
        return "" if cls.parts(file) else cls.hindrance(file, held[0])

    def asks(self) -> dict[str, forms.Field]:
        fields, parts = super().asks(), self.parts(self.file)
        if "construction" in parts and release_rule(self.file).by_stage:
            fields["complete"] = forms.IntegerField(
                label="For construction: the share that is built, in percent",
                min_value=1,
                max_value=100,
                required=False,
                help_text="Leave it blank for the final release.",
            )
        if "maintenance" in parts and self.file.standing.has_had("final_inspection_passed"):
            fields["successor"] = forms.CharField(
                label="For maintenance: who has taken it over", max_length=200, required=False
            )
        return {**fields, "reason": long_text("Why", 2)}

    def sections(self) -> Sequence[letters.Part]:
        given, part = self.cleaned_data, self.cleaned_data["part"]
        share = (part == "construction" and given.get("complete")) or 100
        if reason := self.hindrance(self.file.on(self.day), part, share == 100):
            raise refusal(reason)
        if part == "maintenance" and "successor" in given:
            if not given["successor"]:
                raise refusal("Name the party that has taken over maintenance.")
            given["reason"] += f" Maintenance has passed to {given['successor']}."
        left = ledger_of(self.case).freed(part, share)
        if not left:
            raise refusal(f"At {share}% built, nothing more is due to be released.")
        self.lines = []
        for cost in bills.unpaid_with_practices(self.case, self.day):
            if self.day < cost.billed_on:
                raise refusal(f"The bill of {cost.billed_on} is unpaid. This cannot come before it.")
            if taken := min(left, cost.owing(self.day).total):
                self.lines.append((Movement("draw", part, taken), cost))
                left -= taken
        self.lines += [(Movement("release", part, left), None)] * bool(left)
        return self.statement()


ACTIONS = (GiveEstimates, RequireGuarantee, DepositGuarantee, Draw, ReleaseGuarantee)
