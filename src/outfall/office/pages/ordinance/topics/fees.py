"""The utility's classes and rates."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from outfall.billing.parcels import OWN
from outfall.core.errors import refusal
from outfall.formats.parcels.labels import CLASS_NAMES
from outfall.office.base.web.forms import lines_of, long_text, ticks
from outfall.office.pages.ordinance.topic import (
    Answers,
    Case,
    Fields,
    Group,
    Topic,
    Values,
    choose,
    figure,
    given,
    row_groups,
    rows,
    tick,
    whole,
    words,
)
from outfall.office.pages.ordinance.topics import credits
from outfall.ordinance.keys import disputes, utility
from outfall.ordinance.rules import Rules

_USES = {use: CLASS_NAMES[use] for use in (*utility.CLASSES, *utility.OTHER_USES)}
_WAYS = {
    "parcel": "The parcel",
    "dwelling_unit": "The dwelling unit",
    "unit": "The business unit",
    "impervious_area": "Its impervious area, in ERUs",
    "acre": "Its acres, times a factor",
    "impervious_tier": "Tiers of impervious area",
    "lot_tier": "Tiers of lot area",
}
_INTERVALS = {"": "Choose"} | {name: name.replace("_", " ").capitalize() for name in utility.PER_YEAR}
_STEPS = {
    "0.1": "A tenth of an ERU",
    "1": "A whole ERU",
    "0.5": "Half an ERU",
    "0.01": "A hundredth of an ERU",
}
_DIRECTIONS = {"nearest": "To the nearest", "up": "Up", "down": "Down"}
_FIGURE = r"\d[\d,]*(?:\.\d+)?"
_TIER = re.compile(
    rf"(?:up to )?(?:({_FIGURE})(?: ?sq ?ft)?|over|above) ?[:=] ?(?:(\$ ?)?({_FIGURE})(?: ?erus?)?|by area)"
)


def _class() -> Fields:
    tiers = "One to a line, lowest first, like 2,000: 0.5 for ERUs or 2,000: $4.50. End with over: 2, or over: by area."
    return {
        "name": words("Name of the class", "As a bill will show it.", 60),
        "uses": ticks("It takes these parcels", list(_USES.items()), required=False),
        "labels": long_text(
            "And any that the assessor labels", 2, required=False, help_text="One label to a line."
        ),
        "way": choose("It is charged by", _WAYS),
        "eru": figure("ERUs for each parcel or unit", "Leave it blank for a flat charge in dollars."),
        "dollars": figure(
            "Its own charge in dollars, for each parcel, unit, acre or ERU",
            "Leave it blank to use the ERU rate.",
        ),
        "factor": figure("Land-use factor, if it goes by the acre"),
        "least": figure("Fewest ERUs, if it goes by area"),
        "tiers": long_text("Tiers, in square feet", 3, required=False, help_text=tiers),
        "no_credit": tick("It may not have a credit"),
    }


def _district() -> Fields:
    return {
        "name": words("Name of the district", "As it is in the District column of your parcel list.", 60),
        "dollars": figure("Its own charge for an ERU, in dollars"),
        "share": figure("Or the percent of the usual charge that it pays"),
        "default": tick("It takes the parcels that name no district"),
    }


def groups(answers: Answers, rules: Rules) -> list[Group]:
    billing = {
        "every": choose("Bills go out each", _INTERVALS),
        "per": choose("The dollars on this page are for each", _INTERVALS),
        "base": figure("Base charge on each bill, in dollars"),
        "bare": figure("A parcel is undeveloped with up to this many square feet impervious"),
        "back": whole("Months for which a missed charge may be billed"),
        "decide": whole("Calendar days to decide a disputed bill"),
        "appeal": whole("Calendar days to appeal that decision"),
        "appeal_to": words("Who hears that appeal", "As a letter will say it, like the City Council."),
    }
    erus = {
        "size": figure("Square feet of impervious area in one ERU"),
        "rate": figure("Dollars for one ERU", "Enter later changes under Billing, Rates."),
        "direction": choose("ERUs by area are rounded", _DIRECTIONS),
        "step": choose("To", _STEPS),
        "gravel": figure("Percent of gravel that counts as impervious"),
    }
    districts = (replace(g, folded=True) for g in row_groups(answers, "district", "District", _district))
    return [
        Group("Billing", billing),
        Group("Equivalent residential units", erus, "Skip these if your charges are all in dollars."),
        *row_groups(answers, "class", "Class", _class, least=4),
        *districts,
        *credits.groups(answers),
    ]


def _tiers(row: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for line in lines_of(row["tiers"]):
        if not (found := _TIER.fullmatch(" ".join(line.lower().split()))):
            raise refusal(f"{row['name']}: '{line}' is not a tier. Write it like 2,000: 0.5, or over: $12.")
        edge, in_dollars, amount = (part and part.replace(",", "") for part in found.groups())
        pays = {"dollars" if in_dollars else "eru": amount} if amount else {"by_area": True}
        yield given(up_to_sqft=edge) | pays


def _charge(row: dict[str, Any], per: str) -> dict[str, Any]:
    way, own = row["way"], given(dollars=row["dollars"], every=per)
    if way.endswith("_tier"):
        return {"per": "tier", "of": way.removesuffix("_tier"), "tiers": list(_tiers(row))} | own
    if way in ("parcel", "dwelling_unit", "unit") and not (row["eru"] or row["dollars"]):
        raise refusal(f"{row['name']}: give its ERUs, or its charge in dollars. Enter 0 if it pays nothing.")
    return {"per": way} | own | given(eru=row["eru"], factor=row["factor"], min_eru=row["least"])


def values(answers: Answers, rules: Rules) -> Values:
    get, classes = answers.get, rows(answers, "class")
    if classes and not (get("every") and get("per")):
        raise refusal("Say how often bills go out, and what period the dollars are for.")
    own = [
        given(
            name=row["name"],
            uses=row["uses"],
            labels=lines_of(row["labels"]),
            charge=_charge(row, answers["per"]),
        )
        for row in classes
    ]
    districts = [
        given(
            name=row["name"],
            dollars=row["dollars"],
            every=get("per"),
            share_pct=row["share"],
            default=row["default"],
        )
        for row in rows(answers, "district")
    ]
    prices = given(eru=get("rate"), base=get("base"))
    return {
        utility.OWN_CLASSES: own or None,
        utility.DISTRICTS: districts or None,
        utility.BILLED_EVERY: get("every") or None,
        utility.RATES: prices | given(per=get("per")) if prices else None,
        utility.ERU_SQFT: get("size") or None,
        utility.ROUNDING: {"direction": get("direction"), "step": get("step")}
        if get("size") or get("rate")
        else None,
        utility.SEMI_SHARE: get("gravel") or None,
        utility.DEVELOPED_OVER: get("bare") or None,
        **credits.values(answers),
        disputes.DECISION: {"days": get("decide"), "counted": "calendar"} if get("decide") else None,
        disputes.APPEAL: {"days": get("appeal"), "counted": "calendar"} if get("appeal") else None,
        disputes.APPEAL_TO: get("appeal_to") or None,
        disputes.BACK_BILLING: {"months": get("back")} if get("back") else None,
    }


def examples(answers: Answers, rules: Rules) -> Iterator[Case]:
    district = given(district=next((row["name"] for row in rows(answers, "district")), None))
    for row in rows(answers, "class"):
        small = "single_family" in row["uses"] or "undeveloped" in row["uses"]
        units = 8 if "multifamily" in row["uses"] and row["way"] == "dwelling_unit" else 1
        paved, lot = (2_500, 10_000) if small else (21_780, 43_560)
        parcel = {
            "class": OWN + row["name"],
            "dwelling_units": units,
            "impervious_sqft": paved,
            "lot_sqft": lot,
        }
        name = (
            f"{row['name']}: {paved:,} sq ft impervious on a lot of "
            f"{lot:,}{f', with {units} dwelling units' if units > 1 else ''}"
        )
        yield {"kind": "bill", "name": name, "on": rules.day, "parcel": parcel | district}


TOPIC = Topic(
    "fees",
    "Classes and rates",
    "Give each class that your ordinance names. Give exempt land a class of 0 ERUs. "
    "A parcel that no class takes is held, and not billed.",
    ("utility",),
    groups,
    values,
    examples,
)
