"""Days as people read them. Files, names and JSON keep the ISO form."""

from datetime import date


def short_date(day: date) -> str:
    """As pages print it.

    >>> short_date(date(2026, 12, 9))
    'Dec 9, 2026'
    """
    return f"{day:%b} {day.day}, {day.year}"


def long_date(day: date) -> str:
    """As letters print it."""
    return f"{day:%B} {day.day}, {day.year}"
