"""The choices for a field that names something else: a node, a cover, or an item of the pack."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from outfall.hydrology import published
from outfall.hydrology.covers import surfaces
from outfall.hydrology.outlets import ROUTES
from outfall.hydrology.travel_time import SHALLOW_K, SHEET_N
from outfall.office.workbench.editor.site_schema import Path, Slot, Table, rows_at
from outfall.office.workbench.editor.values import shown
from outfall.ordinance.keys import erosion, storms
from outfall.ordinance.keys.requirements import CIRCUMSTANCES, IN_WORDS
from outfall.ordinance.rules import Rules
from outfall.plan_review.design_storms import goes_by_county
from outfall.site.model import ONWARD_KEYS
from outfall.site.words import words

_TR55 = {"sr": "straight row", "cr": "residue", "c": "contoured", "t": "terraced"}


class Option(NamedTuple):
    value: str
    label: str
    group: str = ""


def ids(rows: Iterable[Table]) -> list[str]:
    return list(dict.fromkeys(shown(row["id"]) for row in rows if "id" in row))


def _named(names: Iterable[str], group: str = "") -> tuple[Option, ...]:
    return tuple(Option(name, name, group) for name in names)


def _worded(names: Iterable[str]) -> tuple[Option, ...]:
    return tuple(Option(name, words(name)) for name in names)


@cache
def covers() -> tuple[Option, ...]:
    first_of_tr55 = list(surfaces()).index("open_space_poor")
    return tuple(
        Option(
            name,
            words("_".join(_TR55.get(word, word) for word in name.split("_"))),
            "Usual" if place < first_of_tr55 else "TR-55",
        )
        for place, name in enumerate(surfaces())
    )


def receivers(draft: Table, condition: str | int, but: str = "") -> tuple[Option, ...]:
    lists = {
        "Practices": rows_at(draft, condition, "practices"),
        "Reaches": rows_at(draft, condition, "reaches"),
        "Discharge points": rows_at(draft, "discharge_points"),
    }
    return tuple(o for group, rows in lists.items() for o in _named(ids(rows), group) if o.value != but)


@dataclass(frozen=True)
class Options:
    draft: Table
    rules: Rules | None = None
    findings: Sequence[Option] = ()

    def of(self, slot: Slot, path: Path, table: Table) -> tuple[Option, ...] | None:
        """None for a field that is typed."""
        draft, own = self.draft, shown(table.get("id"))
        if slot.choices:
            return _worded(map(shown, slot.choices))
        if slot.key == "to" and "outlets" in path:
            return _worded(ROUTES) + _named(name for name in ids(rows_at(draft, *path[:-2])) if name != own)
        if slot.key in (*ONWARD_KEYS, "bypass_to"):
            return receivers(draft, path[0], own)
        if slot.key == "boring":
            return _named(ids(rows_at(draft, "borings")))
        if slot.key == "touches":
            return _named(name for name in ids(rows_at(draft, *path[:-2])) if name != own)
        if slot.key == "surface":
            return {"Sheet": _worded(SHEET_N), "Shallow": _worded(SHALLOW_K)}.get(slot.owner) or covers()
        if slot.name == "Drawn.practice":
            return _named(ids(rows_at(draft, "post", "practices"))) or None
        if slot.key == "finding":
            return tuple(self.findings) or None
        return self._of_the_pack(slot, self.rules) if self.rules else None

    def _of_the_pack(self, slot: Slot, rules: Rules) -> tuple[Option, ...] | None:
        if slot.key == "county" and goes_by_county(rules):
            return _named(row["county"] for row in published.rows("wisconsin_counties"))
        if slot.key == "storm_set":
            return _worded(rules.optional(storms.STORM_SETS) or ())
        if slot.key == "circumstances":
            return (
                tuple(
                    Option(name, text.rstrip("."))
                    for name, text in (rules.optional(CIRCUMSTANCES) or {}).items()
                )
                or None
            )
        if slot.key == "watershed":
            limits = rules.optional(storms.PEAK_LIMITS) or ()
            return _named(dict.fromkeys(name for limit in limits for name in limit.watersheds)) or None
        if slot.key == "requirement":
            listed = (rule for keys in IN_WORDS.values() for rule in rules.optional(keys.requirements) or ())
            return (
                tuple(
                    Option(rule.name, f"{rule.name} ({rule.unit})" if rule.unit else rule.name)
                    for rule in listed
                    if not rule.figure and (rule.at_least, rule.at_most) != (None, None)
                )
                or None
            )
        if slot.name == "Phase.cover":
            return _worded(rules.optional(erosion.COVERS) or ()) or None
        if slot.name == "Phase.controls":
            own = ids(row for key in ("traps", "basins") for row in rows_at(self.draft, "construction", key))
            return _worded(rules.optional(erosion.CONTROLS) or ()) + _named(own)
        if slot.kind == "answers":
            required = rules.optional(erosion.REQUIRED) or {}
            return tuple(Option(name, words(practice.purpose)) for name, practice in required.items())
        return None
