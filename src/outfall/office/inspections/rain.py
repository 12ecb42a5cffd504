"""The municipality's rain record, and what it asks of each site."""

import json
from collections.abc import Mapping, Sequence
from datetime import date, datetime, time, timedelta, tzinfo
from decimal import Decimal

from django.db import transaction

from outfall.casework.events import Event, Permit
from outfall.casework.rainfall import Reading, Verdict, verdict
from outfall.casework.split_rain import days_together
from outfall.office.inspections.models import RainReading, rain_between, standing_among
from outfall.office.people.models import User
from outfall.office.permits.models import Entry, Summary
from outfall.office.records.audit import log
from outfall.office.web.reading import until_changed

Gauge = Mapping[date, RainReading]
NEVER = Decimal("Infinity")  # the threshold where no rain calls for an inspection
ANSWERS = {True: "one_rain", False: "separate_rains"}
LONGEST_RAIN = timedelta(14)  # how far before a page's first day its rain is looked for


@until_changed
def wet_days() -> Gauge:
    """The days that can make a duty."""
    wet = RainReading.objects.filter(state="measured", thousandths_in__gt=0)
    standing = standing_among(RainReading.objects.filter(day__in=wet.values("day")))
    return {
        day: found for day, found in standing.items() if found.state == "measured" and found.thousandths_in
    }


def with_rain(
    permit: Permit, entries: Sequence[Entry], struck: set[int], gauge: Gauge, zone: tzinfo
) -> list[Event]:
    """A case's events, with the gauge's rain from the start of work. A reading taken at the site stands in its place.

    An inspection on the day of the rain counts for it, unless it was logged before the rain is known to have ended.
    Rain on the day that work starts or resumes falls on the work. The day before the start is given too, since
    a rain may have begun then.
    """
    events = [entry.event(permit) for entry in entries]
    live = [entry for entry in entries if entry.number not in struck]
    started = next((entry.date for entry in live if entry.kind == "work_started"), date.max)
    ended = next((e.date for e in live if e.kind in ("stabilized", "final_inspection_passed")), date.max)
    own = {entry.date for entry in live if entry.kind.startswith("rain")}
    answered = {entry.value for entry in live if entry.kind in ANSWERS.values()}
    eve = started - timedelta(started > date.min)
    days = sorted(day for day in gauge if eve <= day < ended and day not in own)
    for day in reversed(days):
        fell = gauge[day]
        over = datetime.combine(day, fell.ended, zone) if fell.ended else None
        place = sum(entry.date < day for entry in entries)
        for index, entry in enumerate(entries[place:], start=place):
            if entry.date > day:
                break
            earlier = entry.kind in ("work_started", "work_resumed") or (over and entry.entered_at < over)
            place = index + 1 if earlier else place
        if fell.one_rain is not None and str(day) not in answered:
            events.insert(place, Event(permit, day, ANSWERS[fell.one_rain], str(day), -day.toordinal()))
        events.insert(place, Event(permit, day, "rain", str(fell.reading.inches), -day.toordinal()))
    return events


def verdicts(
    first: date, last: date, threshold_in: Decimal
) -> list[tuple[date, RainReading | None, Verdict]]:
    """Measured days that reach the threshold only together are all `split`, until someone says what they were."""
    found = rain_between(first - LONGEST_RAIN, last + timedelta(60))
    record = {day: row.reading for day, row in found.items()}
    days = [first + timedelta(n) for n in range((last - first).days + 1)]
    said = {day: verdict(record, day, threshold_in) for day in days}
    measured = {day: reading.inches for day, reading in record.items() if reading.state == "measured"}
    for day in sorted(measured):
        together = days_together(measured.get, day, threshold_in)
        if together and found[day].one_rain is not None:
            said[day] = "inspect" if found[day].one_rain else "light"
        elif together:
            said |= {one: "split" for one in together if one == day or said.get(one) == "light"}
    return [(day, found.get(day), said[day]) for day in days]


def keep(
    by: User | None,
    source: str,
    readings: Mapping[date, Reading],
    ended: time | None = None,
    one_rain: bool | None = None,
) -> int:
    """Replaces that source's readings for those days, and says how many changed."""
    with transaction.atomic():
        held = {
            r.day: r
            for r in RainReading.objects.filter(source=source, day__gte=min(readings, default=date.max))
        }
        changed = {}
        for day, reading in readings.items():
            values = {
                "state": reading.state,
                "thousandths_in": int(reading.inches * 1000),
                "ended": ended,
                "one_rain": one_rain,
            }
            if day not in held or any(getattr(held[day], name) != value for name, value in values.items()):
                changed[day] = RainReading(day=day, source=source, **values)
        if changed:
            RainReading.objects.bulk_create(
                changed.values(),
                update_conflicts=True,
                unique_fields=("day", "source"),
                update_fields=("state", "thousandths_in", "ended", "one_rain"),
            )
            answer = "" if one_rain is None else f" {ANSWERS[one_rain]}"
            state = json.dumps(
                {str(day): f"{readings[day].state} {readings[day].inches}{answer}" for day in changed}
            )
            log(by, f"Recorded rain ({source})", "inspections.rainreading", state)
            Summary.objects.filter(started=True).update(stamp="")
    return len(changed)
