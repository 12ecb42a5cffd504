"""The invented village's inspections, enforcement, practices and guarantees."""

from outfall.office.people.models import User


def build(people: dict[str, User]) -> None:
    """Adds the records."""
