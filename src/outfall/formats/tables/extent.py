"""How far a zipped workbook's sheets reach, found before they are opened.

A sheet is laid out in memory as one rectangle, so a stray cell in a far corner, or one cell that is said to
repeat a billion times, would exhaust it.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.parsers import expat

from outfall.core.errors import Fault, InputError
from outfall.formats import archives

MOST_CELLS = 50_000_000
Extents = Iterator[tuple[int, int]]


def _excel(pieces: Iterator[bytes]) -> Extents:
    rows, columns, tail = 0, 26, b""
    for piece in pieces:
        xml, tail = tail + piece, piece[-200:]
        rows = max([rows, *map(int, re.findall(rb'row r="(\d{1,9})"', xml))])
        for letters in set(re.findall(rb' r="([A-Z]{2,3})\d+"[^>]*(?<!/)>', xml)):
            columns = max(columns, sum((c - 64) * 26**place for place, c in enumerate(letters[::-1])))
        yield rows, columns


class _OpenDocument:
    """Empty rows and cells are repeated to the sheet's edge as a matter of course, so only filled ones count."""

    def __init__(self) -> None:
        self.row = self.column = self.rows = self.columns = 0

    def start(self, name: str, attributes: dict[str, str]) -> None:
        if name == "table:table":
            self.row = 0
        elif name == "table:table-row":
            self.row, self.column = self.row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif name in ("table:table-cell", "table:covered-table-cell"):
            self.column += int(attributes.get("table:number-columns-repeated", 1))
            if any(key.startswith("office:") for key in attributes):
                self.rows, self.columns = max(self.rows, self.row), max(self.columns, self.column)

    def extents(self, pieces: Iterator[bytes]) -> Extents:
        parser = expat.ParserCreate()
        parser.StartElementHandler = self.start
        for piece in pieces:
            parser.Parse(piece)
            yield self.rows, self.columns


def _extents(name: str, pieces: Iterator[bytes]) -> Extents:
    if name == "content.xml":
        return _OpenDocument().extents(pieces)
    # The other members are read through as well, to find one that misstates its size.
    return _excel(pieces) if "worksheets/" in name else ((0, 0) for _ in pieces)


def check_extent(path: Path) -> None:
    with archives.opened(path) as archive:
        for member in archive.infolist():
            try:
                with archive.open(member) as file:
                    spans = _extents(member.filename, archives.pieces(file))
                    excess = next((span for span in spans if span[0] * span[1] > MOST_CELLS), None)
            except (expat.ExpatError, ValueError, OSError) as error:
                raise archives.damaged(path, error) from None
            if excess:
                problem = (
                    f"A sheet spans {excess[0]:,} rows by {excess[1]:,} columns, over {MOST_CELLS:,} cells."
                )
                raise InputError(Fault(str(path), problem, "Delete stray cells, or save the sheet as CSV."))
