"""Statements of the stormwater charge, one to a page."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from outfall.billing.money import NO_CHARGE
from outfall.core.days import long_date, short_date
from outfall.core.money import dollars
from outfall.documents import pdf


@dataclass(frozen=True)
class Item:
    what: str
    arithmetic: str
    amount: Decimal


@dataclass(frozen=True)
class Statement:
    addressee: str
    about: str
    items: Sequence[Item]
    citation: str = ""

    @property
    def total(self) -> Decimal:
        return sum((item.amount for item in self.items), NO_CHARGE)


@dataclass(frozen=True)
class Terms:
    """Blank where the charge is paid with another bill."""

    due: date | None = None
    how_to_pay: str = ""

    def for_total(self, total: Decimal) -> list[pdf.Block]:
        lines = (f"Pay by {long_date(self.due)}." if self.due else "", self.how_to_pay)
        return [pdf.paragraph(line) for line in lines if line and total > 0]


def _page(statement: Statement, period: str, dated: date, terms: Terms, closing: str) -> list[pdf.Block]:
    rows: list[list[pdf.Cell]] = [
        [[pdf.line(item.what, "bold"), pdf.line(item.arithmetic)], dollars(item.amount)]
        for item in statement.items
    ]
    total = statement.total
    return [
        pdf.table(
            ("To", "For", "Date"), (4, 4, 2), [[statement.addressee, statement.about, short_date(dated)]]
        ),
        pdf.banner(dollars(abs(total)), f"{'Credit' if total < 0 else 'Total'} for {period}", "plain"),
        *terms.for_total(total),
        pdf.table(("Charge, and how it was worked out", "Amount"), (8, 2), rows, (1,)),
        *([pdf.paragraph(f"Under {statement.citation}.")] if statement.citation else []),
        pdf.paragraph(closing),
    ]


def statements(
    listed: Sequence[Statement],
    head: pdf.Block,
    period: str,
    dated: date,
    terms: Terms,
    closing: str,
    footer: str,
) -> bytes:
    """Several begin with a page of control totals."""
    if len(listed) == 1:
        page = _page(listed[0], period, dated, terms, closing)
        return pdf.render(f"Stormwater statement, {period}", dated, footer, page, head)
    total = sum((statement.total for statement in listed), NO_CHARGE)
    sender = [pdf.heading(f"{head['name']}: stormwater statement")]
    sender += [pdf.paragraph("\n".join(head["lines"]))] if head["lines"] else []
    blocks = [pdf.paragraph(f"Statements in this file: {len(listed):,}. Their total is {dollars(total)}.")]
    for statement in listed:
        blocks += [pdf.PAGE, *sender, *_page(statement, period, dated, terms, closing)]
    return pdf.render(f"Stormwater statements, {period}", dated, footer, blocks, head)
