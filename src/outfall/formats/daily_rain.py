"""A gauge's daily rain: a table, or an answer from NOAA's ACIS service."""

import json
import re
from datetime import date
from decimal import Decimal
from pathlib import Path

from outfall.casework.construction import MOST_RAIN_IN
from outfall.casework.rainfall import MISSING, Reading, reading_of
from outfall.core.days import short_date
from outfall.core.errors import Fault, InputError, refuse
from outfall.formats.checked_table import CheckedTable
from outfall.formats.tables import INCHES, Column, Style

_HEADINGS = (
    "inches",
    "rain",
    "rainfall",
    "precipitation",
    "precip",
    "prcp",
    "pcpn",
    "total precip amt",
    "amount",
)
_COLUMNS = (
    Column("date", ("day", "observation date"), required=True),
    Column("depth", _HEADINGS, required=True, units=INCHES),
)


def read_daily_rain(
    path: Path, today: date, style: Style | None = None
) -> tuple[dict[date, Reading], list[str]]:
    """A blank cell, and a day that is left out, are missing and not dry."""
    table = CheckedTable(path, _COLUMNS, style)
    days, texts = table.days("date"), table.table.texts("depth")
    flagged = {i: reading_of(text) for i, text in enumerate(texts) if re.fullmatch(r"(?i)t|trace|m|s", text)}
    totals = {i for i, text in enumerate(texts) if re.fullmatch(r"[\d.,]+ ?A", text)}
    cells = table.table.columns["depth"]
    for index in (*flagged, *totals):
        cells[index] = texts[index][:-1] if index in totals else ""
    depths = table.table.numbers("depth")
    table.faults += depths.faults.values()
    found: dict[date, Reading] = {}
    for index, (day, depth) in enumerate(zip(days, depths.values, strict=True)):
        if depth is not None and not 0 <= depth <= MOST_RAIN_IN:
            table.wrong(index, "depth", f"{depth:.2f} is not a day's inches.", "Write M for a missing day.")
        if day in found or (day and day > today):
            problem = (
                f"{short_date(day)} is given twice."
                if day in found
                else f"{short_date(day)} is in the future."
            )
            table.wrong(index, "date", problem, "Give one row for each day that has passed.")
        if day:
            state = "accumulated" if index in totals else "measured"
            measured = MISSING if depth is None else Reading(state, depth.quantize(Decimal("0.001")))  # type: ignore[arg-type]
            found[day] = flagged.get(index) or measured
    refuse(table.faults)
    return found, table.notes()


def acis_request(station: str, first: date, last: date) -> bytes:
    asked = {
        "sid": station,
        "sdate": str(first),
        "edate": str(last),
        "elems": [{"name": "pcpn"}],
        "meta": ["name"],
    }
    return json.dumps(asked).encode()


def read_acis(content: bytes) -> tuple[str, dict[date, Reading]]:
    """The station's name, and its days. A value in a form that is not known is missing."""
    try:
        answer = json.loads(content)
        if "error" in answer:
            raise InputError(
                Fault("ACIS", f"It answered: {str(answer['error'])[:200]}.", "Check the station's id.")
            )
        days = {date.fromisoformat(day): reading_of(str(value)) or MISSING for day, value in answer["data"]}
        return str(answer.get("meta", {}).get("name", ""))[:200], days
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise InputError(Fault("ACIS", "Its answer could not be read.", "It will be asked again.")) from None
