"""Plain data as TOML that is laid out as a person would write it."""

import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

WIDTH = 110


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        pairs = [f"{_key(key)} = {_inline(item)}" for key, item in value.items() if item is not None]
        return f"{{ {', '.join(pairs)} }}" if pairs else "{}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_inline, value))}]"
    if isinstance(value, str):  # JSON's escapes are all TOML 1.0's, which tomlkit's are not
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    return tomlkit.item(value).as_string()


def _key(key: Any) -> str:
    return str(key) if re.fullmatch(r"[A-Za-z0-9_-]+", str(key)) else _inline(str(key))


def _pair(key: str, value: Any) -> str:
    line = f"{_key(key)} = {_inline(value)}"
    of_tables = isinstance(value, list | tuple) and any(isinstance(item, dict) for item in value)
    if not isinstance(value, list | tuple) or (len(line) <= WIDTH and not (of_tables and len(value) > 1)):
        return line
    rows = [""]
    for item in map(_inline, value):
        if rows[-1] and (of_tables or len(rows[-1]) + len(item) + 4 > WIDTH):
            rows.append("")
        rows[-1] += f" {item},"
    return "\n".join([f"{_key(key)} = [", *(f" {row}" for row in rows), "]"])


def _is_long(value: Any) -> bool:
    """Whether a list's records each need a heading: they are nodes, or have lists of their own."""
    records = (
        isinstance(value, list | tuple) and bool(value) and all(isinstance(item, dict) for item in value)
    )
    return records and any(
        ("to" in item and "invert_ft" not in item) or any(isinstance(v, list | tuple) for v in item.values())
        for item in value
    )


def _table(data: dict[str, Any], path: str, in_record: bool) -> Iterator[str]:
    given = {key: value for key, value in data.items() if value is not None}
    headed = {
        key: value
        for key, value in given.items()
        if _is_long(value)
        or (isinstance(value, dict) and not in_record)
        or (
            not path and isinstance(value, list | tuple) and value and all(isinstance(v, dict) for v in value)
        )
    }
    yield from (_pair(key, value) for key, value in given.items() if key not in headed)
    for key, value in headed.items():
        name = f"{path}.{_key(key)}" if path else _key(key)
        if isinstance(value, dict):
            lines = list(_table(value, name, in_record))
            yield from ([] if lines[:1] == [""] else ["", f"[{name}]"]) + lines
        else:
            for record in value:
                yield from ("", f"[[{name}]]", *_table(record, name, True))


def toml_text(data: dict[str, Any]) -> str:
    """None is left out, since TOML has no word for it."""
    return "\n".join(_table(data, "", False)).lstrip("\n") + "\n"


def _update(table: Any, old: dict[str, Any], new: dict[str, Any]) -> None:
    for key in [key for key in old if key not in new]:
        del table[key]
    for key, value in new.items():
        was = old.get(key)
        if was == value:
            continue
        if isinstance(was, dict) and isinstance(value, dict):
            _update(table[key], was, value)
        elif _is_long(was) and _is_long(value) and was and len(was) == len(value):
            for index, records in enumerate(zip(was, value, strict=True)):
                _update(table[key][index], *records)
        elif isinstance(value, dict | list) and (isinstance(table, tomlkit.TOMLDocument) or _is_long(value)):
            table[key] = tomlkit.parse(toml_text({key: value}) + "\n")[key]
        else:
            table[key] = tomlkit.parse(_pair(key, value))[key]


def edited_toml(text: str, data: dict[str, Any]) -> str:
    """`text` changed to hold `data`, with the comments and layout of all that is unchanged.

    Where the layout cannot take the change, as in a table that is written on one line, it is laid out afresh.
    """
    with suppress(TOMLKitError, ValueError, KeyError, TypeError):
        document = tomlkit.parse(text)
        _update(document, tomllib.loads(text), data)
        if tomllib.loads(edited := tomlkit.dumps(document)) == data:
            return edited
    return toml_text(data)
