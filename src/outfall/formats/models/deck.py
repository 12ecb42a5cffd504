"""The syntax of a WinTR-20 file: blocks under headings, of lines in fields ten characters wide."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from outfall.core.errors import Fault, InputError
from outfall.formats.questions import plain_number, tidy

WIDTH = 10
_HEADING = re.compile(r"([A-Z][A-Z -]*):", re.IGNORECASE)


@dataclass(frozen=True)
class Line:
    """Fields are counted from 1. The first is blank on a line of data."""

    where: str
    text: str

    def field(self, number: int) -> str:
        return self.text[(number - 1) * WIDTH : number * WIDTH].strip()

    def after(self, number: int) -> str:
        return self.text[number * WIDTH :].strip()

    def fault(
        self, problem: str, mend: str = "Check that each value keeps to its ten columns."
    ) -> InputError:
        return InputError(Fault(self.where, problem, mend))

    def number(self, number: int, what: str, factor: float = 1) -> float:
        text, columns = self.field(number), f"columns {(number - 1) * WIDTH + 1} to {number * WIDTH}"
        if (value := plain_number(text)) is None:
            raise self.fault(
                f"The {what}, in {columns}, is {f'{text!r}, not a number' if text else 'missing'}."
            )
        return tidy(value * factor)

    def name(self, number: int, what: str) -> str:
        if not (text := self.field(number)):
            raise self.fault(
                f"The {what}, in columns {(number - 1) * WIDTH + 1} to {number * WIDTH}, is missing."
            )
        return text


@dataclass
class Block:
    """What comes before the first heading is a block with no name."""

    name: str
    heading: Line
    lines: list[Line] = field(default_factory=list)

    def tables(self) -> Iterator[tuple[Line, list[Line]]]:
        """Each line that has an id, with the rows that follow it."""
        table: tuple[Line, list[Line]] | None = None
        for line in self.lines:
            if line.field(2):
                yield from [table] if table else ()
                table = line, []
            elif table:
                table[1].append(line)
            else:
                raise line.fault("The row comes before the line that names its table.")
        yield from [table] if table else ()


def blocks(text: str, where: str) -> list[Block]:
    found = [Block("", Line(where, ""))]
    for number, written in enumerate(text.split("\n"), start=1):
        line = Line(f"{where}, line {number}", written.rstrip().replace("\u00a0", " "))
        if "End of Input Data List" in line.text:  # a printed page file opens with its input
            break
        heading = _HEADING.match(line.text)
        # A title may hold a colon too, but is not all in capitals.
        if heading and (heading[1].isupper() or line.text == heading[0]):
            found.append(Block(heading[1].strip().upper(), line))
        elif line.text:
            found[-1].lines.append(line)
    return found
