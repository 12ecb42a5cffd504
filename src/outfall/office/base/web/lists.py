"""A list that can be searched, narrowed, sorted and downloaded. `parts/list_tools.html` has its controls."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from operator import itemgetter
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import F, Q, QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.utils import timezone
from django.utils.text import slugify

from outfall.formats import table_writer
from outfall.office.base.records import files
from outfall.office.base.web.paging import long_list

MOST_WORDS = 10
AT_A_TIME = 500


@dataclass(frozen=True)
class Column:
    """`source` is a field as Django names it, or a function of the row. To sort by a function, every row is read."""

    heading: str
    source: str | Callable[[Any], Any]
    words: Mapping[Any, str] | Callable[[Any], Any] | None = None
    searched: bool = False

    def value(self, row: Any) -> Any:
        if callable(self.source):
            return self.source(row)
        for name in self.source.split("__"):
            row = row.get(name) if isinstance(row, Mapping) else row and getattr(row, name)
        return row

    def cell(self, row: Any) -> Any:
        value = self.value(row)
        if value is not None and self.words:
            value = self.words(value) if callable(self.words) else self.words.get(value, value)
        if isinstance(value, datetime):
            return f"{timezone.localtime(value):%Y-%m-%d %H:%M}"
        return ("Yes" if value else "No") if isinstance(value, bool) else value


def text(heading: str, source: str | Callable[[Any], Any]) -> Column:
    return Column(heading, source, searched=True)


@dataclass(frozen=True)
class Choice:
    """Narrows a list to one of the `options`."""

    name: str
    label: str
    options: Mapping[str, str]
    narrow: Callable[[Any, str], Any]
    otherwise: str = "Any"


def choice_of(name: str, label: str, options: Mapping[Any, str]) -> Choice:
    """Among the values of the field `name`."""
    return Choice(name, label, options, lambda rows, chosen: rows.filter(**{name: chosen}))


@dataclass
class Listed:
    """`rows` is a query or a list, in its usual order. `find` stands in for a search of the text columns."""

    request: HttpRequest
    title: str
    rows: Any
    columns: Sequence[Column]
    choices: Sequence[Choice] = ()
    size: int = 50
    find: Callable[[str], Sequence[int]] | None = None
    changed_by: Sequence[str] = field(default=())  # see `long_list`

    def _asked(self, name: str) -> str:
        return self.request.GET.get(name, "").strip()

    @property
    def words(self) -> str:
        return self._asked("q")

    @property
    def _is_query(self) -> bool:
        return isinstance(self.rows, QuerySet)

    @cached_property
    def _orders(self) -> dict[str, tuple[Column, bool]]:
        return {
            f"{'-' * back}{slugify(c.heading)}": (c, back) for c in self.columns for back in (False, True)
        }

    @property
    def selects(self) -> Iterator[tuple[str, str, Mapping[str, str], str]]:
        """Each one's name, label, options and what is chosen."""
        for choice in self.choices:
            yield (
                choice.name,
                choice.label,
                {"": choice.otherwise, **choice.options},
                self._asked(choice.name),
            )
        orders = {name: c.heading + ", reversed" * back for name, (c, back) in self._orders.items()}
        yield "sort", "Sort by", {"": "The usual order", **orders}, self._asked("sort")

    @property
    def kept(self) -> list[tuple[str, str]]:
        """What the page's own links have chosen."""
        own = {"q", "sort", "page", "download", *(choice.name for choice in self.choices)}
        return [(name, str(value)) for name, value in self.request.GET.items() if name not in own]

    def _searched(self, rows: Any) -> Any:
        places = [column for column in self.columns if column.searched]
        words = self.words.split()[:MOST_WORDS]
        if not words:
            return rows
        if self._is_query and not any(callable(column.source) for column in places):
            return rows.filter(
                *(Q(*((f"{c.source}__icontains", w) for c in places), _connector=Q.OR) for w in words)
            )
        texts = ((row, "\n".join(c.value(row) or "" for c in places).casefold()) for row in rows)
        return [row for row, held in texts if all(word.casefold() in held for word in words)]

    def _in_order(self, rows: Any) -> Any:
        """Blanks come last either way. Of a query, it gives only the keys: sorting whole rows is slow."""
        if order := self._orders.get(self._asked("sort")):
            column, back = order
            if not isinstance(rows, QuerySet) or callable(column.source):
                rank = column.cell if isinstance(column.words, Mapping) else column.value
                valued = [(rank(row), row) for row in rows]
                filled = sorted(
                    (pair for pair in valued if pair[0] is not None), key=itemgetter(0), reverse=back
                )
                rows = [row for _, row in filled] + [row for value, row in valued if value is None]
            else:
                by = F(column.source)
                rows = rows.order_by((by.desc if back else by.asc)(nulls_last=True), "pk")
        if isinstance(rows, QuerySet):
            return rows.values_list("pk", flat=True)
        return [row.pk for row in rows] if self._is_query else rows

    @cached_property
    def _chosen(self) -> Any:
        rows = self.rows
        for choice in (choice for choice in self.choices if self._asked(choice.name) in choice.options):
            rows = choice.narrow(rows, self._asked(choice.name))
        if not (self.find and self.words):
            return self._in_order(self._searched(rows))
        found = self.find(self.words)
        if rows is self.rows and not self._asked("sort"):
            return found
        wanted = set(found)
        return [key for key in self._in_order(rows) if key in wanted]

    def _rows_for(self, chosen: Sequence[Any]) -> list[Any]:
        if not self._is_query:
            return list(chosen)
        found = self.rows.in_bulk(chosen)
        return [found[key] for key in chosen if key in found]

    @cached_property
    def page(self) -> "Page[Any]":
        if self.changed_by and isinstance(self._chosen, QuerySet):
            page = long_list(self.request, self._chosen, self.size, *self.changed_by)
        else:
            page = Paginator(self._chosen, self.size).get_page(self.request.GET.get("page"))
        page.object_list = self._rows_for(list(page))
        return page

    def _cells(self) -> Iterator[list[Any]]:
        chosen = list(self._chosen)
        for start in range(0, len(chosen), AT_A_TIME):
            for row in self._rows_for(chosen[start : start + AT_A_TIME]):
                yield [column.cell(row) for column in self.columns]

    @property
    def context(self) -> dict[str, Any]:
        return {"listed": self, "page": self.page, "q": self.words}

    def file(self) -> HttpResponseBase:
        table = table_writer.Page([column.heading for column in self.columns], self._cells())
        return files.download(f"{self.title}.csv", table_writer.csv_bytes(table))

    def download(self) -> HttpResponseBase | None:
        """The spreadsheet, if that is what was asked for."""
        return self.file() if "download" in self.request.GET else None

    def respond(self, template: str, **context: Any) -> HttpResponseBase:
        return self.download() or render(self.request, template, self.context | context)
