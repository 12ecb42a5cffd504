"""The demo's stories are dated from the moment at which it is opened."""

from datetime import datetime, timedelta

import pytest

from outfall.office.base.municipality.models import municipality
from outfall.office.demo.story import days_ago
from outfall.office.runtime import clock


@pytest.mark.parametrize("moment", ["2026-12-31T23:30-06:00", "2027-06-01T00:30-05:00"])
def test_days_are_counted_across_a_change_of_the_clocks(empty, moment):
    assert municipality().time_zone == "America/Chicago"
    opened = datetime.fromisoformat(moment)
    with clock.set_to(opened), days_ago(100):
        assert municipality().today() == opened.date() - timedelta(100)
