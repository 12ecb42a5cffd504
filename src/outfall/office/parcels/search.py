"""Finds parcels by any part of a number, address or name. No index serves that, so the text is kept in memory."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate

from outfall.office.parcels.models import Parcel
from outfall.office.records.changes import last_change_to


class _Column:
    def __init__(self, texts: Iterable[str]) -> None:
        self.rows = [" ".join(text.casefold().split()) for text in texts]
        self.text = "\n".join(self.rows)
        self.starts = [0, *accumulate(len(row) + 1 for row in self.rows)]

    def having(self, words: str) -> Iterator[int]:
        words, at = " ".join(words.casefold().split()), 0
        while words and (at := self.text.find(words, at)) >= 0:
            row = bisect_right(self.starts, at)
            yield row - 1
            at = self.starts[row]


class _Directory:
    def __init__(self) -> None:
        names = ("parcel_id", "pk", "address", "owner", "retired_on", "extraterritorial")
        rows = sorted(Parcel.objects.values_list(*names))
        self.keys: Sequence[int] = [row[1] for row in rows]
        self.numbers, self.addresses, self.owners = (_Column(row[n] for row in rows) for n in (0, 2, 3))
        self.unbilled = {n for n, row in enumerate(rows) if row[4] or row[5]}


@lru_cache(maxsize=1)
def _kept(while_unchanged: str) -> _Directory:
    return _Directory()


def _directory() -> _Directory:
    return _kept(last_change_to("parcels.parcel:", "utility.import:"))


def named(words: str) -> list[int]:
    """Their keys, in order of their numbers."""
    known = _directory()
    rows = {row for column in (known.numbers, known.addresses, known.owners) for row in column.having(words)}
    return [known.keys[row] for row in sorted(rows)]


def billed_at(words: str) -> list[int]:
    """For the public, so never by owner. An address must hold every word. In order of address."""
    known, parts = _directory(), words.casefold().replace(",", " ").split()[:8] or [""]
    addresses = known.addresses.rows
    rows = {row for row in known.addresses.having(parts[0]) if all(part in addresses[row] for part in parts)}
    rows = rows.union(known.numbers.having(words)) - known.unbilled
    return [known.keys[row] for row in sorted(rows, key=lambda row: (addresses[row], row))]
