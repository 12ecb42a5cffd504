"""A disputed bill's course: when it may be appealed, and how long it holds collection."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from outfall.ordinance.calendar import Calendar
from outfall.ordinance.keys import disputes as keys
from outfall.ordinance.keys.clocks import Clock
from outfall.ordinance.provision import Key
from outfall.ordinance.rules import Rules

Stage = Literal["open", "decided", "appealed"]


@dataclass(frozen=True)
class Due:
    day: date
    under: str


def _due(key: Key[Clock], rules: Rules) -> Due | None:
    provision = rules.find(key)
    if provision is None:
        return None
    clock = provision.value
    return Due(
        Calendar(rules).due(clock, rules.day), f"{clock.days} {clock.counted} days. {provision.citation}."
    )


def decision_due(rules: Rules) -> Due | None:
    """When a dispute received on the day of `rules` must be decided, if the pack says."""
    return _due(keys.DECISION, rules)


def credit_decision_due(rules: Rules) -> Due | None:
    """The same for an application for a credit."""
    return _due(keys.CREDIT_DECISION, rules)


def last_day_to_appeal(rules: Rules, withdrawn: bool) -> date | None:
    """The last day to appeal a decision made on the day of `rules`, if there is one."""
    due = None if withdrawn else _due(keys.APPEAL, rules)
    return due.day if due else None


def appeal_limit_binds(rules: Rules) -> bool:
    """Whether a late appeal is refused. A time that the municipality has not confirmed shuts nobody out."""
    return bool(rules.find(keys.APPEAL)) and not rules.unconfirmed([keys.APPEAL])


@dataclass(frozen=True, kw_only=True)
class Course:
    """What has happened to a dispute. `hold` says that the office agreed to hold collection for it."""

    hold: bool = False
    decided_on: date | None = None
    withdrawn: bool = False
    appeal_by: date | None = None
    appealed_on: date | None = None
    appeal_decided_on: date | None = None

    @property
    def stage(self) -> Stage:
        if not self.decided_on:
            return "open"
        return "appealed" if self.appealed_on and not self.appeal_decided_on else "decided"

    def may_appeal(self, rules: Rules) -> bool:
        """Whether an appeal is taken on the day of `rules`. There is one appeal, and none of a withdrawal."""
        if self.stage != "decided" or self.appealed_on or self.withdrawn:
            return False
        return rules.day <= (self.appeal_by or date.max) or not appeal_limit_binds(rules)

    def holds_on(self, day: date) -> bool:
        """Whether collection waits: until the decision is past its time for appeal, or is decided on appeal."""
        open_to_appeal = self.appeal_by is not None and day <= self.appeal_by and not self.appealed_on
        return self.hold and (self.stage != "decided" or open_to_appeal)
