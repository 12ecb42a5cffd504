"""One part of a draft as the fields of a form."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from outfall.core.units import SQFT_PER_ACRE
from outfall.office.workbench.editor import labels, pasting
from outfall.office.workbench.editor.edits import FIELD, UNIT
from outfall.office.workbench.editor.options import Option, Options
from outfall.office.workbench.editor.outline import SECTIONS, Part
from outfall.office.workbench.editor.problems import Problem
from outfall.office.workbench.editor.site_schema import (
    NONE_OF_THESE,
    ROOT,
    Path,
    Slot,
    Table,
    at,
    name_of,
    slot_at,
)
from outfall.office.workbench.editor.starters import covered_sqft, usual_area_unit
from outfall.office.workbench.editor.values import read, shown
from outfall.site import words as site_words
from outfall.site.model import NODE_LISTS

_WIDE = ("name", "address", "engineer", "description", "note", "finding")


@dataclass
class Field:
    """`control` is text, number, date, flag, select, ticks or lines."""

    place: str
    key: str
    label: str
    control: str
    value: str = ""
    unit: str = ""
    hint: str = ""
    placeholder: str = ""
    area_unit: str = ""
    wide: bool = False
    options: SafeString | None = None
    ticks: Sequence[tuple[Option, bool]] = ()
    errors: Sequence[str] = ()
    only_blank: bool = False  # it is yet to be filled in, which is not shown as a mistake

    @property
    def name(self) -> str:
        return FIELD + self.place

    @property
    def attributes(self) -> SafeString:
        notes = ([f"error.{self.place}"] if self.errors else []) + (
            [f"hint.{self.place}"] if self.hint else []
        )
        given = {"id": self.name, "name": self.name, "aria-describedby": " ".join(notes)}
        given["aria-invalid"] = "true" if self.errors else ""
        return format_html_join(" ", '{}="{}"', ((name, value) for name, value in given.items() if value))

    @property
    def unit_name(self) -> str:
        return UNIT + self.place


@dataclass
class Group:
    heading: str
    fields: list[Field] = field(default_factory=list)
    blocks: list["Block"] = field(default_factory=list)
    open: bool = False
    wrong: bool = False


@dataclass
class Record:
    """A table, or one row of a list. `strays` are keys that the site file does not know."""

    place: str
    groups: list[Group]
    title: str = ""
    errors: Sequence[str] = ()
    strays: Sequence[tuple[str, str]] = ()


@dataclass
class Block:
    """A table or a list inside a record. `adds` are the buttons that lengthen a list."""

    place: str
    label: str
    hint: str
    record: Record | None = None
    rows: list[Record] = field(default_factory=list)
    adds: Sequence[tuple[str, str]] = ()
    a_row: str = ""
    total: str = ""
    layout: str = ""
    ordered: bool = False
    none: Field | None = None
    columns: str = ""
    area_unit: str = ""
    errors: Sequence[str] = ()


@lru_cache(maxsize=512)
def _options_html(options: tuple[Option, ...], chosen: str) -> SafeString:
    def listed(some: Iterable[Option]) -> SafeString:
        marked = ((o.value, " selected" if o.value == chosen else "", o.label) for o in some)
        return format_html_join("", '<option value="{}"{}>{}</option>', marked)

    groups = (
        format_html('<optgroup label="{}">{}</optgroup>', group, listed(some)) if group else listed(some)
        for group, some in groupby(options, lambda option: option.group)
    )
    return format_html_join("", "{}", ((group,) for group in groups))


class Form:
    def __init__(self, options: Options, problems: Sequence[Problem] = ()) -> None:
        self.options, self.draft = options, options.draft
        self.errors: defaultdict[Path, list[str]] = defaultdict(list)
        self.blank = {problem.path for problem in problems if problem.code == "no_key"}
        self.wrong: set[Path] = set()
        for problem in problems:
            if problem.path is not None:
                self.errors[problem.path].append(problem.message)
                self.wrong.update(problem.path[:length] for length in range(len(problem.path) + 1))

    def of(self, part: Part) -> Record:
        slot = slot_at(self.draft, part.path) or ROOT
        if not part.path:
            return self._record(slot, (), leaving_out=[section.key for section in SECTIONS])
        if slot.kind == "rows" and not part.is_node:
            return Record("", [Group("", blocks=[self._block(slot, part.path)])])
        if part.is_condition:
            record = self._record(slot, part.path, (*NODE_LISTS, "unresolved"))
            record.errors = [*record.errors, *(e for key in NODE_LISTS for e in self.errors[*part.path, key])]
            return record
        return self._record(slot, part.path)

    def _record(self, slot: Slot, path: Path, leaving_out: Sequence[str] = ()) -> Record:
        table: Table = at(self.draft, path) or {}
        inner, model, groups = slot.inside(table), slot.model_of(table), []
        keys = [key for key in inner if key not in leaving_out]
        for heading, members in labels.grouped(model.__name__ if model else "", keys).items():
            group = Group(heading)
            for member in (inner[key] for key in members):
                here = (*path, member.key)
                group.wrong |= here in self.wrong
                group.open |= group.wrong or member.key_in(table) in table
                if member.models or member.kind == "answers":
                    group.blocks.append(self._block(member, here))
                else:
                    group.fields.append(self.field(member, here, table))
            if members:
                groups.append(group)
        known = {member.key_in(table) for member in inner.values()}
        strays = [(key, shown(value)[:200]) for key, value in table.items() if model and key not in known]
        return Record(name_of(path), groups, errors=self.errors[path], strays=strays)

    def field(self, slot: Slot, path: Path, table: Table) -> Field:
        value, choices = table.get(slot.key_in(table)), self.options.of(slot, path, table)
        made = Field(name_of(path), slot.key, labels.label(slot), slot.kind, shown(value))
        made.unit, made.hint, made.errors = site_words.unit(slot.key), labels.hint(slot), self.errors[path]
        made.only_blank = path in self.blank and len(made.errors) == 1
        made.wide, default = slot.key in _WIDE, "" if slot.default == () else shown(slot.default)
        if slot.acres_key:
            given = slot.key_in(table).rpartition("_")[2]
            made.area_unit = usual_area_unit(self.draft, slot, path) if value is None else given
        if slot.kind == "flag":
            made.control = "flag" if value is None or isinstance(value, bool) else "text"
        elif slot.kind == "names" and choices is not None:
            ticked = [shown(item) for item in value or ()]
            unknown = (Option(name, name) for name in ticked if name not in {o.value for o in choices})
            made.control, made.ticks = "ticks", [(o, o.value in ticked) for o in (*choices, *unknown)]
            made.ticks += (
                [(Option(NONE_OF_THESE, "None of these"), value == [])] if slot.may_state_none else []
            )
        elif slot.kind in ("names", "numbers"):
            made.control = "lines"
        elif choices is not None:
            blank = Option(
                "",
                f"{site_words.words(default)} (default)" if default else ("Choose" if slot.required else ""),
            )
            own = (
                [Option(made.value, made.value)]
                if made.value not in ("", *(o.value for o in choices))
                else []
            )
            blanks = [blank] if not slot.required or not made.value else []
            made.control, made.options = "select", _options_html((*blanks, *own, *choices), made.value)
        elif slot.kind == "date" and value is not None and (made.errors or read(slot, made.value) != value):
            made.control = "text"  # a browser's date field shows nothing that it cannot read
        else:
            made.placeholder = default
        return made

    def _answers(self, slot: Slot, path: Path) -> Iterator[Field]:
        given: Table = at(self.draft, path) or {}
        asked = {option.value: option.label for option in self.options.of(slot, path, given) or ()}
        for name in asked | given:
            label = asked.get(name, name)
            yield Field(f"{name_of(path)}:{name}", "", label, "text", shown(given.get(name)), wide=True)

    def _block(self, slot: Slot, path: Path) -> Block:
        block = Block(name_of(path), labels.label(slot), labels.hint(slot), errors=self.errors[path])
        if slot.kind == "answers":
            block.record = Record(block.place, [Group("", list(self._answers(slot, path)))])
        elif slot.kind == "table":
            block.record = self._record(slot, path)
            block.record.errors = ()
        else:
            self._rows(block, slot, path)
        return block

    def _rows(self, block: Block, slot: Slot, path: Path) -> None:
        rows, block.a_row = at(self.draft, path), labels.a_row(slot)
        if slot.key == "covers" and (sqft := covered_sqft({"covers": rows})):
            block.total = f"{sqft / SQFT_PER_ACRE:,.3f} ac ({sqft:,.0f} sq ft)"
        for index in range(len(rows or ())):
            block.rows.append(self._record(slot, (*path, index)))
            block.rows[-1].title = f"{labels.row_word(slot).capitalize()} {index + 1}"
        block.adds = [(tag, site_words.words(tag)) for tag in slot.models if tag]
        block.ordered = slot.key in (
            "storage",
            "rating",
            "section",
            "bank_profile",
            "flow_path",
            "horizons",
            "schedule",
        )
        columns = pasting.columns(slot)
        block.columns = ", ".join(labels.label(column).lower() for column in columns)
        block.layout = "grid" if 0 < len(columns) <= 3 else "lines" if block.adds else "cards"
        if area := next((column for column in columns if column.acres_key), None):
            block.area_unit = usual_area_unit(self.draft, area, (*path, len(rows or ()), area.key))
        if slot.may_state_none and not rows:
            block.none = Field(block.place, "", "There is none", "flag", shown(rows == []))
