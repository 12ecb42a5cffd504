"""The notice, the penalty and the certification, each until it is done."""

from collections.abc import Iterator
from datetime import date

from django.urls import reverse

from outfall.core.errors import InputError
from outfall.office.arrears import certifying
from outfall.office.arrears.models import Upload
from outfall.office.arrears.season import Season
from outfall.office.municipality.models import municipality
from outfall.office.web.agenda import Item
from outfall.ordinance.keys.arrears import NOTICE_ON


def _steps(season: Season) -> Iterator[tuple[date, str, str]]:
    terms, today = season.terms, season.today
    if season.handled_here and not season.rules.lacks("utility"):
        listed = Upload.objects.filter(year=season.year, kind="balances").exists()
        if today < terms.penalty_on and (not listed or season.having("unnoticed")):
            yield terms.notice_on, "Give notice of unpaid charges", "arrears"
        if held := len(season.having("held")):
            due = terms.notice_on if today <= terms.notice_on else terms.certify_on
            yield due, f"Settle {held} held balance{'s' * (held != 1)} of arrears", "arrears"
        if season.awaiting_penalty or (today < terms.penalty_on and season.having("noticed")):
            yield terms.penalty_on, "Add the penalty to unpaid arrears", "arrears-penalty"
    if certifying.draft(season).items:
        yield terms.certify_on, "Certify unpaid charges to the tax roll", "arrears-certify"


def items(today: date) -> list[Item]:
    if not municipality().has_pack:
        return []
    season = Season(today.year)
    if not season.rules.find(NOTICE_ON):
        return []
    try:
        steps = list(_steps(season))
    except InputError as error:  # a slip in these values must not take the day's page down
        return [Item(None, str(error), "Arrears", reverse("values"), ("director",))]
    return [
        Item(due, what, f"Tax roll {season.year}", reverse(route), ("director", "clerk"))
        for due, what, route in steps
    ]
