"""A financial guarantee's ledger, and when each part of it is released. Amounts are cents."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from outfall.casework.standing import FINAL, Standing
from outfall.core.errors import Fault, InputError
from outfall.ordinance.keys.enforcement import Release

Part = Literal["construction", "maintenance"]
Kind = Literal["deposit", "draw", "release"]
PARTS: tuple[Part, ...] = ("construction", "maintenance")


@dataclass(frozen=True)
class Movement:
    kind: Kind
    part: Part
    cents: int


@dataclass(frozen=True)
class Ledger:
    """It cannot be made with a part that was ever below zero."""

    movements: tuple[Movement, ...] = ()

    def __post_init__(self) -> None:
        held = dict.fromkeys(PARTS, 0)
        for movement in self.movements:
            if movement.cents <= 0:
                raise InputError(Fault("", "An amount must be more than nothing."))
            if movement.kind != "deposit" and movement.cents > held[movement.part]:
                problem = f"Only ${held[movement.part] / 100:,.2f} is held for {movement.part}."
                raise InputError(Fault("", problem))
            held[movement.part] += movement.cents if movement.kind == "deposit" else -movement.cents

    def total(self, kind: Kind, part: Part | None = None) -> int:
        return sum(m.cents for m in self.movements if m.kind == kind and part in (None, m.part))

    def held(self, part: Part | None = None) -> int:
        return self.total("deposit", part) - self.total("draw", part) - self.total("release", part)

    def after(self, movements: Iterable[Movement]) -> "Ledger":
        return Ledger((*self.movements, *movements))

    def freed(self, part: Part, complete_pct: int) -> int:
        """What a release frees, before costs. The share that is not yet built is kept back, rounded up."""
        kept = -(-self.total("deposit", part) * (100 - complete_pct) // 100)
        return max(self.held(part) - kept, 0)


def why_not_drawn(standing: Standing, others: Iterable[Standing] = ()) -> str:
    """`others` are the cases of the practices that were built, whose upkeep the guarantee also covers."""
    cases = [standing, *others]
    if any(case.stayed for case in cases):
        return "An appeal stays enforcement until it is decided."

    def noticed(case: Standing) -> bool:
        served = case.orders.keys() & {"violation_notice", "stop_work", "intent_notice"}
        return bool(served and any(v.is_open for v in case.violations)) or case.has_had("village_work")

    return (
        ""
        if any(map(noticed, cases))
        else "Written notice that the requirements are not met must be served first."
    )


def why_not_released(part: Part, standing: Standing, rule: Release, handed_over: bool) -> str:
    """Why the whole of a part cannot yet be released, or nothing if it can."""
    if standing.status == "withdrawn" or (
        standing.status == "disapproved" and not standing.has_had("issued")
    ):
        return ""
    if part == "maintenance":
        if standing.status == "closed" and (handed_over or not standing.has_had("final_inspection_passed")):
            return ""
        return "Maintenance must first pass to another party, under a recorded agreement."
    if standing.status in FINAL:
        return ""
    if rule.on == "closing":
        return "It is released when the permit is closed."
    awaited = any(duty.id == "as_built" for duty in standing.pending)
    if standing.has_had("as_built_received") and not awaited:
        return ""
    return "It is released on an engineer's as-built certification."
