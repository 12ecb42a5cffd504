"""Works out all that an import would do, and changes nothing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
import shapely
from django.db.models import F

from outfall.billing import lineage
from outfall.billing.ids import id_key
from outfall.billing.maps import plats
from outfall.billing.maps.lineage import ParcelMap, by_map
from outfall.billing.maps.polygons import Objects, Shapes
from outfall.billing.owners import same_name
from outfall.core.days import short_date
from outfall.core.errors import Fault, InputError
from outfall.core.plain import plain
from outfall.formats.parcels.load import Loaded
from outfall.formats.parcels.stored import Data
from outfall.office.parcels.models import Parcel
from outfall.office.runtime.database import bulk
from outfall.office.runtime.jobs.queue import Job
from outfall.office.utility import books
from outfall.office.utility.imports import changes
from outfall.office.utility.imports.changes import LISTING_FIELDS, NOTHING, PARCEL_FIELDS, UNLISTED, Given
from outfall.office.utility.imports.sales import Ownership, Sales
from outfall.office.utility.imports.source_files import Gathered, gather, load
from outfall.office.utility.models import Change, Determination, Import

_KINDS = {
    (False, False): "renumbered",
    (False, True): "split",
    (True, False): "merge",
    (True, True): "rearranged",
}
SAME_LAND = 0.97  # how alike two lots must be for the new number to take over the old one's records
STRAYS_SHOWN = 10
_CHUNK = 500


def on_file(keys: Sequence[int]) -> dict[int, Data]:
    listing = {name: F(f"listing__{name}") for name in LISTING_FIELDS}
    found = {}
    for fields in Parcel.objects.filter(pk__in=keys).values("pk", *PARCEL_FIELDS, **listing):
        for name in ("retired_on", "area_on"):
            fields[name] = plain(fields[name])
        key = fields.pop("pk")
        found[key] = dict(fields) | (UNLISTED if fields["rows"] is None else {})
    return found


@dataclass
class _Map:
    lots: Objects | None = None
    pieces: dict[int, list[plats.Piece]] | None = None

    @classmethod
    def of(cls, loaded: Loaded, notes: list[str]) -> "_Map":
        if loaded.outlines is None:
            return cls()
        if loaded.outlines.crs is None:
            notes.append(
                "The map states no coordinate system, so its outlines are not kept. Name one to keep them."
            )
            return cls()
        lots = plats.in_degrees(loaded.outlines)
        if np.nanmax(np.abs(shapely.bounds(lots)) / (180, 90, 180, 90), initial=0) > 1:
            notes.append(
                "The map is not in the coordinate system that it states, so its outlines are not kept."
            )
            return cls()
        return cls(lots, plats.pieces_on(lots, loaded.surfaces) if loaded.surfaces else None)

    def given(self, found: Gathered, names: Sequence[str]) -> Iterator[Given]:
        places = [found.grounds.get(name, -1) for name in names]
        lots = [None if self.lots is None or place < 0 else self.lots[place] for place in places]
        pieces = [(self.pieces or {}).get(place, []) for place in places]
        shapes = iter(
            plats.geojson(np.array([piece[2] for own in pieces for piece in own] or [None], object))
        )
        for name, outline, own in zip(names, plats.geojson(np.array(lots, object)), pieces, strict=True):
            surfaces = [{"type": type_, "kind": kind, "shape": next(shapes)} for type_, kind, _ in own]
            measured = any(row.area_source == "measured" for row in found.rows[name])
            yield Given(
                found.rows[name], outline, surfaces if measured else None, found.families.get(name, "")
            )


def _lot(rows: Sequence[Data]) -> Decimal | None:
    return max((Decimal(row["lot_sqft"]) for row in rows if "lot_sqft" in row), default=None)


def _is_damaged(row: Data) -> bool:
    return bool(row["codes"]["fault"] == "damaged_id")


def _strays(found: Gathered) -> list[tuple[int | None, str]]:
    """The first few rows with no usable number, and why. Those that a spreadsheet damaged lead."""
    rows = sorted(found.strays, key=_is_damaged, reverse=True)[:STRAYS_SHOWN]
    return [(row.get("row"), row["fault"]) for row in rows]


class _Preview:
    def __init__(self, job: Job[Import]) -> None:
        self.job, self.item = job, job.item
        loaded = load(job)
        job.progress("Placing parcels on the map")
        self.map = _Map.of(loaded, self.item.reading["notes"])
        self.known = {
            id_key(number): (key, number) for key, number in Parcel.objects.values_list("pk", "parcel_id")
        }
        self.found = gather(loaded, {name: number for name, (_, number) in self.known.items()})
        if self.found.strays and not self.found.rows:
            problem = "No row has a usable parcel number."
            examples = (Fault(f"Row {row}" if row else "", fault) for row, fault in _strays(self.found)[:3])
            raise InputError(Fault("", problem), *examples)
        self.sales, self.owners_kept = Sales(self.item.as_of), dict[str, str]()
        self.names_in_doubt = list[list[str]]()
        self.columns = list(loaded.reading.columns)
        self.before = books.whole_roll()
        self.old = dict[str, list[Data]]()
        listed = set(books.billable().exclude(listing=None).values_list("pk", flat=True))
        for key, row in self.before:
            if key in listed:
                self.old.setdefault(id_key(row["parcel_id"]), []).append(row)
        self.gone = [name for name in self.old if self.item.whole and name not in self.found.rows]
        self.after: list[books.Listed] = []
        self.counts = Counter[str]()
        self.determined = set(books.in_force(Determination).values_list("parcel", flat=True))

    def _change(self, number: str, kind: str, words: str, old: Data, new: Data, **more: Any) -> Data:
        self.counts[kind] += 1
        differing = [name for name in new if old[name] != new[name]]
        before, after = ({name: side[name] for name in differing} for side in (old, new))
        change = {"number": number, "kind": kind, "words": words, "before": before, "after": after | more}
        return dict(bulk.storable(change), imported_id=self.item.pk)

    def _listed(self, name: str, given: Given, old: Data | None) -> Data | None:
        key, number = self.known.get(name, (None, given.rows[0].parcel_id))
        answer = self.item.owners.get(number, "")
        ownership = (
            self.sales.weigh(key, old, given.owner, given.rows, answer) if key and old else Ownership()
        )
        new = changes.after(old or NOTHING | UNLISTED, given, self.columns, self.item.as_of, ownership)
        self.after += [(key, row) for row in new["rows"]]
        if old is None:
            words = f"{new['address'] or 'No address'}: {changes.summed_up(new)}."
            return self._change(number, "new", words, NOTHING | UNLISTED, new)
        kind, words = changes.described(old, new, bool(ownership.sold_on)) if new != old else ("", "")
        more: Data = {}
        if key in self.determined and old["rows"] != new["rows"]:
            words += " Its determinations still stand over the files."
        if ownership.kept and given.owner and not same_name(given.owner, old["owner"]):
            self.owners_kept[number] = given.owner
            kind = kind if kind in ("restored", "billing") else "kept"
            words += (
                f" The files name {given.owner}, but it was sold on {short_date(ownership.kept.on)}. "
                f"{old['owner']} stays the owner."
            )
        if ownership.in_doubt or answer:
            self.names_in_doubt.append([number, old["owner"], given.owner])
        if ownership.in_doubt:
            kind = kind if kind in ("restored", "billing") else "respelled"
            words += f" The files name {given.owner}. {old['owner']} stays until someone says whether that is a sale."
        if ownership.sold_on:
            more["sale"] = {
                "on": str(ownership.sold_on),
                "seller": old["owner"],
                "seller_address": old["mailing_address"],
            }
            words += f" Sold on {short_date(ownership.sold_on)}."
        return self._change(number, kind, words.strip(), old, new, **more) if kind else None

    def changes(self) -> Iterator[Data]:
        for done, names in enumerate(bulk.batches(self.found.rows, _CHUNK)):
            self.job.progress("Comparing with the parcels on file", done * _CHUNK / len(self.found.rows))
            old = on_file([self.known[name][0] for name in names if name in self.known])
            for name, given in zip(names, self.map.given(self.found, names), strict=True):
                if change := self._listed(name, given, old.get(self.known.get(name, (0,))[0])):
                    yield change
        for name in self.gone:
            was = changes.summed_up({"rows": self.old[name], "account": ""})
            retired = {"retired_on": self.item.as_of.isoformat()}
            words = f"It is not in these files. It was: {was}."
            yield self._change(self.known[name][1], "retired", words, {"retired_on": None}, retired)

    def _old_shapes(self) -> dict[str, Any]:
        outlines = books.billable().exclude(listing=None).values_list("parcel_id", "outline").iterator(2_000)
        return {
            id_key(number): plats.shape_of(outline)
            for number, outline in outlines
            if outline and outline["type"] != "Point"
        }

    def lineages(self) -> list[Data]:
        """The surest evidence first, as in `outfall diff`."""
        new = self.found.rows
        if not self.item.whole or not self.old or self.old.keys() == new.keys():
            return []
        lots = self.map.lots
        shapes = (
            self._old_shapes() if lots is not None else {},
            {}
            if lots is None
            else {n: lots[p] for n, p in self.found.grounds.items() if lots[p] is not None},
        )
        groups = []
        if all(shapes):
            before, after = (
                ParcelMap(list(side), Shapes("", shapely.to_wkb(list(side.values())), plats.DEGREES))
                for side in shapes
            )
            groups = by_map(before, after, self.old, new)
        taken = {name for group in groups for name in (*group.old, *group.new)}
        areas = (
            {name: _lot(rows) for name, rows in self.old.items()},
            {
                name: max(filter(None, (row.lot_sqft for row in rows)), default=None)
                for name, rows in new.items()
            },
        )
        groups += lineage.by_lot_area(*({n: a for n, a in side.items() if n not in taken} for side in areas))
        taken = {name for group in groups for name in (*group.old, *group.new)}
        groups += lineage.by_id(set(self.gone) - taken, new.keys() - self.old.keys() - taken)

        def same_land(group: lineage.Lineage) -> bool:
            """Lot areas alone can match by chance, so they never move a record."""
            (old, *more), (now, *others) = group.old, group.new
            if more or others or old in new or now in self.old:
                return False
            a, b = shapes[0].get(old), shapes[1].get(now)
            return bool(a and b and a.intersection(b).area >= SAME_LAND * max(a.area, b.area))

        def number(name: str) -> str:
            return self.known[name][1] if name in self.known else new[name][0].parcel_id

        described = []
        for group in groups:
            ids = {*group.old, *group.new}
            was, now = sorted(ids & self.old.keys()), sorted(ids & new.keys())
            described.append(
                {
                    "kind": _KINDS[len(was) > 1, len(now) > 1],
                    "old": list(map(number, was)),
                    "new": list(map(number, now)),
                    "evidence": group.evidence,
                    "same_land": same_land(group),
                }
            )
        return described

    def effect(self) -> Data:
        """ERUs by class, before and after, with the office's own records."""
        touched = self.found.rows.keys() | set(self.gone)
        others = [
            (key, row)
            for key, row in self.before
            if (id_key(row["parcel_id"]) not in touched if key else not self.item.whole)
        ]
        after = [*self.after, *others, *((None, row) for row in self.found.strays if self.item.whole)]
        classes, held = dict[str, Data](), dict[str, int]()
        try:
            ledger = books.Books()
            for side, given in (("before", self.before), ("after", after)):
                roll = ledger.roll(ledger.rows(given, ledger.today), ledger.unpriced(ledger.today))
                held[side] = len(roll.held)
                for part in roll.by_class():
                    entry = classes.setdefault(part.name, {"name": part.name})
                    entry |= {f"lines_{side}": part.lines, f"eru_{side}": str(part.eru)}
        except InputError as error:
            return {"no_effect": str(error)}
        return {"classes": list(classes.values()), "held": held}


def preview(job: Job[Import]) -> None:
    item = job.item
    item.basis = books.state_of_parcels()
    job.clear(item.changes.all())
    try:
        found = _Preview(job)
    except InputError as error:
        job.fail(error, reading=bulk.storable(item.reading))
        return
    job.stage(Change, found.changes())
    job.progress("Tracing splits and merges")
    lineages = found.lineages()
    job.progress("Counting ERUs")
    counted = sum(found.counts.values()) - found.counts["retired"]
    summary = found.effect() | {
        "rows": len(found.found.order),
        "parcels": len(found.found.rows),
        "on_file": len(found.old),
        "unchanged": len(found.found.rows) - counted,
        "respelled": found.found.respelled,
        "strays": len(found.found.strays),
        "stray_reasons": _strays(found.found),
        "right_of_way": sum(row["codes"]["fault"] == "right_of_way" for row in found.found.strays),
        "damaged": sum(map(_is_damaged, found.found.strays)),
        "owners_kept": len(found.owners_kept),
        "owners_named": found.owners_kept,
        "names_in_doubt": found.names_in_doubt,
        "sales_shown": found.sales.shown,
        "counts": found.counts,
        "lineages": lineages,
    }
    item.summary, item.reading, item.order, item.strays = bulk.storable(
        [summary, item.reading, found.found.order, found.found.strays]
    )
    with job.finishing("Previewed an import of parcels", "previewed"):
        pass
