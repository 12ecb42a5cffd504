"""JSON Schemas of site files and packs, made from the models that read them.

A schema checks each key's shape. Rules between keys, such as where a `to` may lead, are left to the reader.
"""

import json
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from outfall.core.units import SQFT_PER_ACRE
from outfall.hydrology.covers import surfaces
from outfall.ordinance.keys import KEYS
from outfall.ordinance.pack_file import Entry, Head
from outfall.ordinance.provision import Key
from outfall.packtest.runner import KINDS
from outfall.site.model import Site

Json = dict[str, Any]
_BOUNDS = {"gt": "exclusiveMinimum", "ge": "minimum", "lt": "exclusiveMaximum", "le": "maximum"}


def _in_acres(schema: Json) -> Json:
    made = {key: value for key, value in schema.items() if key != "default"}
    made |= {key: schema[key] / SQFT_PER_ACRE for key in _BOUNDS.values() if key in schema}
    return made | ({"anyOf": list(map(_in_acres, schema["anyOf"]))} if "anyOf" in schema else {})


def _tidied(node: Any) -> Any:
    """pydantic writes a bound that follows a validator under its own name, which no checker knows."""
    if isinstance(node, list):
        return [_tidied(item) for item in node]
    if not isinstance(node, dict):
        return node
    return {
        _BOUNDS[key] if key in _BOUNDS and isinstance(value, int | float) else key: _tidied(value)
        for key, value in node.items()
        if key != "discriminator"
    }


class _Generator(GenerateJsonSchema):
    """Adds what `Schema` does beyond its fields."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def str_schema(self, schema: Any) -> JsonSchemaValue:
        return super().str_schema(schema) | {"type": ["string", "number"]}  # an id may be written as a number

    def function_before_schema(self, schema: Any) -> JsonSchemaValue:
        made = super().function_before_schema(schema)
        # The only lists that are prepared for reading are those that take one item on its own.
        return {"anyOf": [made["items"], made]} if made.get("type") == "array" else made

    def dict_schema(self, schema: Any) -> JsonSchemaValue:
        made = super().dict_schema(schema)
        whole = self.generate_inner(schema["keys_schema"]).get("type") == "integer"
        return made | {"propertyNames": {"pattern": "^[0-9]+$"}} if whole else made

    def model_fields_schema(self, schema: Any) -> JsonSchemaValue:
        made: Json = _tidied(super().model_fields_schema(schema))
        properties, required = made["properties"], made.get("required", [])
        for sqft in [key for key in properties if key.endswith("_sqft")]:
            acres = sqft.removesuffix("_sqft") + "_ac"
            properties[acres] = _in_acres(properties[sqft])
            if sqft in required:
                required.remove(sqft)
                rule: Json = {"oneOf": [{"required": [sqft]}, {"required": [acres]}]}
            else:
                rule = {"not": {"required": [sqft, acres]}}
            made.setdefault("allOf", []).append(rule)
        return made


def _published(title: str, body: Json) -> Json:
    document: Json = _tidied({"$schema": GenerateJsonSchema.schema_dialect, **body, "title": title})
    return document


def site_schema() -> Json:
    """The JSON Schema of a site file."""
    schema = TypeAdapter(Site).json_schema(schema_generator=_Generator)
    schema["properties"]["$schema"] = {"type": "string"}
    schema["$defs"]["CoverEntry"]["properties"]["surface"] = {"enum": [*surfaces(), None]}
    return _published("Outfall site file", schema)


def _provision(key: Key[Any], value: Json) -> Json:
    """One dated value, or a list of them."""
    entry = {
        "$ref": "#/$defs/Entry",
        "properties": {"value": value},
        "if": {"required": ["value"]},
        "then": {"properties": {"unit": {"const": key.unit}}, **({"required": ["unit"]} if key.unit else {})},
    }
    return {"description": key.meaning, **entry}


def pack_schema() -> Json:
    """The JSON Schema of a pack's file, or of a file that it includes."""
    shapes: dict[str, Any] = {"head": Head, "entry": Entry, **KINDS}
    shapes |= {name: key.shape for name, key in KEYS.items()}
    made, shared = TypeAdapter.json_schemas(
        [(name, "validation", TypeAdapter(shape)) for name, shape in shapes.items()],
        schema_generator=_Generator,
    )
    known = shared["$defs"]
    schema = known.pop("Head")
    # A file with `format` is a pack's head; one without is a part.
    required = schema.pop("required")
    schema["dependentRequired"] = dict.fromkeys(required, required)
    schema["properties"]["cases"]["items"] = {
        "properties": {"kind": {"enum": list(KINDS)}},
        "required": ["kind"],
        "allOf": [
            {"if": {"properties": {"kind": {"const": kind}}}, "then": made[kind, "validation"]}
            for kind in KINDS
        ],
    }
    known["Entry"]["oneOf"] = [
        {"required": ["value"]},
        {"required": ["none"], "properties": {"none": {"const": True}}},
    ]
    for name, key in sorted(KEYS.items()):
        *sections, last = name.split(".")
        table = schema
        for section in sections:
            table = table["properties"].setdefault(
                section, {"type": "object", "properties": {}, "additionalProperties": False}
            )
        known[name] = _provision(key, made[name, "validation"])
        one = {"$ref": f"#/$defs/{name}"}
        table["properties"][last] = {"if": {"type": "array"}, "then": {"items": one}, "else": one}
    return _published("Outfall rule pack", {**schema, "$defs": known})


def schema_text(schema: Json) -> str:
    """A line for each key and each definition, so that a change to one shows as one line."""

    def lines(table: Json, indent: str) -> str:
        pairs = (
            f"{indent} {json.dumps(key)}: "
            + (lines(value, " ") if not indent and key in ("$defs", "properties") else json.dumps(value))
            for key, value in table.items()
        )
        return "{\n" + ",\n".join(pairs) + f"\n{indent}}}"

    return lines(schema, "") + "\n"
