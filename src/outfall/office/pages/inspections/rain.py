"""The rain record: typed or fetched."""

import re
from datetime import timedelta
from typing import Any

from django import forms
from django.http import HttpResponse, HttpResponseBase
from django.urls import reverse

from outfall.casework.rainfall import Reading, reading_of
from outfall.core.errors import refusal
from outfall.office.base.municipality.pack import office_rules
from outfall.office.base.people.roles import COUNTER
from outfall.office.base.records.audit import record
from outfall.office.base.web.access import Request, allow
from outfall.office.base.web.forms import day_field, form_page, posted
from outfall.office.base.web.lists import Column, Listed
from outfall.office.base.web.setup_steps import SETTERS, needs_pack
from outfall.office.cases.inspections import rain
from outfall.office.cases.inspections.models import rain_feed
from outfall.office.cases.rain.models import SOURCES, RainReading, rain_between, standing_among
from outfall.ordinance.keys.procedure import PERMITS

GAUGERS = (*COUNTER, "inspector")
DAYS_SHOWN = 28


def _every_reading(request: Request) -> Listed:
    """The page itself is a calendar, which shows the missing days too."""
    columns = (
        Column("Day", "day"),
        Column("Inches", lambda row: None if row.state == "later" else row.reading.inches),
        Column(
            "Reading",
            "state",
            {
                "later": "In a later total",
                "accumulated": "Over several days",
                "trace": "Trace",
                "measured": "Measured",
            },
        ),
        Column("With snow", "with_snow"),
        Column("Source", "source", SOURCES),
    )
    return Listed(
        request,
        "Daily rain",
        [row for _, row in sorted(standing_among(RainReading.objects.all()).items())],
        columns,
    )


@allow(*GAUGERS)
@needs_pack
def record_of_rain(request: Request) -> HttpResponseBase:
    rules, form = office_rules(), forms.Form(**posted(request))
    form.fields = {
        "day": day_field("Day that it fell", initial=rules.day),
        "inches": forms.CharField(
            label="Inches",
            max_length=20,
            widget=forms.TextInput({"class": "short"}),
            help_text="The day's total. 0 for a dry day, T for a trace, or M to take a reading back.",
        ),
        "ended": forms.TimeField(
            label="Time that it ended",
            required=False,
            widget=forms.TimeInput({"type": "time", "class": "short"}),
            help_text="Optional. Without it, an inspection logged earlier that day leaves the rain unclear.",
        ),
        "one_rain": forms.NullBooleanField(
            label="Was it one rain with the day before?",
            widget=forms.Select(
                choices=[("", "Not known"), ("true", "Yes, one rain"), ("false", "No, separate rains")]
            ),
            help_text="Optional. It settles days that are unclear, for every site.",
        ),
        "dry_since": day_field(
            "It was dry from this day until then",
            required=False,
            help_text="Optional. It fills only days that are missing.",
        ),
    }

    def save() -> str:
        given, day = form.cleaned_data, form.cleaned_data["day"]
        depth = re.sub(r'(?i)\s*(inch(es)?|in\.?|["\u201d\u2033])$', "", given["inches"])
        if (reading := reading_of(depth)) is None:
            raise refusal("Give inches, such as 0.65, or T or M.")
        since = given["dry_since"] or day
        if day > rules.day or not timedelta(0) <= day - since <= timedelta(366):
            raise refusal(
                "The day cannot be in the future, and the dry days must be within the year before it."
            )
        eve = rain_between(day - timedelta(1), day - timedelta(1))
        if given["one_rain"] and not (reading.inches and any(row.thousandths_in for row in eve.values())):
            raise refusal("One rain needs rain on this day and the day before. Answer on its last day.")
        held = rain_between(since, day)
        dry = (since + timedelta(n) for n in range((day - since).days))
        rain.keep(request.user, "gauge", {other: Reading("measured") for other in dry if other not in held})
        rain.keep(request.user, "gauge", {day: reading}, given["ended"], given["one_rain"])
        return reverse("gauge")

    if "download" in request.GET:
        return _every_reading(request).file()
    limits = [
        rules.find(keys.inspection_rain) for article, keys in PERMITS.items() if not rules.lacks(article)
    ]
    threshold = min(filter(None, limits), key=lambda provision: provision.value, default=None)
    back = request.GET.get("back", "")
    weeks = int(back) if back.isascii() and back.isdecimal() and len(back) < 5 else 0
    last = rules.day - timedelta(7 * weeks)
    days = rain.verdicts(last - timedelta(DAYS_SHOWN - 1), last, threshold.value if threshold else rain.NEVER)
    page: dict[str, Any] = {
        "days": days[::-1],
        "threshold": threshold,
        "feed": rain_feed(),
        "earlier": weeks + 4,
        "later": weeks - 4,
    }
    return form_page(
        request, form, save, title="Rain", button="Save the reading", template="inspections/rain.html", **page
    )


@allow(*SETTERS)
def choose_station(request: Request) -> HttpResponse:
    feed = rain_feed()
    form = forms.Form(**posted(request), initial={"station": feed.station})
    form.fields["station"] = forms.RegexField(
        r"^[A-Za-z0-9]{3,12}( [0-9]{1,2})?\Z",
        strip=True,
        label="The station's id",
        required=False,
        help_text="Its cooperative, GHCN or airport id, as xmACIS shows it. Leave it blank to fetch nothing.",
        error_messages={"invalid": "An id is 3 to 12 letters and digits."},
    )

    def save() -> str:
        feed.station, feed.station_name, feed.tried_at, feed.error = (
            form.cleaned_data["station"],
            "",
            None,
            "",
        )
        record(request.user, "Set the rain station", feed)
        return reverse("gauge")

    intro = (
        "Outfall then asks NOAA's ACIS service for that station's daily rain and snow, and the hour at which its "
        "gauge is read."
    )
    return form_page(
        request, form, save, title="Rain from NOAA", intro=intro, guarding=feed, back="inspections"
    )
