"""Finds the sheet and the header row, and sorts data rows from titles, comments and totals."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path

from outfall.core.errors import Fault, InputError, did_you_mean, refuse
from outfall.formats.tables.cells import SHEET_ERRORS, Cell, Style, sheet_error, squeezed, text_of
from outfall.formats.tables.columns import DOLLARS, INCHES, PERCENT, SQUARE_FEET, Column, cut_alike, match
from outfall.formats.tables.sheets import Sheet, sheets_of
from outfall.formats.tables.table import Table

HEADER_WITHIN = 60
MOST_ROWS = 3_000_000
MOST_COLUMNS = 2_000
_UNIT_WORDS = {*SQUARE_FEET, *INCHES, *DOLLARS, *PERCENT, "count", "text", "yyyymmdd", "mmddyyyy", ""}
_TOTAL = re.compile(r"(grand |sub-? ?)?(totals?|sum)\s*(:.*|\(.*\))?", re.IGNORECASE)
_LAST_TOTAL = re.compile(r"(grand )?totals?\b.*|.* totals?:?", re.IGNORECASE)
_CUT_SHORT = re.compile(
    r"\b(results?|data|export|output|rows|records|report|file)\b.{0,20}\b(truncated|omitted|cut short)"
    r"|\b(only|showing|limited to) (the )?(first|top) [\d,]+ (rows|records|results|of)"
    r"|\b(limited to|truncated (at|to|after)) [\d,]+ (rows|records|results)"
    r"|\b(row|record|export|transfer) ?limit\b.{0,20}\b(reached|exceeded)"
    r"|exceeded ?(the )?(transfer ?limit|allowed volume|(row|record|export) limit)",
    re.IGNORECASE,
)
_RULE = re.compile(r"[-=_*+` ]+")
_NUMBER = re.compile(r"[-+$(]*[\d.,' \u00a0\u202f]+.{0,12}")


@dataclass(frozen=True)
class _Header:
    sheet: Sheet
    row: int
    headings: list[str]
    places: dict[str, list[int]]
    score: tuple[int, ...]


def _is_comment(first: str) -> bool:
    return first == "#" or (first.startswith(("# ", "##", "//")) and first.strip("#") != "")


def _is_units(row: Sequence[str]) -> bool:
    filled = [cell for cell in row if squeezed(cell)]
    return bool(filled) and all(
        squeezed(c) in _UNIT_WORDS or re.fullmatch(r"[(\[]\D.*[)\]]", c) for c in filled
    )


def _joined(upper: Sequence[str], lower: Sequence[str]) -> list[str]:
    return [f"{a} {b}".strip() for a, b in zip_longest(upper, lower, fillvalue="")]


def _candidates(sheet: Sheet, columns: Sequence[Column]) -> Iterator[_Header]:
    top = [[text_of(cell) for cell in row[:MOST_COLUMNS]] for row in islice(sheet.rows(), HEADER_WITHIN)]
    for index, row in enumerate(top):
        if not any(row):
            continue
        below = top[index + 1] if index + 1 < len(top) else []
        readings = [(index + 1, row)]
        if _is_units(below):
            units = [f"({cell.strip('()[]')})" if squeezed(cell) else "" for cell in below]
            readings = [(index + 2, _joined(row, units))]
        elif any(below) and not any(_NUMBER.fullmatch(cell) for cell in below):
            readings.append((index + 2, _joined(row, below)))
        for last, headings in readings:
            places = match(headings, columns)
            required = sum(column.name in places for column in columns if column.required or column.only)
            plain = not _is_comment(row[0]), sheet.separator != " ", last == index + 1
            width = sum(map(bool, headings)) if sheet.separator != " " else 0
            yield _Header(sheet, last, headings, places, (required, len(places), *plain, width))


def _best(sheet: Sheet, columns: Sequence[Column]) -> _Header | None:
    # Among rows that fit as well, the first: a data row may repeat a heading's word.
    found = list(_candidates(sheet, columns))
    return max(found, key=lambda h: h.score[:-1] if h.places else h.score, default=None)


def _split_at_spaces_wrongly(header: _Header, sheets: Sequence[Sheet]) -> bool:
    """Whether a real separator cuts these headings and the next row into as many cells, so spaces are text."""
    if header.sheet.separator != " ":
        return False
    for sheet in sheets:
        if sheet.separator != " ":
            with suppress(InputError):
                rows = islice(sheet.rows(), header.row - 1, header.row + HEADER_WITHIN)
                widths = [len(row) for row in rows if any(row)][:2]
                if len(set(widths)) == 1 and widths[0] > 1:
                    return True
    return False


def _header(path: Path, columns: Sequence[Column], wanted: str | None) -> _Header:
    sheets = sheets_of(path)
    if wanted is not None and sheets[0].name:
        names = [sheet.name for sheet in sheets]
        sheets = [sheet for sheet in sheets if sheet.name.casefold() == wanted.casefold()]
        if not sheets:
            raise InputError(Fault(str(path), f"There is no sheet '{wanted}'.", did_you_mean(wanted, names)))
    headers, failure = list[_Header](), None
    for sheet in sheets:
        try:
            headers += filter(None, [_best(sheet, columns)])
        except InputError as error:
            if sheet.name:
                raise
            failure = failure or error  # perhaps only the wrong separator
    headers = [header for header in headers if not _split_at_spaces_wrongly(header, sheets)]
    if failure and not any(header.places for header in headers):
        raise failure
    if not headers:
        raise InputError(Fault(str(path), "The file is empty.", "Save the table with its row of headings."))
    best = max(headers, key=lambda header: (*header.score[:2], not header.sheet.hidden, *header.score[2:]))
    rivals = [h.sheet for h in headers if h.score[:2] == best.score[:2] and not h.sheet.hidden]
    if best.sheet.name and best.places and len(rivals) > 1:
        problem = f"The sheets {' and '.join(repr(sheet.name) for sheet in rivals)} have the same columns."
        raise InputError(Fault(str(path), problem, "Keep one of them, or name the sheet to read."))
    return best


def _places(where: str, headings: Sequence[str], columns: Sequence[Column]) -> dict[str, int]:
    places, faults = match(headings, columns), []
    shown = [heading[:40] for heading in headings if heading]
    for column in columns:
        found = places.get(column.name, [])
        if len(found) == 1 and column.only is None and column.units:
            found = [*found, *(p for p in cut_alike(headings, found[0]) if [p] not in places.values())]
        rivals = [c.name for c in columns if c.only is None and found and places.get(c.name) == found]
        if len(rivals) > 1:
            problem = f"The name '{headings[found[0]]}' is cut short, and could be {' or '.join(rivals)}."
            faults.append(
                Fault(where, problem, "Rename it, or name its column in a mapping.", "unclear_column")
            )
        elif len(found) > 1:
            both = " and ".join(f"'{headings[place]}' (column {place + 1})" for place in found)
            faults.append(
                Fault(
                    where, f"Both {both} could be {column.name}.", "Rename or remove one.", "unclear_column"
                )
            )
        elif not found and column.only is not None and not column.may_be_absent:
            faults.append(
                Fault(
                    where,
                    f"There is no column '{column.only}'.",
                    did_you_mean(column.only, shown),
                    "no_chosen_column",
                )
            )
        elif not found and column.required:
            listed = ", ".join(shown[:15]) + (", ..." if len(shown) > 15 else "")
            problem = f"There is no {column.name} column. The headings found are: {listed}."
            faults.append(
                Fault(
                    where,
                    problem,
                    f"Head one column '{column.name}', or name it in a mapping.",
                    "no_column",
                    column.name,
                )
            )
    refuse(faults)
    return {name: found[0] for name, found in places.items()}


def _not_data(row: Sequence[Cell], first: str, header: _Header, last: bool) -> str:
    """Why a row that is not empty is no part of the data, or nothing."""
    if _is_comment(first):
        return "a comment"
    filled = [text for text in map(text_of, row) if text]
    if all(_RULE.fullmatch(text) for text in filled):
        return "a ruled line"
    if _TOTAL.fullmatch(first) or (last and _LAST_TOTAL.fullmatch(first)):
        return "a total" if all(_NUMBER.fullmatch(text) for text in filled[1:]) else ""
    if filled == [heading for heading in header.headings if heading]:
        return "the headings again"
    if last and len(filled) == 1 and len(header.headings) > 1 and len(re.findall(r"[^\W\d]{2,}", first)) > 1:
        return "a footnote"
    return ""


def _filled_rows(header: _Header) -> Iterator[tuple[int, Sequence[Cell], str, bool]]:
    """Each row that is not empty: its number, its cells, its first text, and whether it ends a block."""
    held: tuple[int, Sequence[Cell], str] | None = None
    for number, row in enumerate(islice(header.sheet.rows(), header.row, None), header.row + 1):
        first = next(filter(None, map(text_of, row)), "")
        if held:
            yield (*held, not first)
        held = (number, row, first) if first else None
    if held:
        yield (*held, True)


def _refuse_cut_short(where: str, number: int, row: Sequence[Cell]) -> None:
    """Refuses a table whose title or footnote says that rows are missing."""
    filled = [text for text in map(text_of, row) if text]
    if filled and _CUT_SHORT.search(filled[0][:300]):
        problem = f"The file says that it was cut short: '{filled[0][:120]}'"
        raise InputError(Fault(f"{where}, row {number}", problem, "Export all of its rows.", "cut_short"))


def _fill(table: Table, header: _Header, places: Mapping[str, int]) -> None:
    width = max(place for place, heading in enumerate(header.headings) if heading) + 1
    first_heading = next(filter(None, header.headings))
    targets = [(table.columns[name].append, place) for name, place in places.items()]
    targets += [(cells.append, table.headings.index(heading)) for heading, cells in table.others.items()]
    lengths: dict[int, int] = {}
    passed: dict[str, list[int]] = {}
    length = 0
    for number, row in enumerate(islice(header.sheet.rows(), header.row - 1), 1):
        _refuse_cut_short(table.where, number, row)
    for number, row, first, last in _filled_rows(header):
        unusual = last or first == first_heading or first[0] in "#/-=_*+`" or _TOTAL.match(first)
        if unusual:
            _refuse_cut_short(table.where, number, row)
        if unusual and (reason := _not_data(row, first, header, last)):
            passed.setdefault(reason, []).append(number)
            continue
        if len(table.rows) >= MOST_ROWS:
            raise InputError(Fault(table.where, f"It has over {MOST_ROWS:,} rows, the limit.", "Split it."))
        length = len(row)
        lengths[length] = lengths.get(length, 0) + 1
        if header.sheet.separator and length > len(header.headings) and any(map(text_of, row[width:])):
            problem = f"The row has {length} cells under {width} headings, so they may have shifted."
            mend = f"Put quotation marks around any value that holds '{header.sheet.separator}'."
            table.damaged[len(table.rows)] = Fault(f"{table.where}, row {number}", problem, mend)
        table.rows.append(number)
        for append, place in targets:
            append(row[place] if place < length else "")
    if header.sheet.ends_abruptly and length < width and len(lengths) == 2 and lengths[length] == 1:
        problem = "The file ends partway through this row."
        fault = Fault(f"{table.where}, row {table.rows[-1]}", problem, "Save or download it again.")
        table.damaged[len(table.rows) - 1] = fault
    for reason, numbers in passed.items():
        listed = ", ".join(map(str, numbers[:8])) + (", ..." if len(numbers) > 8 else "")
        table.notes.append(f"Passed over as {reason}: row{'s' if len(numbers) > 1 else ''} {listed}.")


def _mark_errors(table: Table) -> None:
    """Lists as damaged each row with a spreadsheet's error for an id or a label. A figure has its own fault."""
    for name, cells in table.columns.items():
        if table.wanted[name].units or table.wanted[name].descriptive or SHEET_ERRORS.isdisjoint(cells):
            continue
        for index, cell in enumerate(cells):
            if cell in SHEET_ERRORS:
                problem, mend = sheet_error(cell).args
                table.damaged.setdefault(index, table.fault(index, name, f"'{cell}' {problem}", mend))


def _table(where: str, headings: Sequence[str], columns: Sequence[Column], style: Style | None) -> Table:
    places = _places(where, headings, columns)
    return Table(
        where=where,
        headings=tuple(headings),
        wanted={column.name: column for column in columns},
        places=places,
        columns={name: [] for name in places},
        style=style or Style(),
    )


def read_table(
    path: Path,
    columns: Sequence[Column],
    style: Style | None = None,
    *,
    keep_damaged: bool = False,
    may_be_empty: bool = False,
    keep_others: bool | Collection[str] = False,
) -> Table:
    """Read the wanted columns. With `keep_damaged`, a row whose cells have shifted is listed, not refused.

    With `keep_others`, the cells of the other columns, or of those that it names, are kept too, by heading.
    """
    header = _header(path, columns, style.sheet if style else None)
    where = f"{path}, sheet '{header.sheet.name}'" if header.sheet.name else str(path)
    table = _table(where, header.headings, columns, style)
    table.separator, table.sheet = header.sheet.separator, header.sheet.name
    others = set(map(squeezed, table.unread if keep_others is True else keep_others or ()))
    table.others = {heading: [] for heading in table.unread if squeezed(heading) in others}
    _fill(table, header, table.places)
    _mark_errors(table)
    if not table.rows and not may_be_empty:
        raise InputError(Fault(where, "There are headings but no rows below them.", "Add the rows."))
    if not keep_damaged:
        refuse(table.damaged.values())
    return table


def rows_under_headings(
    path: Path, columns: Sequence[Column], style: Style
) -> tuple[list[str], Iterator[Sequence[Cell]]]:
    """Return the headings and the rows of data, whether or not the wanted columns are there."""
    header = _header(path, columns, style.sheet)
    rows = _filled_rows(header)
    return header.headings, (
        r for _, r, first, last in rows if not (last and _not_data(r, first, header, last))
    )


def table_of(
    where: str,
    data: Mapping[str, list[Cell]],
    count: int,
    columns: Sequence[Column],
    style: Style | None = None,
) -> Table:
    """The same reading for columns already in memory, such as a map layer's fields. Rows count from 1."""
    table = _table(where, list(data), columns, style)
    table.columns = {name: data[heading] for name, heading in table.found.items()}
    table.rows = list(range(1, count + 1))
    return table
