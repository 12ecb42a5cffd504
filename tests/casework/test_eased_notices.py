"""Denmark's 30 days of notice, eased under 256-19G."""

from datetime import date

import pytest

from outfall import load_ordinance
from outfall.casework.events import Event
from outfall.casework.standing import standing
from outfall.core.errors import InputError


def duty(name, *later):
    rows = (row.split(maxsplit=2) for row in ("03-02 received", "03-10 approved", "03-11 issued", *later))
    events = [
        Event("stormwater", date.fromisoformat(f"2026-{day}"), kind, "".join(value), number)
        for number, (day, kind, *value) in enumerate(rows, 1)
    ]
    found = standing(events, load_ordinance("denmark-wi"), date(2026, 12, 1))
    return next((str(d.due), d.state) for d in found.duties if d.id == name)


def test_five_days_of_notice_are_in_time_only_where_the_period_was_eased():
    work = ("04-01 start_notice", "04-06 work_started")
    assert duty("start_notice", *work) == ("2026-03-07", "late")
    assert duty("start_notice", "03-20 condition_eased start_notice 5", *work) == ("2026-04-01", "done")


@pytest.mark.parametrize(
    ("eased_on", "due"), [("05-20", "2026-07-31"), ("07-01", "2026-07-31"), ("07-02", "2026-07-01")]
)
def test_more_time_for_the_notice_of_completion_does_not_undo_a_miss(eased_on, due):
    rows = ("05-01 work_started", "06-01 completed", f"{eased_on} condition_eased completion_notice 60")
    assert duty("completion_notice", *rows)[0] == due


@pytest.mark.parametrize(
    ("value", "why"),
    [
        ("start_notice 5", "work has started"),
        ("completion_notice 30", "no easier"),
        ("decision 60", "must be"),
    ],
)
def test_refused(value, why):
    with pytest.raises(InputError, match=why):
        duty("start_notice", "05-01 work_started", f"05-02 condition_eased {value}")
