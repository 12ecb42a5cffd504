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


def _same_records(old: Any, new: Any) -> bool:
    return _is_long(old) and _is_long(new) and [r.get("id") for r in old] == [r.get("id") for r in new]


def _update(table: Any, old: dict[str, Any], new: dict[str, Any]) -> None:
    for key in [key for key in old if key not in new]:
        del table[key]
    for key, value in new.items():
        was = old.get(key)
        if was == value:
            continue
        if isinstance(was, dict) and isinstance(value, dict):
            _update(table[key], was, value)
        elif _same_records(was, value):
            for index, records in enumerate(zip(old[key], value, strict=True)):
                _update(table[key][index], *records)
        elif isinstance(value, dict | list) and (isinstance(table, tomlkit.TOMLDocument) or _is_long(value)):
            table[key] = tomlkit.parse(toml_text({key: value}) + "\n")[key]
        else:
            table[key] = tomlkit.parse(_pair(key, value) + "\n")[key]


def _in_place(text: str, data: dict[str, Any], key: str) -> str:
    document = tomlkit.parse(text)
    _update(document, tomllib.loads(text), data)
    return tomlkit.dumps(document)


def _section_afresh(text: str, data: dict[str, Any], key: str) -> str:
    """A heading goes with the comments just above it."""
    opening, *parts = re.split(r"^((?:[ \t]*#.*\n)*[ \t]*\[\[?[ \t]*([\w-]+))", text, flags=re.MULTILINE)
    fresh = toml_text({key: data[key]}) + "\n" if key in data else ""
    for heading, name, rest in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        opening += heading + rest if name != key else fresh
        fresh *= name != key
    return f"{opening}\n{fresh}".rstrip("\n") + "\n"


def edited_toml(text: str, data: dict[str, Any]) -> str:
    """`text` changed to hold `data`, with the comments and layout of all that is unchanged.

    A section whose layout cannot take its change, such as one written on one line, is laid out afresh.
    """
    try:
        held = tomllib.loads(text)
    except ValueError:
        return toml_text(data)
    for key in [key for key in {**held, **data} if held.get(key) != data.get(key)]:
        held = {name: value for name, value in (held | {key: data.get(key)}).items() if value is not None}
        for edit in (_in_place, _section_afresh):
            with suppress(TOMLKitError, ValueError, KeyError, TypeError):
                if tomllib.loads(edited := edit(text, held, key)) == held:
                    text = edited
                    break
        else:
            return toml_text(data)
    return text
