"""Lists of the open cases, and of their duties, as they stand today. Reading them writes nothing.

They come from the stored summaries. A case whose summary the worker has not yet brought up to date is replayed in
memory instead, so a list is right whether or not the worker is running.
"""

import operator
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, Generic, TypeVar, overload

from django.db.models import Count, F, Q, QuerySet

from outfall.office.cases.permits import summaries
from outfall.office.cases.permits.models import Due, Summary
from outfall.office.runtime.memo import per_page

Row = TypeVar("Row", bound=Summary | Due)
# Conditions that must all hold, written as for Django's `filter`, with the lookups of `_LOOKUPS`.
Where = Mapping[str, Any]
_LOOKUPS: dict[str, Callable[[Any, Any], bool]] = {
    "exact": operator.eq,
    "in": lambda value, choices: value in choices,
    "isnull": lambda value, wanted: (value is None) == wanted,
    "gte": lambda value, least: value is not None and value >= least,
    "lte": lambda value, most: value is not None and value <= most,
}


def _value(row: Summary | Due, path: str) -> Any:
    return operator.attrgetter(path.replace("__", "."))(row)


def _holds(row: Summary | Due, condition: str, wanted: Any) -> bool:
    path, _, lookup = condition.rpartition("__")
    if lookup not in _LOOKUPS:
        path, lookup = condition, "exact"
    return _LOOKUPS[lookup](_value(row, path), wanted)


@dataclass(frozen=True)
class Rows(Generic[Row]):
    """Stored rows and replayed ones as one list, which a `Paginator` can take."""

    stored: QuerySet[Row]
    replayed: list[Row]
    order: tuple[str, ...] = ()

    def where(self, *alternatives: Where, **conditions: Any) -> "Rows[Row]":
        """Those that meet the conditions, and one of the alternatives if any is given."""
        choices = [{**one, **conditions} for one in alternatives] or [conditions]
        return Rows(
            self.stored.filter(reduce(operator.or_, (Q(**one) for one in choices))),
            [
                row
                for row in self.replayed
                if any(all(_holds(row, *condition) for condition in one.items()) for one in choices)
            ],
            self.order,
        )

    def without(self, **conditions: Any) -> "Rows[Row]":
        """All but those that meet every one of the conditions."""
        kept = [row for row in self.replayed if not all(_holds(row, *one) for one in conditions.items())]
        return Rows(self.stored.exclude(Q(**conditions)), kept, self.order)

    def by(self, *order: str) -> "Rows[Row]":
        """In the order of these fields, with a minus for highest first. An empty date counts as the highest."""
        return Rows(self.stored, self.replayed, order)

    def values(self, *fields: str) -> list[tuple[Any, ...]]:
        """Those fields of each row, in no order."""
        replayed = (tuple(_value(row, field) for field in fields) for row in self.replayed)
        return [*self.stored.values_list(*fields), *replayed]

    def count_by(self, field: str) -> Counter[Any]:
        """How many rows have each value of a field."""
        stored = Counter(dict(self.stored.values_list(field).annotate(Count("pk"))))
        return stored + Counter(_value(row, field) for row in self.replayed)

    def __len__(self) -> int:
        return self.stored.count() + len(self.replayed)

    def exists(self) -> bool:
        return bool(self.replayed) or self.stored.exists()

    @overload
    def __getitem__(self, part: int) -> Row: ...

    @overload
    def __getitem__(self, part: slice) -> list[Row]: ...

    def __getitem__(self, part: int | slice) -> Row | list[Row]:
        if isinstance(part, int):
            return self[part : part + 1][0]
        order = (
            F(name[1:]).desc(nulls_first=True) if name.startswith("-") else F(name).asc(nulls_last=True)
            for name in self.order
        )
        stored = self.stored.order_by(*order, "pk")
        if not self.replayed:
            return list(stored[part])
        return _sorted([*stored[: part.stop], *self.replayed], self.order)[part]

    def __iter__(self) -> Iterator[Row]:
        return iter(self[:])


def _sorted(rows: list[Row], order: Sequence[str]) -> list[Row]:
    for name in reversed(order):
        values = [_value(row, name.removeprefix("-")) for row in rows]
        keyed = zip(((value is None, value) for value in values), rows, strict=True)
        rows = [row for _, row in sorted(keyed, key=operator.itemgetter(0), reverse=name.startswith("-"))]
    return rows


@per_page
def _replayed() -> dict[int, tuple[Summary, list[Due]]]:
    return summaries.replay(summaries.out_of_date())


def cases() -> Rows[Summary]:
    """The summary of each open case, oldest first."""
    replayed = _replayed()
    stored = Summary.objects.filter(case__settled=False).exclude(pk__in=list(replayed))
    return Rows(stored.select_related("case__project"), [one for one, _ in replayed.values()], ("pk",))


def duties() -> Rows[Due]:
    """The open cases' pending duties, soonest first."""
    replayed = _replayed()
    stored = Due.objects.filter(summary__case__settled=False).exclude(summary__in=list(replayed))
    fresh = [duty for _, own in replayed.values() for duty in own]
    return Rows(stored.select_related("summary__case__project"), fresh, ("due", "summary_id"))


@per_page
def stop_work_orders() -> dict[int, str]:
    """For each project on which one stands, the number of the case that has it."""
    return dict(cases().where(stopped=True).values("case__project_id", "case__number"))
