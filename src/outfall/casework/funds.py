"""A fund of fees that are kept apart. The oldest money is spent first. Amounts are cents."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Literal

from dateutil.relativedelta import relativedelta

Kind = Literal["fee", "interest", "spent", "refund"]


@dataclass(frozen=True)
class Line:
    """`fee` is a receipt's own number, or that of the receipt which is refunded."""

    on: date
    kind: Kind
    cents: int
    fee: int | None = None


@dataclass(frozen=True)
class Unspent:
    fee: int | None
    received_on: date
    cents: int
    interest: int

    def refund_on(self, years: int) -> date:
        day: date = self.received_on + relativedelta(years=years)
        return day


@dataclass(frozen=True)
class Account:
    left: list[Unspent]
    overdrawn: int
    ever_short: int  # all that was paid out when it was not there

    @property
    def cents(self) -> int:
        return sum(lot.cents + lot.interest for lot in self.left) - self.overdrawn


def _share_out(cents: int, lots: list[list[int]]) -> None:
    """Interest goes to each receipt by what is left of it; the odd cents, to the oldest."""
    whole = sum(map(sum, lots))
    shares = [cents * sum(lot) // whole for lot in lots]
    shares[0] += cents - sum(shares)
    for lot, share in zip(lots, shares, strict=True):
        lot[1] += share


def account(lines: Iterable[Line]) -> Account:
    """A fund can be overdrawn, as when a check that was spent does not clear. Later money makes that good first."""
    order = ("fee", "interest", "refund", "spent")
    lots: list[tuple[Line, list[int]]] = []
    overdrawn = ever_short = 0
    for line in sorted(lines, key=lambda line: (line.on, order.index(line.kind))):
        live = [(first, lot) for first, lot in lots if sum(lot)]
        if line.kind in ("fee", "interest"):
            cents, overdrawn = max(line.cents - overdrawn, 0), max(overdrawn - line.cents, 0)
            if line.kind == "interest" and live:
                _share_out(cents, [lot for _, lot in live])
            else:
                lots.append((line, [cents, 0] if line.kind == "fee" else [0, cents]))
            continue
        left = line.cents
        for lot in (lot for first, lot in live if line.kind == "spent" or first.fee == line.fee):
            for place in (0, 1):
                taken = min(left, lot[place])
                lot[place], left = lot[place] - taken, left - taken
        overdrawn, ever_short = overdrawn + left, ever_short + left
    return Account(
        [Unspent(first.fee, first.on, *lot) for first, lot in lots if sum(lot)], overdrawn, ever_short
    )
