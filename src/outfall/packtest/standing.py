"""A worked case of a permit's events."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any

from outfall.casework.events import Event, Permit
from outfall.casework.forfeiture import forfeiture
from outfall.casework.standing import replay
from outfall.core.plain import plain
from outfall.ordinance.rules import Ordinance
from outfall.packtest.cases import WorkedCase


class StandingCase(WorkedCase):
    """A duty's id names the state of the last such duty, and `<id>_due` its date."""

    permit: Permit
    events: tuple[tuple[date, str] | tuple[date, str, Any], ...]
    on: date

    def answer(self, ordinance: Ordinance, folder: Path) -> Mapping[str, Any]:
        events = [
            Event(self.permit, entry[0], entry[1], "".join(map(str, entry[2:])), number)
            for number, entry in enumerate(self.events, start=1)
        ]
        found = replay(self.permit, events, ordinance, self.on)
        refused = next(iter(found.refused), None)
        if refused and "refused" not in self.expect:
            return dict.fromkeys(self.expect, found.refused[refused])
        answer: dict[str, Any] = {
            "status": found.status,
            "expires": found.expires,
            "earliest_start": found.earliest_start,
            "refused": refused,
            "orders": list(found.orders),
        }
        if lawful := forfeiture(self.permit, found.violations, ordinance, self.on):
            answer |= {"least_forfeiture": lawful.least, "most_forfeiture": lawful.most}
        for duty in found.duties:
            answer |= {duty.id: duty.state, f"{duty.id}_due": duty.due}
        return dict(plain(answer))
