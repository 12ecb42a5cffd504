"""Parcel ids, and the ways in which a cell fails to be one."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date, time, timedelta

from outfall.billing.parcels import row_fault
from outfall.core.codes import HoldCode
from outfall.core.errors import Fault
from outfall.formats.tables import Cell, squeezed, text_of

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_AS_DATE = re.compile(
    rf"\d{{1,2}}[-. ]+{_MONTH}([-. ]+\d{{2,4}})?|{_MONTH}[-. ]+\d{{2,4}}|[\d/-]{{8,10}}[ t]\d\d?:\d\d.*",
    re.IGNORECASE,
)
_LIKE_DATE = re.compile(r"\d\d?/\d\d?/(19|20)\d\d|(19|20)\d\d-(0\d|1[0-2])-[0-3]\d")
_AS_POWER = re.compile(r"\d([.,]\d+e\+?|e\+)\d+", re.IGNORECASE)
_ERROR = re.compile(r"#(n/a|(ref|value|name|div/0|num|null)[!?]|#+)", re.IGNORECASE)
_PLAINLY_SOUND = re.compile(r"[A-Z]{0,2}-?0*[1-9][\d.-]*")
_ROADS = {
    "row",
    "rightofway",
    "road",
    "roads",
    "roadrow",
    "street",
    "alley",
    "rr",
    "railroad",
    "railrow",
    "privrow",
}
_NO_IDS = {"gap", "overlap", "water", "hydro", "lake", "river", "unknown", "none", "null", "na", "nan", "tbd"}
_AS_TEXT = "Export the table again with the ids as text."
RIGHT_OF_WAY = row_fault(
    "right_of_way",
    "It is right-of-way, not a parcel.",
    "Put leave_out_right_of_way = true in a mapping, or give it an id and class.",
)
# A row with one of these cannot be trusted to name a parcel.
ID_FAULTS: tuple[HoldCode, ...] = (
    "no_parcel_id",
    "not_a_parcel_id",
    "damaged_id",
    "id_too_long",
    "right_of_way",
)


def id_text(cell: Cell) -> str:
    """An id without the marks that keep a spreadsheet from changing it."""
    text = text_of(cell)
    if text.startswith('="') and text.endswith('"'):
        return text[2:-1]
    return text[1:] if text.startswith("'") else text


def is_right_of_way(text: str) -> bool:
    return squeezed(text) in _ROADS


def spreadsheet_damage(cell: Cell) -> str:
    """What a spreadsheet has done to an id, where the cell alone shows it."""
    text = id_text(cell)
    if text.isdigit():
        return ""
    if isinstance(cell, date | time | timedelta) or _AS_DATE.fullmatch(text):
        return f"A spreadsheet has turned its id into the date {text}. {_AS_TEXT}"
    if _AS_POWER.fullmatch(text) or (isinstance(cell, float) and abs(cell) >= 1e15):
        return f"A spreadsheet has rounded its id to {text}. {_AS_TEXT}"
    if _ERROR.fullmatch(text):
        return f"Its id is the spreadsheet error {text}. Give the id."
    return ""


def _fault(cell: Cell, text: str) -> Fault | None:
    if not text:
        return row_fault("no_parcel_id", "It has no parcel id.", "Give one.")
    if isinstance(cell, str) and _PLAINLY_SOUND.fullmatch(text):
        return None
    if damage := spreadsheet_damage(cell):
        return row_fault("damaged_id", damage)
    if text[0] in "123456789":
        return None
    bare = squeezed(text)
    if bare in _ROADS:
        return RIGHT_OF_WAY
    if not bare.strip("0") or bare in _NO_IDS or text.startswith("--"):
        return row_fault(
            "not_a_parcel_id",
            f"'{text}' is not a parcel id.",
            "Give one, or list it under leave_out in a mapping.",
        )
    return None


def usual_digits(ids: Sequence[str]) -> int | None:
    """The length of the ids, where nearly all are long numbers of one length."""
    lengths = Counter(len(text) for text in ids if text.isdigit())
    digits, count = lengths.most_common(1)[0] if lengths else (0, 0)
    return digits if digits >= 8 and count > len(ids) / 2 else None


def read_ids(cells: Sequence[Cell], digits: int | None = None) -> tuple[list[str], dict[int, Fault]]:
    """The ids, and for each index that is not a sound id, why. `digits` is how long an all-digit id must be."""
    ids = list(map(id_text, cells))
    faults = {
        index: fault for index, pair in enumerate(zip(cells, ids, strict=True)) if (fault := _fault(*pair))
    }
    like_dates = [index for index, text in enumerate(ids) if _LIKE_DATE.fullmatch(text)]
    if like_dates and sum(bool(re.fullmatch(r"\d+-\d+-\d+", text)) for text in ids) <= len(like_dates):
        faults |= {
            i: row_fault("damaged_id", f"A spreadsheet has turned its id into the date {ids[i]}.", _AS_TEXT)
            for i in like_dates
        }
    stated, digits = digits, digits or usual_digits(ids) or 0
    shortest = 1 if stated else digits - 4
    for index, text in enumerate(ids):
        if shortest <= len(text) < digits and text.isdigit() and text[0] != "0":
            problem = f"Its id has {len(text)} digits, not {digits}: leading zeros are lost."
            faults[index] = row_fault("damaged_id", problem, _AS_TEXT)
    return ids, faults
