"""The order of the tests, and which of them give way when a slow machine runs out of time.

With no OUTFALL_TESTS_UNTIL every test runs. CI sets it, in seconds since 1970. Past that moment the tests outside the
first turn are skipped, and a little later the rest. They are counted as NOT RUN. CI runs both databases side by side,
and the file that OUTFALL_TESTS_FIRST_TURN names is there until SQLite's first turn is over.
"""

import os
import time
from pathlib import Path

import pytest

from tests.office.databases import ON_POSTGRESQL

RESERVED_S = 560  # if SQLite's first turn is still going this near the end, it gets every core
GRACE_S = 70  # the first turn goes on for this much longer
# The first turn of the office's tests on each database. The tests of everything else are all in it.
ON_BOTH = {"test_databases", "test_at_once", "test_cases", "test_inspections", "test_several_processes"}
ON_SQLITE = {
    *("test_field_journeys", "test_permit_to_bill", "test_parcel_imports", "test_in_a_browser"),
    *("test_enforcement", "test_practices", "test_runs", "test_upgrades"),
}


def turn_of(item):
    """After the first, the tests that need no browser, which learn the most in a second."""
    first = ON_BOTH | (set() if ON_POSTGRESQL else ON_SQLITE)
    if "tests/office/" not in item.nodeid or item.path.stem in first:
        return 0
    if item.get_closest_marker("outside") or item.get_closest_marker("postgresql"):
        return 0
    return 2 if "window" in item.fixturenames else 1


def give_way(item):
    if "OUTFALL_TESTS_UNTIL" not in os.environ:
        return
    until, first_turn = float(os.environ["OUTFALL_TESTS_UNTIL"]), Path(os.environ["OUTFALL_TESTS_FIRST_TURN"])
    if turn_of(item):
        if not ON_POSTGRESQL:
            first_turn.unlink(missing_ok=True)
        while first_turn.exists() and until - RESERVED_S < time.time() < until:
            time.sleep(1)
    if time.time() > until + (0 if turn_of(item) else GRACE_S):
        pytest.skip("NOT RUN: this machine was too slow to reach it in CI's time")
