"""Fees and their receipts."""

from django import forms

from outfall.core.days import short_date
from outfall.core.errors import refusal
from outfall.core.money import as_dollars
from outfall.core.receipts import receipt_key
from outfall.office.actions.action import Action, one_of
from outfall.office.base.people.models import holding
from outfall.office.base.people.roles import CASHIERS, DIRECTOR
from outfall.office.base.records.audit import record
from outfall.office.base.web.forms import Amount, cents, day_field, long_text, radios
from outfall.office.cases.permits import fees, letters
from outfall.office.cases.permits.case_file import CaseFile
from outfall.office.cases.permits.models import Charge, Payment
from outfall.office.cases.practices import funds
from outfall.office.runtime.memo import all_of


class _OnACharge(Action):
    section, dated = "fees", False

    @classmethod
    def blocked(cls, file: CaseFile) -> str:
        return "Nothing is owed." if not fees.unpaid(file) else ""

    def charge_field(self) -> forms.Field:
        choices = [(c.pk, f"{c.name}: {as_dollars(c.owed_cents)} owed") for c in fees.unpaid(self.file)]
        return radios("Fee", choices, initial=choices[0][0] if choices else None)

    @property
    def charge(self) -> Charge:
        return self.case.charges.get(pk=self.cleaned_data["charge"])


class Pay(_OnACharge):
    slug, title, roles = "pay", "Record a payment", ("applicant", *CASHIERS)
    intro = (
        "Pay at the office or by check, then enter the receipt. "
        "An applicant's entry counts once the clerk confirms it."
    )

    def asks(self) -> dict[str, forms.Field]:
        owing = fees.unpaid(self.file)
        return {
            "charge": self.charge_field(),
            "amount": Amount(
                "Amount, in dollars",
                min_value=0.01,
                initial=f"{owing[0].owed_cents / 100:.2f}" if len(owing) == 1 else None,
            ),
            "receipt": forms.CharField(label="Receipt or check number", max_length=100),
            "on": day_field("Day it was paid", initial=self.file.today, required=False),
        }

    def perform(self) -> None:
        charge, given, trusted = self.charge, self.cleaned_data, self.user.holds(*CASHIERS)
        if cents(given["amount"]) > charge.owed_cents:
            raise refusal(f"Check the amount: only {as_dollars(charge.owed_cents)} is owed.")
        if self.day > self.file.today:
            raise refusal("Check the day: it cannot be in the future.")
        if receipt_key(given["receipt"]) in (
            receipt_key(p.receipt) for p in charge.payments.exclude(state="void")
        ):
            raise refusal("That receipt is already recorded.")
        state = "confirmed" if trusted else "reported"
        record(
            self.user,
            "Recorded a payment",
            Payment(
                charge=charge,
                cents=cents(given["amount"]),
                receipt=given["receipt"],
                on=self.day,
                state=state,
            ),
        )
        if trusted:
            fees.after_payment(self.file, self.user, charge, self.day)
        else:
            letters.tell(
                self.case, [person.email for person in holding(*CASHIERS)], "A payment awaits confirmation."
            )


class CheckPayment(Action):
    slug, title, roles, section, dated = "check-payment", "Confirm or void a payment", CASHIERS, "fees", False

    @classmethod
    def blocked(cls, file: CaseFile) -> str:
        payments = (payment for charge in all_of(file.case.charges) for payment in all_of(charge.payments))
        return "There is no payment." if all(payment.state == "void" for payment in payments) else ""

    def asks(self) -> dict[str, forms.Field]:
        payments = Payment.objects.filter(charge__case=self.case).exclude(state="void").order_by("-state")
        choices = [
            (p.pk, f"{as_dollars(p.cents)}, receipt {p.receipt}, paid {short_date(p.on)} ({p.state})")
            for p in payments
        ]
        return {
            "payment": radios("Payment", choices, initial=choices[0][0] if choices else None),
            "state": radios(
                "What you found",
                [
                    ("confirmed", "Confirmed: the money was received"),
                    ("void", "Void: it was a mistake, or did not clear"),
                ],
            ),
            "note": long_text("Note", 2, required=False),
        }

    def perform(self) -> None:
        payment, state = Payment.objects.get(pk=self.cleaned_data["payment"]), self.cleaned_data["state"]
        if state == "confirmed" and (payment.state == state or payment.cents > payment.charge.owed_cents):
            raise refusal("It is already confirmed, or is more than is owed.")
        payment.state, payment.note = state, self.cleaned_data["note"]
        record(self.user, f"Marked a payment {state}", payment)
        if state == "confirmed":
            fees.after_payment(self.file, self.user, payment.charge, payment.on)
        else:
            fees.after_voiding(self.file, self.user, payment.charge)


class AddCharge(Action):
    slug, title, roles, section, dated = "charge", "Add a fee", CASHIERS, "fees", False
    intro = "For a fee that the schedule did not charge by itself."

    @classmethod
    def blocked(cls, file: CaseFile) -> str:
        return "The application has not been submitted." if file.is_draft else super().blocked(file)

    def asks(self) -> dict[str, forms.Field]:
        return {
            "name": forms.CharField(label="The fee, and the resolution that sets it", max_length=300),
            "amount": Amount("Amount, in dollars", min_value=0.01),
            "impact": forms.BooleanField(label="It is an impact fee, kept in its own fund", required=False),
        }

    def perform(self) -> None:
        record(
            self.user,
            "Charged a fee",
            Charge(
                case=self.case,
                name=self.cleaned_data["name"],
                cents=cents(self.cleaned_data["amount"]),
                impact=self.cleaned_data["impact"],
                on=self.day,
            ),
        )


class CancelCharge(_OnACharge):
    slug, title, roles = "cancel-fee", "Cancel a fee", DIRECTOR

    def asks(self) -> dict[str, forms.Field]:
        grounds = [("Charged in error", "It was charged in error")]
        if self.file.rules.optional(self.file.keys.developers_agreement):
            grounds.append(("Covered by a developer's agreement", "A developer's agreement covers it"))
        return {
            "charge": self.charge_field(),
            "ground": radios("Why", grounds),
            "note": long_text("Details", 2),
        }

    def perform(self) -> None:
        charge = self.charge
        charge.cancelled_because = f"{self.cleaned_data['ground']}: {self.cleaned_data['note']}"
        record(self.user, "Cancelled a fee", charge)
        fees.tell_balance(self.file, charge, "A fee is cancelled.")
        if not charge.in_lieu:
            fees.after_payment(self.file, self.user, charge, self.day)


class AgreeFeeInLieu(Action):
    slug, title, roles, section, event = (
        "fee-in-lieu",
        "Agree a fee in lieu of practices",
        DIRECTOR,
        "fees",
        "fee_in_lieu_agreed",
    )
    intro = "Once it is paid, the permit must be issued. Until then the decision clock runs on."

    def asks(self) -> dict[str, forms.Field]:
        return {
            "amount": Amount("Amount, in dollars", min_value=0.01),
            "note": long_text("What it stands in for"),
        }

    def perform(self) -> None:
        amount = cents(self.cleaned_data["amount"])
        entry = self.enter(note=f"{as_dollars(amount)}. {self.cleaned_data['note']}")
        charge = Charge(case=self.case, name="Fee in lieu of practices", cents=amount, in_lieu=True)
        charge.on, charge.entry = self.day, entry
        record(self.user, "Charged a fee", charge)


class Refund(Action):
    slug, title, roles, section, dated = "refund-fee", "Record the refund of a fee", CASHIERS, "fees", False

    @classmethod
    def blocked(cls, file: CaseFile) -> str:
        return "" if fees.to_refund(file) else "No fee is overpaid."

    def asks(self) -> dict[str, forms.Field]:
        choices = [(c.pk, f"{c.name}: {as_dollars(c.to_refund_cents)}") for c in fees.to_refund(self.file)]
        return {"charge": one_of("Fee", choices), "voucher": forms.CharField(label="Voucher", max_length=100)}

    def perform(self) -> None:
        charge, voucher = self.case.charges.get(pk=self.cleaned_data["charge"]), self.cleaned_data["voucher"]
        amount = charge.to_refund_cents
        charge.refunded_cents += amount
        record(self.user, f"Refunded a fee: {voucher}", charge)
        if charge.kept_apart:
            funds.refund(self.user, charge, amount, self.day, f"Case {self.case.label}, {voucher}")
        what = f"A fee is refunded. {charge.name}: {as_dollars(amount)}, by {voucher}."
        letters.tell(self.case, letters.applicants_of(self.case), what)


ACTIONS = (Pay, CheckPayment, AddCharge, CancelCharge, AgreeFeeInLieu, Refund)
