"""TOML and JSON text to plain data."""

import json
import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from outfall.core.errors import Fault, InputError
from outfall.core.text import read_text, refuse_unstorable_json

LIMIT_MB = 10
DEEPEST = 50
# tomllib's time and memory grow with the square of a dotted key's length, so such a key is found first.
_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_LONG_KEY = re.compile(rf"(?:^|[\[{{,])(?:{_KEY_PART}\.){{{DEEPEST}}}", re.MULTILINE)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"the key '{key}' is given twice")
        table[key] = value
    return table


def _mend(text: str, error: Exception) -> str:
    found = re.search(r"line (\d+)", str(error))
    lines = text.split("\n")
    line = lines[int(found[1]) - 1].strip()[:120] if found and int(found[1]) <= len(lines) else ""
    if re.search("[\u201c\u201d\u2018\u2019]", line):
        advice = "Replace its curly quotes with straight ones."
    elif "\u00a0" in line:
        advice = "Replace its non-breaking spaces with ordinary ones."
    elif re.search(r"\d,\d", line):
        advice = "Write numbers with a decimal point and no thousands separator."
    else:
        advice = "Check quotes, commas and brackets there, and that no key is given twice."
    return f"The line reads: {line}  {advice}" if line else advice


def is_json(text: str) -> bool:
    return text.lstrip().startswith("{")


def _too_deep(data: Any) -> bool:
    level = [data]
    for _ in range(DEEPEST):
        held = (item for table in level for item in (table.values() if isinstance(table, dict) else table))
        level = [item for item in held if isinstance(item, dict | list)]
    return bool(level)


def parse(text: str, where: str, number: Callable[[str], Any] = float) -> dict[str, Any]:
    """Parse TOML, or JSON where the text opens with a brace. `number` reads decimals."""
    data: dict[str, Any]
    try:
        if is_json(text):
            data = json.loads(text, parse_float=number, object_pairs_hook=_without_repeats)
        elif _LONG_KEY.search(text):
            raise RecursionError
        else:
            data = tomllib.loads(text, parse_float=number)
        if _too_deep(data):
            raise RecursionError
    except RecursionError:
        problem = f"The file is nested too deeply, over the limit of {DEEPEST} levels."
        raise InputError(Fault(where, problem, "Flatten it.")) from None
    except ValueError as error:
        language = "JSON" if is_json(text) else "TOML"
        raise InputError(
            Fault(where, f"This is not valid {language}: {error}.", _mend(text, error))
        ) from None
    if "\\u" in text.lower():
        refuse_unstorable_json(json.dumps(data, default=str), where)
    if not data:
        raise InputError(Fault(where, "The file is empty.", "Start from a copy of a file in examples/."))
    return data


def read(path: Path, number: Callable[[str], Any] = float) -> dict[str, Any]:
    return parse(read_text(path, LIMIT_MB, "a TOML or JSON file"), str(path), number)
