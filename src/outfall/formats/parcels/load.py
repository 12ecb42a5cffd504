"""From the files that a municipality has to parcels, with an account of how they were read."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from outfall.billing.ids import id_key
from outfall.billing.parcels import Parcel
from outfall.core.codes import Code
from outfall.core.errors import Advice, Fault, InputError
from outfall.formats.layer_names import is_map
from outfall.formats.parcels.columns import COLUMNS, LABEL_COLUMNS, columns_for
from outfall.formats.parcels.interpretation import HeldLabel, LabelRead, Reading
from outfall.formats.parcels.mapping import Mapping, recognised
from outfall.formats.parcels.parcel_ids import usual_digits
from outfall.formats.parcels.rows import read_rows
from outfall.formats.table_file import columns_document
from outfall.formats.tables import Table, read_table
from outfall.formats.tables.survey import ColumnSeen, survey

if TYPE_CHECKING:
    from outfall.billing.maps.overlay import SurfaceLayer
    from outfall.billing.maps.polygons import Shapes

Progress = Callable[[str, float], None]
_SEMI_IMPERVIOUS = re.compile("gravel|paver|compacted", re.IGNORECASE)
_USUALLY_MEASURED = {
    "nonresidential",
    "commercial_condominium",
    "lodging",
    "mobile_home_park",
    "parking_lot",
    "mixed_use",
}


@dataclass(frozen=True)
class Sources:
    """`parcels` is a table or a map layer. `table` is the assessor's table for a map layer.

    `seen` is filled in as the files are read, so that a mapping can be corrected even if they are refused: with
    the `fields` of a parcel layer that is joined to a table, and the `reading` so far.
    `advice` has the door's own mends, for the reading's notes and for rows that may be held.
    """

    parcels: str | Path
    table: Path | None = None
    impervious: Sequence[str | Path] = ()
    right_of_way: Sequence[str | Path] = ()
    only_types: Sequence[str] = ()
    exclude_types: Sequence[str] = ()
    mapping: Mapping = field(default_factory=Mapping)
    keep_outlines: bool = False
    keep_surfaces: bool = False
    seen: dict[str, Any] = field(default_factory=dict)
    advice: Advice = field(default_factory=dict)


@dataclass(frozen=True)
class Loaded:
    """A parcel's `ground` is its place in `outlines`, which are there if they were asked for."""

    parcels: list[Parcel]
    reading: Reading
    outlines: "Shapes | None" = None
    surfaces: "Sequence[SurfaceLayer]" = ()


def over_shipped_mapping(mapping: Mapping, headings: Sequence[str]) -> Mapping:
    """The user's mapping, over the shipped one that the headings call for."""
    shipped = None if mapping.extends is not None else recognised(headings)
    return mapping.over(shipped) if shipped else mapping


def parcels_of(table: Table, mapping: Mapping) -> tuple[list[Parcel], Reading]:
    rows = read_rows(table, mapping)
    labels = [LabelRead(label, use, count) for (label, use), count in rows.labels.most_common() if label]
    digits = mapping.id_digits or usual_digits([parcel.parcel_id for parcel in rows.parcels])
    reading = Reading(
        table.where, mapping, table.found, labels, rows.meanings, digits, notes=list(table.notes)
    )
    reading.unread, reading.label_rows = table.unread, dict(rows.deciders)
    reading.held_labels = [
        HeldLabel(label, count, rows.proposals.get(label))
        for label, count in rows.deciders.most_common()
        if label and rows.meanings[label].use == "unknown"
    ]
    if (
        digits
        and not mapping.id_digits
        and any(isinstance(cell, int | float) for cell in table.cells("parcel_id"))
    ):
        reading.notes.append(
            "Its ids are stored as numbers. If they should begin with zeros, those are lost."
        )
    if mapping.extends:
        reading.notes.append(f"Read as {mapping.title or mapping.extends}.")
    return rows.parcels, reading


def require_class(
    reading: Reading,
    headings: Sequence[str],
    mend: str = "Head one column 'class', or name it in a mapping.",
    code: Code = "no_class_column",
) -> None:
    """Refuses a table that has no column from which to tell a class."""
    if not any(name in reading.columns for name in LABEL_COLUMNS):
        listed = ", ".join([heading for heading in headings if heading][:15])
        raise InputError(
            Fault(reading.source, f"There is no class column. The headings found are: {listed}.", mend, code)
        )


def read_fitted(path: Path, given: Mapping, elsewhere: Sequence[str] = ()) -> tuple[Table, Mapping]:
    """Return all of a table's rows, and the mapping to apply. `elsewhere` names what another file may hold."""

    def read(mapping: Mapping) -> Table:
        return read_table(
            path,
            columns_for(mapping, elsewhere),
            mapping,
            keep_damaged=True,
            keep_others=given.other_headings,
        )

    table = read(given)
    mapping = over_shipped_mapping(given, table.headings)
    return (table if mapping.columns == given.columns else read(mapping)), mapping


def _from_table(path: Path, given: Mapping) -> tuple[list[Parcel], Reading]:
    table, mapping = read_fitted(path, given)
    parcels, reading = parcels_of(mapping.applied(table), mapping)
    require_class(reading, table.headings)
    return parcels, reading


def _missing_columns(loaded: Loaded, measured: bool) -> Iterator[Fault]:
    reading = loaded.reading
    uses = {label.read_as for label in reading.labels}
    if "dwelling_units" not in reading.columns and any(
        parcel.use in ("residential", "multifamily") and parcel.dwelling_units is None
        for parcel in loaded.parcels
    ):
        problem = "There is no column of dwelling units, which housing needs."
        yield Fault("", problem, "Add one, or join a table that has one.", "no_units_column")
    if "impervious_sqft" not in reading.columns and not measured and uses & _USUALLY_MEASURED:
        problem = "There is no column of impervious area."
        yield Fault("", problem, "Add one, or measure it from layers of surfaces.", "no_area_column")
    if "semi_impervious_sqft" not in reading.columns:
        # It is not read unasked, since it may be a part of the impervious area.
        for heading in filter(_SEMI_IMPERVIOUS.search, reading.unread):
            problem = f"The column '{heading}' may hold gravel or the like, and is not counted."
            mend = "If the impervious area leaves it out, name it as semi_impervious_sqft in a mapping."
            yield Fault("", problem, mend, "unread_gravel")


def _advise(parcel: Parcel, advice: Advice) -> None:
    if parcel.fault:
        parcel.fault = parcel.fault.advised(advice)
    if parcel.gaps:
        parcel.gaps = {name: gap.advised(advice) for name, gap in parcel.gaps.items()}


def _leave_out(loaded: Loaded) -> Loaded:
    mapping = loaded.reading.mapping
    unwanted = set(map(id_key, mapping.leave_out))
    if not (unwanted or mapping.leave_out_right_of_way):
        return loaded
    kept = [p for p in loaded.parcels if not {id_key(p.parcel_id), id_key(p.label)} - {""} & unwanted]
    if mapping.leave_out_right_of_way:
        kept = [p for p in kept if not (p.fault and p.fault.code == "right_of_way")]
    if not kept:
        raise InputError(
            Fault(loaded.reading.source, "The mapping leaves out every row.", "Shorten leave_out.")
        )
    loaded.reading.notes.append(f"Rows left out, as the mapping says: {len(loaded.parcels) - len(kept):,}.")
    return replace(loaded, parcels=kept)


def survey_parcels(name: str | Path, mapping: Mapping) -> dict[str, Any]:
    """Return what each column of a table or a layer of parcels holds, even if it cannot be read as one."""
    columns, seen = list(COLUMNS), list[ColumnSeen]()
    with suppress(InputError):  # the reading says why
        columns = columns_for(mapping)
        if is_map(name):
            from outfall.formats.parcels.from_map import survey_layer

            seen = survey_layer(name, mapping)
        else:
            seen = survey(Path(name), columns, mapping)
    return columns_document(seen, columns)


def load_parcels(sources: Sources, progress: Progress | None = None) -> Loaded:
    if not sources.impervious and (sources.right_of_way or sources.only_types or sources.exclude_types):
        raise InputError(
            Fault(
                "",
                "Surface types and right-of-way apply to a measurement.",
                "Give surfaces too.",
                "no_surfaces",
            )
        )
    if is_map(sources.parcels):
        from outfall.formats.parcels.from_map import from_map  # the map libraries are slow to load

        loaded = from_map(sources, progress)
    elif sources.table or sources.impervious:
        mend = "Give the parcel layer first, and the assessor's table with it."
        raise InputError(
            Fault(
                str(sources.parcels),
                "This is a table, so it has no polygons to join or measure.",
                mend,
                "not_a_map",
            )
        )
    else:
        loaded = Loaded(*_from_table(Path(sources.parcels), sources.mapping))
    for fault in _missing_columns(loaded, bool(sources.impervious)):
        loaded.reading.notes.append(str(fault.advised(sources.advice)))
    for parcel in loaded.parcels:
        _advise(parcel, sources.advice)
    return _leave_out(loaded)
