"""A fund of fees that are kept apart. The oldest money is spent first. Amounts are cents."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Literal

from dateutil.relativedelta import relativedelta

from outfall.core.errors import Fault, InputError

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


def _share_out(cents: int, lots: list[list[int]]) -> None:
    """Interest goes to each receipt by what is left of it; the odd cents, to the oldest."""
    whole = sum(map(sum, lots))
    shares = [cents * sum(lot) // whole for lot in lots]
    shares[0] += cents - sum(shares)
    for lot, share in zip(lots, shares, strict=True):
        lot[1] += share


def unspent(lines: Iterable[Line]) -> list[Unspent]:
    """What is left of each receipt, with the interest on it. A fund that would go below zero is refused."""
    order = ("fee", "interest", "refund", "spent")
    lots: list[tuple[Line, list[int]]] = []
    for line in sorted(lines, key=lambda line: (line.on, order.index(line.kind))):
        live = [(first, lot) for first, lot in lots if sum(lot)]
        if line.kind == "fee" or (line.kind == "interest" and not live):
            lots.append((line, [line.cents, 0] if line.kind == "fee" else [0, line.cents]))
        elif line.kind == "interest":
            _share_out(line.cents, [lot for _, lot in live])
        else:
            left = line.cents
            for lot in (lot for first, lot in live if line.kind == "spent" or first.fee == line.fee):
                for place in (0, 1):
                    taken = min(left, lot[place])
                    lot[place], left = lot[place] - taken, left - taken
            if left:
                raise InputError(Fault("", f"On {line.on} the fund would be ${left / 100:,.2f} short."))
    return [Unspent(first.fee, first.on, *lot) for first, lot in lots if sum(lot)]
