"""The form that says which column is which, and which rows count. What it gives is as in a mapping file."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from django import forms
from django.core.validators import RegexValidator

from outfall.formats.parcels.mapping import shipped_mappings
from outfall.formats.tables.mapping import parts_of, rows_in_words, value_key
from outfall.office.base.web.forms import lines_of, long_text, ticks
from outfall.office.pages.imports.reading import AnyImport, title_of
from outfall.office.pages.utility.common import DATE_ORDERS, text_field
from outfall.office.utility.models import Import

NEW_REPLACEMENTS = 2
_IDS = ("parcel_id", "parcel", "id")
Data = dict[str, Any]
_UNITS = {
    "sqft": "Square feet",
    "acres": "Acres",
    "m2": "Square metres",
    "ha": "Hectares",
    "in": "Inches",
    "hundredths": "Hundredths of an inch",
    "mm": "Millimetres",
    "tenthsofmm": "Tenths of a millimetre",
}
_LAYERS = {"parcels": "Layer of parcels", "surfaces": "Layers of surfaces", "roads": "Layers of right-of-way"}


def _choice(label: str, choices: Any, initial: str | None, **options: Any) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=choices, initial=initial or "", required=False, **options)


def _with_samples(column: Data) -> tuple[str, str]:
    samples = ", ".join(sample[:20] for sample in column["samples"][:2])
    return column["heading"], f"{column['heading']} ({samples or 'empty'})"


class ColumnsForm(forms.Form):
    settings: tuple[str, ...] = ("sheet", "decimal_mark", "date_order")

    def __init__(self, item: AnyImport, **given: Any) -> None:
        super().__init__(**given)
        self.item, self.surveyed = item, item.reading.get("survey", [])
        self._add_columns()
        self._add_rows_to_keep()
        self._add_replacements()
        self._add_settings()

    def _add_columns(self) -> None:
        found, mapping = self.item.reading.get("columns", {}), self.item.mapping
        offered = dict(map(_with_samples, self.surveyed))
        for column in self.item.reading.get("wanted", ()):
            name, label = (
                column["name"],
                title_of(column["name"]) + (" (needed)" if column["required"] else ""),
            )
            now = found.get(name) or mapping.get("columns", {}).get(name, "")
            choices = {"": "None", **({now: now} if now else {}), **offered}
            typed = text_field(label, required=False, initial=now)
            self.fields[f"column_{name}"] = _choice(label, choices.items(), now) if offered else typed
            if name in _IDS:
                pattern = mapping.get("columns", {}).get(name, "")
                self.fields[f"joined_{name}"] = text_field(
                    f"Or make the {title_of(name).lower()} from several columns",
                    required=False,
                    initial=pattern if parts_of(pattern) else "",
                    help_text="Put each heading in braces, like {Map}-{Lot} or POND-{OBJECTID}.",
                    validators=[RegexValidator(r"\{.+\}", "Put a heading in braces.")],
                )
            if len(units := [(unit, words) for unit, words in _UNITS.items() if unit in column["units"]]) > 1:
                choices = {"": "As its heading says", **dict(units)}
                label = f"Unit of {title_of(name).lower()}"
                self.fields[f"unit_{name}"] = _choice(
                    label, choices.items(), mapping.get("units", {}).get(name)
                )

    def _add_rows_to_keep(self) -> None:
        kept = self.item.mapping.get("keep", {})
        surveyed = {column["heading"]: dict(column["values"]) for column in self.surveyed}
        self.dividers = {h: values for h, values in surveyed.items() if any(values) or h in kept}
        self.dividers |= {heading: {} for heading in kept if heading not in surveyed}
        for place, (heading, counts) in enumerate(self.dividers.items()):
            spelled = {value_key(value): value for value in counts}
            now = [spelled.get(value_key(value), value) for value in kept.get(heading, ())]
            counts = counts | {value: 0 for value in now if value not in counts}
            # A box with no value sends nothing, so each value goes with a mark before it.
            choices = [(f"={v}", f"{v or 'Blank'} ({rows_in_words(count)})") for v, count in counts.items()]
            self.fields[f"keep_{place}"] = ticks(
                heading, choices, required=False, initial=[f"={v}" for v in now]
            )

    def _add_replacements(self) -> None:
        """For columns of free values. Those of types and statuses have a page of their own."""
        read = self.item.reading
        spoken_for = {
            heading for name, heading in read.get("columns", {}).items() if name in read.get("choices", ())
        }
        self.replaceable = [h for h in dict.fromkeys(read.get("columns", {}).values()) if h not in spoken_for]
        said = self.item.mapping.get("values", {})
        rows = [(h, was, now) for h in self.replaceable for was, now in said.get(h, {}).items()]
        rows += [("", "", "")] * (NEW_REPLACEMENTS if self.replaceable else 0)
        self.replacements = len(rows)
        headings = [("", "None"), *((heading, heading) for heading in self.replaceable)]
        for place, (heading, was, now) in enumerate(rows):
            self.fields[f"replace_{place}_in"] = _choice("In the column", headings, heading)
            self.fields[f"replace_{place}_was"] = text_field("The value", required=False, initial=was)
            self.fields[f"replace_{place}_now"] = text_field("Is read as", required=False, initial=now)

    def _add_settings(self) -> None:
        marks = (("", "Work it out"), (".", "A point"), (",", "A comma"))
        self.fields |= {
            "sheet": text_field("Sheet or layer, if the file has several", required=False),
            "decimal_mark": _choice("Decimal mark", marks, None),
            "date_order": _choice("Order of dates", DATE_ORDERS, None),
        }
        self.initial = {name: self.item.mapping[name] for name in self.settings if name in self.item.mapping}

    def _named(self, *prefixes: str) -> list[forms.BoundField]:
        return [field for field in self if field.name.partition("_")[0] in prefixes]

    def column_fields(self) -> list[forms.BoundField]:
        return self._named("column", "joined", "unit")

    def keep_fields(self) -> list[forms.BoundField]:
        return self._named("keep")

    def asked_about(self) -> list[str]:
        """Return the headings that the reading's faults name."""
        return [
            heading for heading in self.dividers if any(f"'{heading}'" in fault for fault in self.item.faults)
        ]

    def replacement_fields(self) -> Iterator[list[forms.BoundField]]:
        for place in range(self.replacements):
            yield [self[f"replace_{place}_{part}"] for part in ("in", "was", "now")]

    def other_fields(self) -> list[forms.BoundField]:
        return [
            field
            for field in self
            if field.name.partition("_")[0] not in ("column", "joined", "unit", "keep", "replace")
        ]

    def mapping(self) -> Data:
        """A column that is left as it was read is not fixed, so that next year's file may differ."""
        given, mapping = self.cleaned_data, deepcopy(self.item.mapping)
        columns, units = mapping.setdefault("columns", {}), {}
        for name in (column["name"] for column in self.item.reading.get("wanted", ())):
            if f"column_{name}" in self.data and f"column_{name}" in self.changed_data:
                columns[name] = given[f"column_{name}"]
            if f"joined_{name}" in self.data and (given[f"joined_{name}"] or parts_of(columns.get(name, ""))):
                columns[name] = given[f"joined_{name}"] or given[f"column_{name}"]
            if unit := given.get(f"unit_{name}"):
                units[name] = unit
        ticked = ((heading, given[f"keep_{place}"]) for place, heading in enumerate(self.dividers))
        keep = {heading: [value[1:] for value in values] for heading, values in ticked if values}
        values = {h: said for h, said in mapping.get("values", {}).items() if h not in self.replaceable}
        for heading, was, now in ([given[field.name] for field in row] for row in self.replacement_fields()):
            if heading and was != now:
                values.setdefault(heading, {})[was] = now
        mapping |= {"units": units, "keep": keep, "values": values} | {
            name: given[name] for name in self.settings
        }
        return {name: value for name, value in mapping.items() if value}


class ParcelColumnsForm(ColumnsForm):
    settings = (*ColumnsForm.settings, "map_id", "crs", "id_digits")
    item: Import

    def _add_settings(self) -> None:
        super()._add_settings()
        mapping, read = self.item.mapping, self.item.reading
        shipped = [
            ("", "Work it out"),
            ("none", "None"),
            *((name, name.title()) for name in shipped_mappings()),
        ]
        self.fields["sheet"].label = "Sheet of the workbook"
        self.fields |= {
            "extends": _choice(
                "Standard codes", shipped, "none" if mapping.get("extends") == "" else mapping.get("extends")
            ),
            "map_id": text_field("The map's field for parcel numbers", required=False),
            "crs": text_field(
                "Coordinate system, if the map states none", required=False, help_text="Like EPSG:3071."
            ),
            "id_digits": forms.IntegerField(
                label="Digits in a parcel number", min_value=1, max_value=60, required=False
            ),
            "leave_out": long_text(
                "Numbers or labels that are no parcels", 3, required=False, help_text="One a line."
            ),
            "leave_out_right_of_way": forms.BooleanField(
                label="Leave out the rows that are right-of-way",
                required=False,
                initial=mapping.get("leave_out_right_of_way"),
            ),
        }
        self.initial["leave_out"] = "\n".join(mapping.get("leave_out", ()))
        if fields := read.get("fields"):
            names = dict.fromkeys(filter(None, [*fields, mapping.get("map_id")]))
            choices = [("", "Work it out"), *((name, name) for name in names)]
            self.fields["map_id"] = _choice("The map's field for parcel numbers", choices, None)
        for role in (role for role in _LAYERS if role in self.item.files):
            hint, now = "For a file that has several.", mapping.get("layers", {}).get(role)
            self.fields[f"layers_{role}"] = text_field(
                _LAYERS[role], required=False, help_text=hint, initial=now
            )
        named = mapping.get("surface_fields", ())
        if offered := {name: name for name in named} | dict(
            map(_with_samples, read.get("surface_columns", ()))
        ):
            label, hint = (
                "The fields that hold a surface's type",
                "With none ticked, every field that divides them.",
            )
            self.fields["surface_fields"] = ticks(
                label, offered.items(), required=False, initial=named, help_text=hint
            )

    def mapping(self) -> Data:
        given, mapping = self.cleaned_data, super().mapping()
        mapping |= {"extends": given["extends"], "leave_out": lines_of(given["leave_out"])}
        mapping["leave_out_right_of_way"] = given["leave_out_right_of_way"]
        mapping["layers"] = {role: name for role in _LAYERS if (name := given.get(f"layers_{role}"))}
        mapping["surface_fields"] = given.get("surface_fields")
        kept = {name: value for name, value in mapping.items() if value}
        return kept | ({"extends": ""} if given["extends"] == "none" else {})
