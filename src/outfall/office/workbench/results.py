"""The findings of a design, each with the way to the part that would mend it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest

from outfall.office.permits.assessment import EROSION
from outfall.office.workbench.editor import outline
from outfall.office.workbench.editor.labels import in_form_words
from outfall.office.workbench.editor.outline import Part
from outfall.office.workbench.editor.shapes import Table, at
from outfall.office.workbench.judging import Judged
from outfall.plan_review import wording
from outfall.plan_review.finding import Finding

_SECTIONS = {
    "applicability": "project",
    "site_data": "project",
    "protective_area": "protective_areas",
    "fueling": "fueling",
    **dict.fromkeys(EROSION, "construction"),
}
_SIZED = ("peak_discharge", "tss", "phosphorus", "infiltration", "practice_design")


@dataclass(frozen=True)
class Shown:
    finding: Finding
    remarks: list[str]
    part: Part
    leads: bool = False  # of those next to each other with one part, the last has the link


def can_be_sized(draft: Table, part: Part) -> bool:
    node = at(draft, part.path)
    return (
        part.is_node
        and part.path[:2] == ("post", "practices")
        and bool(node.get("storage") or node.get("volumes"))
    )


def _part_for(finding: Finding, draft: Table, practices: dict[str, Part]) -> Part:
    if named := re.search(r"\[\[?(\w+)", finding.mend):
        return outline.part_holding(draft, (named[1],))
    if cover := re.search(r"A cover of (pre|post) catchment '(.*)'", finding.message):
        found = (part for part in outline.nodes(draft, cover[1]) if part.title == cover[2])
        return next(found, outline.part_holding(draft, (cover[1],)))
    if unresolved := [
        c for c in outline.CONDITIONS if at(draft, (c, "unresolved")) and "unresolved" in finding.id
    ]:
        return outline.part_holding(draft, (unresolved[0],))
    if finding.standard in _SECTIONS:
        return outline.part_holding(draft, (_SECTIONS[finding.standard],))
    if "measured_rate_in_h" in finding.mend or "fines_pct" in finding.mend:
        return outline.part_holding(draft, ("borings",))
    own = next(
        (practices[name] for name in (finding.subject, *finding.depends_on) if name in practices), None
    )
    return own or outline.part_holding(draft, ("post",))


def _practices(draft: Table) -> dict[str, Part]:
    return {part.title: part for part in outline.nodes(draft, "post") if part.path[1] == "practices"}


def findings(judged: Judged) -> tuple[list[Shown], list[Shown]]:
    """Those that are open, the failures first, and those that hold."""
    practices = _practices(judged.draft)
    every = [
        Shown(
            f, [in_form_words(remark) for remark in wording.remarks(f)], _part_for(f, judged.draft, practices)
        )
        for f in sorted(judged.findings, key=lambda finding: finding.status != "not_met")
    ]
    holding = [shown for shown in every if shown.finding.status in ("met", "exempt")]
    left = [shown for shown in every if shown.finding.status not in ("met", "exempt")]
    return [
        replace(s, leads=not then or then.part != s.part) for s, then in zip_longest(left, left[1:])
    ], holding


def worth_sizing(judged: Judged) -> Iterator[Part]:
    """The practices whose size bears on something that fails."""
    failing = [f for f in judged.findings if f.standard in _SIZED and (f.status == "not_met" or f.overtopped)]
    for name, part in _practices(judged.draft).items():
        if can_be_sized(judged.draft, part) and any(name in finding.depends_on for finding in failing):
            yield part
