"""What to do about a fault in an import's files, on the import's own pages."""

from typing import Any

from outfall.core.errors import Advice, InputError

_COLUMNS = "under Choose columns and rows"
_VALUES = "under Say what the values mean"
ADVICE: Advice = {
    "no_column": f"Choose it {_COLUMNS}.",
    "no_chosen_column": f"It was chosen for an earlier file, or in a mapping. Choose another, or none, {_COLUMNS}.",
    "unread_gravel": f"If the impervious area leaves it out, choose it as the semi-impervious area {_COLUMNS}.",
    "no_id_column": f"Choose one {_COLUMNS}.",
    "unclear_column": f"{{mend}} You can choose {_COLUMNS}.",
    "unclear_date_order": f"Give the order of dates {_COLUMNS}.",
    "unclear_rain_unit": f"Give their unit {_COLUMNS}.",
    "several_stations": f"Keep one station's rows, {_COLUMNS}.",
    "several_services": f"Keep stormwater's rows, {_COLUMNS}.",
    "rows_in_doubt": f"Tick the values of '{{subject}}' that count, {_COLUMNS}.",
    "several_periods": "Upload it again, and give the dates of one period's bills.",
    "unclear_surface_type": f"Say whether it counts, {_VALUES}.",
    "unclear_surface_field": f"Say whether each kind counts, {_VALUES}.",
    "unclear_status": f"Say which rows to keep when importing, {_COLUMNS}.",
    "no_assessors_table": "Upload the assessor's table with the map.",
    "no_units_column": "Add one, or upload a table that has one.",
    "no_area_column": "Add one, or upload layers of surfaces to measure.",
    "no_class_column": f"Choose it {_COLUMNS}.",
    "no_map_id": f"Name its id field when importing, {_COLUMNS}.",
    "no_ids_in_common": f"Choose both {_COLUMNS}.",
    "several_layers": f"Name the layer {_COLUMNS}.",
    "no_crs": (
        f"Save it with its coordinate system (a shapefile's is its .prj file), or name it {_COLUMNS}, like EPSG:3071."
    ),
    "not_a_parcel_id": "Give one, or leave it out when importing.",
    "right_of_way": "Leave it out when importing, or give it an id and class.",
    "unknown_label": f"Class it when importing, {_VALUES}.",
}


def advised(error: InputError, reading: dict[str, Any]) -> InputError:
    """Return a list's faults for its page, which asks about unknown values itself, and about dates only once."""
    asks = any(read["source"] == "open" for read in reading.get("values", ()))
    first = next((fault for fault in error.faults if fault.code == "unclear_date_order"), None)
    passed_over = ("unclear_date_order", "unknown_value") if asks else ("unclear_date_order",)
    return InputError(*(f for f in error.faults if f is first or f.code not in passed_over)).advised(ADVICE)
