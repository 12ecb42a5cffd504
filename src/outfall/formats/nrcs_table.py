"""NRCS rainfall distributions: a `.tbl` file, or the same tables in a WinTR-20 deck.

A table is a line with its name and its step in hours, and then the share of the rain fallen at each step.
"""

import re

from outfall.core.errors import Fault, InputError, did_you_mean
from outfall.formats.models.deck import WIDTH, Line, blocks
from outfall.formats.questions import plain_number
from outfall.hydrology.distributions import Distribution, own_distribution

BLOCK = "RAINFALL DISTRIBUTION"
_WHOLE = "Check that the table is whole."


def _words(line: Line) -> list[str]:
    return re.findall(r"[^\s,;]+" if "." in line.text else r"[^\s;]+", line.text)


def _head(line: Line) -> tuple[str, float]:
    *name, step = _words(line) or [""]
    if line.field(2) and not line.field(1) and not line.field(3) and plain_number(line.field(4)):
        name, step = [line.field(2)], line.field(4)
    hours = plain_number(step)
    if not name or not hours or hours < 0 or (len(name) > 1 and plain_number(name[0]) is not None):
        raise line.fault(
            "The table does not open with its name and its step in hours.", "Write it like: MSE_4  0.1"
        )
    return " ".join(name), hours


def _tables(lines: list[Line]) -> list[list[Line]]:
    """Only WinTR-20's own columns can tell one table from the next."""
    in_columns = len(lines) > 1 and not lines[1].text[: 2 * WIDTH].strip()
    tables = [lines[:1]]
    for line in lines[1:]:
        if in_columns and line.field(2) and not line.field(3):
            tables.append([])
        tables[-1].append(line)
    return tables


def _shares(rows: list[Line]) -> list[float]:
    shares = []
    for row in rows:
        words, usual = _words(row), len(_words(rows[0]))
        for word in words:
            if (share := plain_number(word)) is None:
                raise row.fault(f"'{word[:40]}' is not a number.", "Write shares of the rain, like 0.125.")
            shares.append(share)
        if len(words) > usual or (len(words) < usual and row is not rows[-1]):
            raise row.fault(f"It has {len(words)} values, where the first row has {usual}.", _WHOLE)
    return shares


def parse_nrcs_table(text: str, where: str, wanted: str = "") -> Distribution:
    """`wanted` names the table, where the file has several."""
    found = blocks(text, where)
    held = [block for block in found if block.name == BLOCK] or found[: len(found) == 1]
    lines = [line for block in held for line in block.lines if not line.text.lstrip().startswith("#")]
    if not lines:
        raise InputError(Fault(where, "It holds no rainfall distribution.", "Give an NRCS .tbl file."))
    tables = [(*_head(head), head, rows) for head, *rows in _tables(lines)]
    names = [name for name, *_ in tables]
    chosen = [table for table in tables if wanted.casefold() in ("", table[0].casefold())]
    if not chosen:
        raise InputError(Fault(where, f"It has no distribution '{wanted}'.", did_you_mean(wanted, names)))
    if len(chosen) > 1:
        problem = f"It holds several distributions: {', '.join(names[:25])}."
        raise InputError(Fault(where, problem, f"Name one, like {where}:{names[0]}"))
    name, step_h, head, rows = chosen[0]
    shares = _shares(rows)
    if not shares or shares[0] != 0 or abs(shares[-1] - 1) > 1e-4:
        span = f"from {shares[0]:g} to {shares[-1]:g}" if shares else "nowhere"
        raise head.fault(f"The shares of '{name}' run {span}, not from 0 to 1.", _WHOLE)
    hours = step_h * (len(shares) - 1)
    if hours > 1:  # a step such as 5 minutes is written rounded
        if abs(hours - round(hours)) > min(step_h / 2, 0.001 * hours):
            raise head.fault(f"Its {len(shares)} values make a storm of {hours:g} hours.", _WHOLE)
        step_h = round(hours) / (len(shares) - 1)
    try:
        return own_distribution(name, [round(step * step_h, 6) for step in range(len(shares))], shares)
    except InputError as error:
        raise error.within(where) from None
