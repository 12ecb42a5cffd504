"""A form for any value of a pack, with one field for each figure in it."""

from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

from django import forms
from pydantic import BaseModel

from outfall.core.plain import in_words, plain
from outfall.core.schema import validate
from outfall.office.web.forms import day_field, lines_of, long_text
from outfall.ordinance.keys.clocks import Clock
from outfall.ordinance.provision import Key

Path = tuple[str | int, ...]
_CLOCK_LABELS = {
    "counted": "Counted in calendar or business days",
    "before": "Counted back from the event",
    "full": "Whole days must lie between the two",
    "rolls_to_open_day": "A last day on which the office is closed moves to the next open day",
}


def _phrase(data: Any) -> str:
    if isinstance(data, dict):
        return ", ".join(f"{name.replace('_', ' ')}: {_phrase(item)}" for name, item in data.items())
    if isinstance(data, list):
        return ("; " if any(isinstance(i, dict | list) for i in data) else ", ").join(
            map(_phrase, data)
        ) or "none"
    return ("yes" if data else "no") if isinstance(data, bool) else in_words(data).replace("_", " ")


def readable(value: Any, unit: str) -> str:
    if isinstance(value, Clock):
        rolls = ", or to the next open day" * value.rolls_to_open_day
        days = f"{value.days} {'full ' * value.full}{value.counted} day{'s' * (value.days != 1)}"
        return f"{days}{' before' * value.before}{rolls}"
    data = plain(value)
    if not unit or value is None:
        return _phrase(data)
    return f"{_phrase(data)} ({unit})" if isinstance(data, dict | list) else f"{_phrase(data)} {unit}"


def _outline(value: Any) -> Any:
    """Plain data with every optional field present, and a blank row added to each list of records."""
    if isinstance(value, BaseModel):
        return {name: _outline(item) for name, item in value}
    if isinstance(value, dict):
        return {str(key): _outline(item) for key, item in value.items()}
    if isinstance(value, tuple) and value and isinstance(value[0], BaseModel):
        return [*map(_outline, value), dict.fromkeys(type(value[0]).model_fields)]
    return plain(value)


def _blank(shape: Any) -> Any:
    """The outline of a value that no pack gives."""
    if isinstance(shape, type) and issubclass(shape, BaseModel):
        return {
            name: _blank(field.annotation) if field.is_required() else plain(field.default)
            for name, field in shape.model_fields.items()
        }
    return False if shape is bool else [] if get_origin(shape) is tuple else None


def _choices(shape: Any, path: Path) -> tuple[Any, ...]:
    for step in path:
        field = getattr(shape, "model_fields", {}).get(step)
        shape = field and field.annotation
    return get_args(shape) if get_origin(shape) is Literal else ()


def _nested(outline: Any) -> bool:
    return isinstance(outline, dict) or (
        isinstance(outline, list) and any(isinstance(item, dict) for item in outline)
    )


def _leaves(outline: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    if not _nested(outline):
        yield path, outline
        return
    for step, item in outline.items() if isinstance(outline, dict) else enumerate(outline):
        yield from _leaves(item, (*path, step))


def _name(path: Path) -> str:
    return "-".join(("value", *map(str, path)))


def _field(path: Path, value: Any, unit: str) -> forms.Field:
    label = ", ".join(f"row {step + 1}" if isinstance(step, int) else step.replace("_", " ") for step in path)
    label = (label[:1].upper() + label[1:] or "Value") + (f" ({unit})" if unit and not path else "")
    if isinstance(value, bool):
        return forms.BooleanField(label=label if path else "Yes, this holds", initial=value, required=False)
    if isinstance(value, list):
        rows = [" ".join(map(in_words, item)) if isinstance(item, list) else in_words(item) for item in value]
        return long_text(
            label,
            min(len(rows) + 2, 14),
            initial="\n".join(rows),
            required=False,
            help_text="One to a line.",
            max_length=20_000,
        )
    return forms.CharField(
        label=label, initial="" if value is None else in_words(value), required=False, max_length=1000
    )


class ValueForm(forms.Form):
    def __init__(self, key: Key[Any], value: Any, **options: Any) -> None:
        super().__init__(**options)
        self.key, self.outline = key, _blank(key.shape) if value is None else _outline(value)
        for path, leaf in _leaves(self.outline):
            self.fields[_name(path)] = _field(path, leaf, key.unit)
            if choices := _choices(key.shape, path):
                self.fields[_name(path)].help_text = f"One of: {', '.join(map(str, choices))}."
            if key.shape is Clock and path[0] in _CLOCK_LABELS:
                self.fields[_name(path)].label = _CLOCK_LABELS[str(path[0])]
        if not key.name.startswith("office."):  # no deadline can be counted without the office's hours
            self.fields["none"] = forms.BooleanField(label="We have no such rule", required=False)
        self.fields["citation"] = forms.CharField(
            label="Where it comes from", help_text="The section, manual or resolution.", max_length=500
        )
        hint = "Keep this date if it has always been the rule. An earlier date changes the answers for open cases."
        self.fields["in_force_from"] = day_field("In force from", help_text=hint)

    def _filled(self, outline: Any, path: Path) -> Any:
        """What is left blank is left out."""
        if not _nested(outline):
            typed = self.cleaned_data[_name(path)]
            if isinstance(outline, list):
                rows_of_figures = bool(outline) and isinstance(outline[0], list)
                return [line.split() if rows_of_figures else line for line in lines_of(typed)]
            return None if typed == "" else typed
        steps = outline if isinstance(outline, dict) else dict(enumerate(outline))
        filled = {
            step: found
            for step, item in steps.items()
            if (found := self._filled(item, (*path, step))) is not None
        }
        return (filled if isinstance(outline, dict) else list(filled.values())) or None

    def value(self) -> Any:
        if self.cleaned_data.get("none"):
            return None
        return plain(validate(self.key.shape, self._filled(self.outline, ()), "The value"))
