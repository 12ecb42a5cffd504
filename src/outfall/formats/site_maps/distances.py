"""How far proposed impervious surface lies from each water."""

import math
from collections import defaultdict
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, get_args

import shapely

from outfall.core.errors import Fault, InputError
from outfall.formats.questions import Answers, Interview, Question, plain_number, tidy
from outfall.formats.site_maps.features import COVER_FIELDS, Features, Named, Survey, surface_called
from outfall.hydrology.covers import surface_name, surfaces
from outfall.site.measuring import Shape
from outfall.site.setting import WaterKind

Data = dict[str, Any]
NEAR_FT = 500  # well beyond any protective area
FARTHEST_FT = 5 * 5280
TOUCHING_FT = 1
_KINDS: tuple[str, ...] = get_args(WaterKind)
_MEASURES = ("impervious_from_edge_ft", "impervious_from_ohwm_ft")
_DRAWN = ("top_of_channel", "high_water_mark", "centerline")


@dataclass(frozen=True)
class MeasuredDistances:
    """`drawn_ft` is the distance to each shape as it is drawn. A water has no distance of its own, and may
    have no kind, until its questions are answered."""

    waters: list[Data]
    drawn_ft: dict[str, float]
    questions: tuple[Question, ...]
    notes: tuple[str, ...]

    def into(self, site: Data) -> Data:
        """A copy of `site` with these waters. One that it has already keeps all but its distance."""
        site = {"format": 1, **deepcopy(site)}
        if not self.waters:  # an empty list would state that none is near
            return site
        listed = site.setdefault("protective_areas", {}).setdefault("waters", [])
        entries = {str(entry.get("id")): entry for entry in listed}
        for water in deepcopy(self.waters):
            if (entry := entries.get(water["id"])) is None:
                listed.append(water)
                continue
            for key in _MEASURES:
                entry.pop(key, None)
            touches = list(dict.fromkeys([*entry.get("touches", ()), *water.get("touches", ())]))
            entry.update(water | entry | ({"touches": touches} if touches else {}))
        return site


@dataclass
class _Water:
    shapes: list[Shape]
    kinds: set[str]
    widths_ft: list[float]


def _is_impervious(label: str, ask: Interview) -> bool:
    """What is not known counts until it is answered, which can only shorten a distance."""
    question = Question(f"pavement/{label}", "", f"Is '{label}' impervious?", ("yes", "no"), stand_in="yes")
    surface = None if ask.has(question.id) else surface_called(label)
    return surfaces()[surface].impervious_pct != 0 if surface else not label or ask.text(question) != "no"


def _paved(layers: list[Features], survey: Survey) -> Shape:
    """A layer of all land cover will do."""
    shapes = []
    for layer in layers:
        labels = layer.fields.get(layer.field_named(COVER_FIELDS) or "") or [""] * len(layer.shapes)
        pervious = [label for label in sorted(set(labels)) if not _is_impervious(label, survey.interview)]
        if pervious:
            survey.notes.append(f"{layer.where}: These are left out as pervious: {', '.join(pervious)}.")
        shapes += [shape for shape, label in zip(layer.shapes, labels, strict=True) if label not in pervious]
    paved = shapely.union_all(shapes)
    if paved.is_empty:
        raise InputError(
            Fault(layers[0].where, "It has no impervious surface.", "Give the proposed pavement and roofs.")
        )
    return paved


def _waters(layers: list[Features], paved: Shape) -> dict[str, _Water]:
    """Those near the pavement, or else the nearest. Parts with one name are one water."""
    gaps = [shapely.distance(layer.shapes, paved).tolist() for layer in layers]
    nearest = min((gap for layer in gaps for gap in layer if not math.isnan(gap)), default=math.inf)
    if nearest > FARTHEST_FT:
        problem = f"No water in it lies within {FARTHEST_FT // 5280} miles of the pavement."
        raise InputError(Fault(layers[0].where, problem, "Check both layers' coordinate systems."))
    waters: defaultdict[str, _Water] = defaultdict(lambda: _Water([], set(), []))
    for layer, distances in zip(layers, gaps, strict=True):
        names, kinds, widths = (
            layer.fields.get(layer.field_named(headings) or "") or [""] * len(layer.shapes)
            for headings in (
                ("water", "name", "gnis_name", "label", "id"),
                ("kind", "type", "class"),
                ("width_ft", "top_width_ft"),
            )
        )
        for row in (row for row, gap in enumerate(distances) if gap <= max(nearest, NEAR_FT)):
            water = waters[names[row] or f"{layer.name} {layer.numbers[row]}"]
            water.shapes.append(layer.shapes[row])
            water.kinds.add(surface_name(kinds[row]))
            water.widths_ft.append(max(plain_number(widths[row]) or 0, 0))
    return dict(waters)


def _measure(name: str, water: _Water, kind: str | None, gap_ft: float, ask: Interview) -> Data:
    """The law measures from the top of the channel, or from a wetland's boundary, and a map may show neither."""
    has_lines = bool((shapely.get_dimensions(water.shapes) < 2).any())
    if kind and "wetland" in kind:
        return {"impervious_from_edge_ft": gap_ft}
    text = f"What does its {'line' if has_lines else 'outline'} mark?"
    question = Question(f"{name}/drawn", name, text, _DRAWN if has_lines else _DRAWN[:2])
    stated_ft = max(water.widths_ft) if has_lines and all(water.widths_ft) else None
    drawn = "centerline" if stated_ft and not ask.has(question.id) else ask.text(question)
    if drawn != "centerline":
        return {_MEASURES[_DRAWN.index(drawn)]: gap_ft} if drawn else {}
    question = Question(
        f"{name}/width_ft", name, "How wide is it, from top of bank to top of bank?", unit="ft"
    )
    width_ft = stated_ft if stated_ft and not ask.has(question.id) else ask.number(question, 0, 10_000)
    return {} if width_ft is None else {"impervious_from_edge_ft": gap_ft - width_ft / 2}


def _rounded_down(feet: float) -> float:
    """To a tenth, on the side that never turns a miss into a pass; a hundredth is a projection's own error."""
    return tidy(math.floor(round(feet, 2) * 10 + 1e-6) / 10)


def measure_distances(
    waters: Named, pavement: Named, answers: Answers | None = None, crs: str | None = None
) -> MeasuredDistances:
    """The least distance on the ground from `pavement` to each water, which may be drawn as a line."""
    survey = Survey(Interview(answers or {}), crs)
    built = survey.read(pavement, "pave|imperv|cover|surface")
    wet = survey.read(waters, "water|stream|wetland|lake|hydro", lines=True)
    if survey.interview.open:
        survey.interview.finish()
        return MeasuredDistances([], {}, tuple(survey.interview.open), tuple(survey.notes))
    paved = _paved(built, survey)
    found = _waters(wet, paved)
    survey.notes.append(f"Only waters within {NEAR_FT} ft of the pavement are listed, or else the nearest.")
    shapes = {name: shapely.geometrycollections(water.shapes) for name, water in found.items()}
    entries, drawn_ft = [], {}
    for name, water in found.items():
        question = Question(f"{name}/kind", name, "What kind of water is it?", _KINDS)
        plain = len(water.kinds) == 1 and water.kinds <= set(_KINDS) and not survey.interview.has(question.id)
        kind = min(water.kinds) if plain else survey.interview.text(question)
        gap_ft = float(shapely.distance(shapes[name], paved))
        measure = _measure(name, water, kind, gap_ft, survey.interview)
        entry = {"id": name, "kind": kind, **{key: _rounded_down(feet) for key, feet in measure.items()}}
        touching = [
            other for other in found if other != name and shapes[name].distance(shapes[other]) <= TOUCHING_FT
        ]
        entries.append(
            {
                key: value
                for key, value in (entry | {"touches": touching or None}).items()
                if value is not None
            }
        )
        drawn_ft[name] = _rounded_down(gap_ft)
    notes = dict.fromkeys([*survey.notes, *survey.interview.finish()])
    return MeasuredDistances(entries, drawn_ft, tuple(survey.interview.open), tuple(notes))
