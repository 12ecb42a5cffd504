"""The invented village's rates, runs, credits and disputes."""

from outfall.office.people.models import User


def build(people: dict[str, User]) -> None:
    """Adds the records."""
