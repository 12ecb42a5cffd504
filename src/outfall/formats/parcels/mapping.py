"""The mapping file: which column is which, what each label means, and which surfaces count."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PlainSerializer, ValidatorFunctionWrapHandler, WrapValidator

from outfall.billing.parcels import OWN, USES, KnownUse
from outfall.core import structured
from outfall.core.errors import Fault, InputError, did_you_mean
from outfall.core.schema import Count, Schema, Text, validate
from outfall.formats.tables import squeezed
from outfall.formats.tables.mapping import TableMapping, value_key

SHIPPED = Path(__file__).parent / "mappings"
ColumnName = Literal[
    "parcel_id",
    "class",
    "use_code",
    "use",
    "exempt_class",
    "dwelling_units",
    "impervious_sqft",
    "semi_impervious_sqft",
    "lot_sqft",
    "address",
    "unit",
    "master_id",
    "district",
    "interest_pct",
    "account",
    "polygon_type",
    "status",
    "retired",
    "occupancy_date",
    "completion_date",
    "final_inspection_date",
    "halted_date",
    "complete_pct",
    "owner",
    "mailing_address",
    "mailing_address_2",
    "mailing_city",
    "mailing_state",
    "mailing_zip",
    "sale_date",
    "legal_description",
]
SurfaceKind = Literal["impervious", "semi_impervious", "pervious", "right_of_way"]


def _use(name: Any, known: ValidatorFunctionWrapHandler) -> Any:
    """`Single family` is `single_family`. Only a roll can tell whether the pack has a class of its own by a name."""
    if isinstance(name, str) and name.startswith(OWN):
        return name
    names = (*USES, "right_of_way", "unknown")
    return known(
        next((own for own in names if isinstance(name, str) and squeezed(own) == squeezed(name)), name)
    )


class Meaning(Schema):
    """What a label says of a row. `unknown` holds the row for a person to class."""

    use: Annotated[
        Literal[KnownUse, "right_of_way", "unknown"], WrapValidator(_use), PlainSerializer(str)
    ] = Field(alias="class")
    units: Count | None = None
    min_units: Count | None = None

    @property
    def in_words(self) -> str:
        least = f", {self.min_units} or more units" if self.min_units else ""
        return f"{self.use}, {self.units}-unit" if self.units else f"{self.use}{least}"


def meaning(use: str, units: int | None = None, min_units: int | None = None) -> Meaning:
    return Meaning.model_construct(use=use, units=units, min_units=min_units)  # type: ignore[arg-type]


class Mapping(TableMapping):
    extends: str | None = None
    known_by: tuple[tuple[Text, ...], ...] = ()
    columns: dict[ColumnName, str] = Field(default_factory=dict)  # type: ignore[assignment]
    labels: dict[
        str, Annotated[Meaning, BeforeValidator(lambda v: {"class": v} if isinstance(v, str) else v)]
    ] = Field(default_factory=dict)
    label_separator: str | None = None
    id_digits: Count | None = None
    map_id: Text | None = None
    leave_out: tuple[str, ...] = ()
    leave_out_right_of_way: bool = False
    current_statuses: tuple[str, ...] = ()
    crs: Text | None = None
    surface_fields: tuple[Text, ...] | None = None
    surfaces: dict[str, SurfaceKind] = Field(default_factory=dict)

    def over(self, base: "Mapping") -> "Mapping":
        merged: dict[str, Any] = {name: getattr(self, name) for name in self.model_fields_set}
        merged["labels"] = {
            value_key(label): found for m in (base, self) for label, found in m.labels.items()
        }
        merged |= {"columns": base.columns | self.columns, "surfaces": base.surfaces | self.surfaces}
        return base.model_copy(update=merged)

    def names(self, label: str) -> bool:
        return value_key(label) in self.labels

    def meaning_of(self, label: str) -> Meaning | None:
        """An exact label wins, and then the pattern with the most letters of its own."""
        key = value_key(label)
        if key in self.labels:
            return self.labels[key]
        patterns = [p for p in self.labels if ("*" in p or "?" in p) and fnmatchcase(key, p)]
        return (
            self.labels[max(patterns, key=lambda p: len(p.replace("*", "").replace("?", "")))]
            if patterns
            else None
        )


def shipped_mappings() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.toml"))


def load_mapping(name: str | Path) -> Mapping:
    """A shipped mapping by its name, or any by its path. It may extend a shipped one."""
    shipped = str(name) in shipped_mappings()
    path = SHIPPED / f"{name}.toml" if shipped else Path(name)
    if not path.exists():
        raise InputError(
            Fault(str(name), "There is no such mapping or file.", did_you_mean(str(name), shipped_mappings()))
        )
    own = validate(Mapping, structured.read(path), str(path))
    if shipped:
        return own.over(Mapping(extends=str(name)))
    if own.extends and own.extends not in shipped_mappings():
        problem = f"'{own.extends}' is not a shipped mapping."
        raise InputError(Fault(f"{path}, extends", problem, did_you_mean(own.extends, shipped_mappings())))
    return own.over(load_mapping(own.extends) if own.extends else Mapping())


def recognised(headings: Iterable[str]) -> Mapping | None:
    """The shipped mapping that these headings are the mark of."""
    present = set(map(squeezed, headings))
    mappings = map(load_mapping, shipped_mappings())
    return next(
        (m for m in mappings if any(present >= set(map(squeezed, marks)) for marks in m.known_by)), None
    )
