"""The invented village's arrears."""

from outfall.office.people.models import User


def build(people: dict[str, User]) -> None:
    """Adds the records."""
