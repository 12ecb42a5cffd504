"""The funds that are kept apart: their receipts, their other lines, and what is left of each receipt."""

from dataclasses import dataclass

from outfall.casework.funds import Line, Unspent, unspent
from outfall.office.permits.models import Payment
from outfall.office.practices.models import FundLine


@dataclass(frozen=True)
class Fund:
    receipts: dict[int, Payment]
    lines: list[FundLine]
    left: list[Unspent]

    @property
    def cents(self) -> int:
        return sum(lot.cents + lot.interest for lot in self.left)


def fund_of(name: str) -> Fund:
    """Raises InputError if the fund was ever short."""
    paid = Payment.objects.filter(state="confirmed", **{f"charge__{name}": True})
    receipts = {
        payment.pk: payment for payment in paid.select_related("charge__case__project").order_by("pk")
    }
    others = list(FundLine.objects.filter(fund=name).order_by("on", "pk"))
    lines = [Line(payment.on, "fee", payment.cents, pk) for pk, payment in receipts.items()]
    lines += [Line(row.on, row.kind, row.cents, row.payment_id) for row in others if not row.void]  # type: ignore[arg-type]
    return Fund(receipts, others, unspent(lines))
