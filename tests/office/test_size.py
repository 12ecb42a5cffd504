"""A page asks the database no more in a large office than in a small one. Its time is in benchmarks/."""

import pytest

from benchmarks.office_city import grow
from benchmarks.office_servers import main_pages, queries_of
from outfall.office.parcels import search
from outfall.office.parcels.models import Parcel
from outfall.office.records.audit import record
from tests.office.people import client_of


def queries():
    client = client_of("director")
    others = {address: address for address in ("/map/", "/cases/guarantees/", "/public/practices/")}
    return {name: queries_of(client, address) for name, address in (main_pages() | others).items()}


def test_queries_do_not_grow_with_rows(village):
    few = queries()
    grow(parcels=150, cases=120, inspections=600)
    assert {name: (few[name], count) for name, count in queries().items() if count > few[name]} == {}


@pytest.mark.parametrize(
    ("words", "staff", "public"), [("müller", 1, 0), ("9 öl", 1, 1), ("weg, 9", 1, 1), ("x-1", 1, 1)]
)
def test_a_search_sees_a_change_at_once_and_never_shows_the_public_an_owner(village, words, staff, public):
    assert search.named(words) == []
    key = record(None, "Saved a parcel", Parcel(parcel_id="X-1", address="9  Ölweg", owner="MÜLLER")).pk
    assert (search.named(words), search.billed_at(words)) == ([key] * staff, [key] * public)
