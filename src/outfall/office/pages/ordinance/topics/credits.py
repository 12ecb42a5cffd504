"""The questions on credits, which are asked with the classes and rates."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from outfall.core.errors import refusal
from outfall.office.base.web.forms import lines_of, long_text
from outfall.office.pages.ordinance.topic import (
    Answers,
    Fields,
    Group,
    Values,
    choose,
    figure,
    given,
    row_groups,
    rows,
    whole,
    words,
)
from outfall.ordinance.keys import disputes, utility

_FIGURES = {"tss": "Suspended solids", "phosphorus": "Phosphorus", "peak": "Peak flow, in the worst storm"}
_BAND = re.compile(r"(from |at least |over )?(\d+(?:\.\d+)?) ?%? ?[:=] ?(\d+(?:\.\d+)?) ?%?")


def _kind() -> Fields:
    bands = (
        "One to a line, lowest first. Write 40: "
        "10 if a reduction of at least 40% earns a credit of 10%, or over 40: 10. "
        "Leave it blank if the director sets each credit."
    )
    return {
        "name": words("Name of the kind of credit", "As an owner will choose it.", 60),
        "most": figure("The most that this kind may take off, in percent"),
        "bands": long_text("What each reduction earns", 3, required=False, help_text=bands),
        "figure": choose("The reductions are of", _FIGURES),
    }


def groups(answers: Answers) -> list[Group]:
    cap = {
        "credit": figure(
            "The most that credits may take off, in percent", "Leave it blank if there are no credits."
        )
    }
    decide = {"credit_days": whole("Calendar days to decide an application for one")}
    kinds = row_groups(answers, "credit_kind", "Kind of credit", _kind)
    return [Group("Credits", cap | decide), *(replace(group, folded=True) for group in kinds)]


def _bands(row: dict[str, Any]) -> Iterator[dict[str, str]]:
    for line in lines_of(row["bands"]):
        if not (found := _BAND.fullmatch(" ".join(line.lower().split()))):
            raise refusal(f"{row['name']}: '{line}' is not understood. Write it like 40: 10, or over 40: 10.")
        yield {"over_pct" if found[1] == "over " else "from_pct": found[2], "credit_pct": found[3]}


def values(answers: Answers) -> Values:
    listed = rows(answers, "credit_kind")
    if listed and not answers.get("credit"):
        raise refusal("Give the most that all credits may take off. Enter 100 if there is no limit.")
    if len({row["name"].casefold() for row in listed}) < len(listed):
        raise refusal("Give each kind of credit its own name.")
    kinds = {
        row["name"]: given(
            max_pct=row["most"], bands=list(_bands(row)), figure=row["bands"] and row["figure"]
        )
        for row in listed
    }
    classes = rows(answers, "class")
    eligible = [row["name"] for row in classes if not row.get("no_credit")]
    days = answers.get("credit_days")
    limited = len(eligible) < len(classes)
    return {
        utility.CREDIT_CAP: answers.get("credit") or None,
        disputes.CREDIT_DECISION: {"days": days, "counted": "calendar"} if days else None,
        utility.CREDIT_KINDS: kinds or None,
        utility.CREDIT_CLASSES: []
        if limited
        else None,  # none of the usual classes, since the office has its own
        utility.CREDIT_OWN_CLASSES: eligible if limited else None,
    }
