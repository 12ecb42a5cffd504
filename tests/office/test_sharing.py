"""What pages share is never stale, and one slow page does not stop the rest."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
from django.db import connection

from outfall.office.enforcement.models import Report
from outfall.office.municipality.models import Municipality, PackValue
from outfall.office.municipality.pack import office_ordinance
from outfall.office.people.models import User
from outfall.office.permits import effects
from outfall.office.web import reading, turns
from tests.office.people import client_of


def test_a_change_that_nothing_announces_is_on_the_next_page(village):
    client, report = client_of("director"), Report.objects.filter(closed_on=None).first()
    assert report.where in client.get("/").text

    def elsewhere():
        Report.objects.filter(pk=report.pk).update(where="Invented culvert")
        connection.close()

    with ThreadPoolExecutor() as pool:
        pool.submit(elsewhere).result()
    assert "Invented culvert" in client.get("/").text
    Municipality.objects.update(name="Invented Falls")
    assert "Invented Falls" in client.get("/").text


def test_an_answer_is_kept_only_for_reading_and_only_within_its_day(empty, on):
    asked = []
    ask = reading.until_changed(lambda: asked.append(1))

    def times_asked(only_reads):
        before = len(asked)
        with reading.page(only_reads):
            ask(), ask()
        return len(asked) - before

    assert (times_asked(True), times_asked(False)) == (1, 2)
    on("2026-10-15")
    assert times_asked(True) == 1


@pytest.mark.one_database
def test_a_page_that_hangs_or_fails_does_not_stop_the_next():
    release, begun = threading.Event(), threading.Event()

    def application(environ, _):
        if environ["PATH_INFO"] == "/hangs":
            begun.set()
            release.wait(60)
        return 1 / (environ["PATH_INFO"] != "/fails")

    def get(path, served=turns.in_turn(application)):  # noqa: B008
        return served({"REQUEST_METHOD": "GET", "PATH_INFO": path}, None)

    with ThreadPoolExecutor() as pool:
        hanging = pool.submit(get, "/hangs")
        begun.wait(60)
        with pytest.raises(ZeroDivisionError):
            get("/fails")
        assert (get("/"), hanging.done()) == (1, False)
        release.set()


@pytest.mark.parametrize(
    ("key", "value", "since"),
    [
        ("utility.eru_sqft", 3000, None),
        ("office.closures", ["2026-12-24", "2027-07-02"], date(2026, 12, 24)),
        ("office.open_days", ["monday"], date(2020, 1, 1)),
    ],
)
def test_a_change_of_rules_replays_ended_cases_only_from_where_it_could_matter(village, key, value, since):
    old = office_ordinance()
    kept = old.provisions.get(key, ())
    had = [str(day) for day in kept[0].value] if kept and key == "office.closures" else None
    start = date(2020, 1, 1)
    PackValue.objects.create(
        key=key,
        value=had + value if had else value,
        citation="Invented",
        in_force_from=start,
        by=User.objects.first(),
    )
    assert effects._first_difference(old, office_ordinance()) == since
