"""A draft from a site file, and back. What was not edited keeps its comments, its order and its spelling."""

import copy
import json
from contextlib import suppress
from datetime import date
from itertools import product
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT

from outfall.core import structured
from outfall.core.errors import Fault, InputError, refuse
from outfall.formats.site_file import site_text
from outfall.office.workbench.editor.shapes import Table, misshapen, name_of, values_in

MOST_PAIRS = 250_000  # longer lists are written afresh


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return ["" if item is None else _plain(item) for item in value]
    if isinstance(value, str):
        value.encode()  # JSON can spell half of a character, which no page can show
    return value.isoformat() if hasattr(value, "isoformat") else value


def draft_of(text: str, where: str) -> Table:
    """A site with faults opens, so that they can be mended here. One of another shape does not."""
    try:
        draft: Table = _plain(structured.parse(text, where))
    except (RecursionError, UnicodeError):
        raise InputError(Fault(where, "This is not a site file, or it is damaged.")) from None
    if isinstance(draft.get("format"), int) and draft["format"] > 1:
        raise InputError(Fault(where, f"The site file is in format {draft['format']}.", "Upgrade Outfall."))
    if not any(slot.models for _, slot, _ in values_in(draft)) and draft != {"format": 1}:
        raise InputError(Fault(where, "This is not a site file.", "It has no [project], pre or post."))
    refuse(
        Fault(f"{where}, {name_of(tuple(s + 1 if isinstance(s, int) else s for s in path))}", *_MIXED_UP)
        for path in misshapen(draft)
    )
    return draft


_MIXED_UP = "A list, a table and a single value are mixed up here.", "Compare it with docs/site-file.md."


def _with_dates(draft: Table) -> Table:
    dated = copy.deepcopy(draft)
    for _, slot, table in values_in(dated):
        if slot.kind == "date":
            with suppress(ValueError, TypeError):
                if (day := date.fromisoformat(table[slot.key])).isoformat() == table[slot.key]:
                    table[slot.key] = day
    return dated


def _inline(value: Any) -> Any:
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _inline(item) for key, item in value.items()})
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_inline, value))
        return array.multiline(any(isinstance(item, dict) for item in value))
    return value


def _as_section(value: Any, depth: int) -> Any:
    """The top two levels stand under headings, as in the examples; what is deeper is written in line."""
    if isinstance(value, dict) and depth <= 2:
        table = tomlkit.table()
        table.update({key: _as_section(item, depth + 1) for key, item in value.items()})
        return table
    if isinstance(value, list) and value and depth <= 2 and all(isinstance(row, dict) for row in value):
        return AoT([_as_section(row, 2) for row in value])
    return _inline(value)


def _likeness(old: Any, new: Any) -> int:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return int(old == new)
    return sum(10 if key == "id" else 1 for key in old if key in new and old[key] == new[key])


def _pairs(old: list[Any], new: list[Any]) -> dict[int, int]:
    """For each new row, the old one that it was: the pairing, in order, with most in common."""
    best = [[0] * (len(new) + 1) for _ in range(len(old) + 1)]
    for i, j in product(reversed(range(len(old))), reversed(range(len(new)))):
        best[i][j] = max(best[i + 1][j], best[i][j + 1], best[i + 1][j + 1] + _likeness(old[i], new[j]))
    pairs, i, j = {}, 0, 0
    while i < len(old) and j < len(new):
        if best[i][j] == best[i + 1][j + 1] + _likeness(old[i], new[j]):
            pairs[j], i, j = i, i + 1, j + 1
        elif best[i][j] == best[i + 1][j]:
            i += 1
        else:
            j += 1
    return pairs


def _merge_rows(kept: Any, old: list[Any], new: list[Any], depth: int) -> None:
    """Rows are changed in place, so that each comment stays with its own."""
    pairs = _pairs(old, new)
    for index in sorted(set(range(len(old))) - set(pairs.values()), reverse=True):
        del kept[index]
    for index, row in enumerate(new):
        if index not in pairs:
            kept.insert(index, _as_section(row, 2) if isinstance(kept, AoT) else _inline(row))
        elif isinstance(row, dict):
            _merge(kept[index], old[pairs[index]], row, max(depth, 2))
        elif row != old[pairs[index]]:
            kept[index] = row


def _merge(kept: Any, old: Table, new: Table, depth: int = 0) -> None:
    for key in old.keys() - new.keys():
        del kept[key]
    for key, value in new.items():
        if key in old and repr(old[key]) == repr(value):
            continue
        if isinstance(value, dict) and isinstance(old.get(key), dict):
            _merge(kept[key], old[key], value, depth + 1)
        elif (
            isinstance(value, list)
            and isinstance(old.get(key), list)
            and 0 < len(value) * len(old[key]) <= MOST_PAIRS
        ):
            _merge_rows(kept[key], old[key], value, depth + 1)
        else:
            kept[key] = _as_section(value, depth + 1)


def _same(one: Table, other: Table) -> bool:
    return json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)


def is_as_in(draft: Table, source: str) -> bool:
    return bool(source.strip()) and _same(draft_of(source, ""), draft)


def text_of(draft: Table, source: str = "", as_json: bool | None = None) -> str:
    """`source` is the file that the draft began as. By default the answer is in its language."""
    as_json = structured.is_json(source) if as_json is None else as_json
    if source and structured.is_json(source) == as_json:
        opened = draft_of(source, "")
        if _same(opened, draft):
            return source
        if not as_json:
            # Some layouts cannot be edited in place. Then the values are kept, and the comments are not.
            with suppress(TOMLKitError, InputError, ValueError, KeyError):
                document = tomlkit.parse(source)
                _merge(document, _with_dates(opened), _with_dates(draft))
                if _same(draft_of(merged := tomlkit.dumps(document), ""), draft):
                    return merged
    return site_text(_with_dates(draft), as_json)
