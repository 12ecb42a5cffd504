"""The invented village's logs and report."""

from outfall.office.people.models import User


def build(people: dict[str, User]) -> None:
    """Adds the records."""
