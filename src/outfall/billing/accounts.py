"""Several accounts on a parcel, and several parcels on an account."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal

from outfall.billing.eru import Assessment, Assessor, count, counted_area, determined
from outfall.billing.money import ZERO, apportion, figure, tidy
from outfall.billing.parcels import Hold, Parcel
from outfall.core.codes import HoldCode
from outfall.core.days import short_date
from outfall.ordinance.keys import utility
from outfall.ordinance.keys.utility import Method

LEEWAY_PCT = Decimal("0.1")  # three shares of 33.3 are thirds
# A row held for one of these lacks nothing of its own class or area.
ACCOUNT_HOLDS: tuple[HoldCode, ...] = ("unclear_accounts", "held_with_its_account")


def shares_on(parcel: Parcel, day: date) -> dict[str, Decimal]:
    """Each account's weight on that day."""
    current = [share for share in parcel.accounts if share.in_force(day)]
    if not current:
        raise Hold(
            "unclear_accounts",
            f"No account is in force on {short_date(day)}.",
            "Date the accounts so that every day has one.",
        )
    if len({share.account for share in current}) < len(current):
        raise Hold(
            "unclear_accounts", f"One of its accounts is listed twice on {short_date(day)}.", "Keep one."
        )
    stated = [share.share_pct for share in current if share.share_pct is not None]
    if not stated:
        if len({share.start for share in current}) > 1:
            raise Hold(
                "unclear_accounts",
                f"On {short_date(day)} it has an old account and a new one.",
                "End the old, or give each a share.",
            )
        return {share.account: Decimal(1) for share in current}
    total = sum(stated, ZERO)
    if len(stated) < len(current) or abs(total - 100) > LEEWAY_PCT:
        raise Hold(
            "unclear_accounts",
            f"Its accounts' shares add up to {figure(total)}% on {short_date(day)}.",
            "Give each one, to total 100.",
        )
    return {share.account: share.share_pct or ZERO for share in current}


def pools(parcels: Sequence[Parcel]) -> list[list[int]]:
    """The places of parcels that are wholly on one account, for each account that has several."""
    groups = defaultdict[str, list[int]](list)
    for index, parcel in enumerate(parcels):
        if not parcel.fault and len({share.account for share in parcel.accounts}) == 1:
            groups[parcel.accounts[0].account].append(index)
    return [group for group in groups.values() if len(group) > 1]


def pooled(parcels: Sequence[Parcel], assessor: Assessor) -> dict[int, Assessment]:
    """One account's areas, summed and then rounded, with the ERUs shared back. Keyed by place in `parcels`."""
    groups = defaultdict[Method, list[tuple[int, Parcel, Assessment]]](list)
    for place, given in enumerate(parcels):
        parcel = determined(given, assessor.rules.day)
        found = assessor.assess(parcel)
        if found.method.per == "impervious_area":
            groups[found.method].append((place, parcel, found))
    shared = {}
    for method, members in groups.items():
        if len(members) < 2:
            continue
        hard = sum((parcel.impervious_sqft or ZERO for _, parcel, _ in members), ZERO)
        semi = sum((parcel.semi_impervious_sqft or ZERO for _, parcel, _ in members), ZERO)
        whole = Parcel("", impervious_sqft=hard, semi_impervious_sqft=semi)
        rules = assessor.rules.fresh()
        total, text = count(whole, method, rules)
        areas = [counted_area(parcel, rules)[0] for _, parcel, _ in members]
        step = (method.rounding or rules[utility.ROUNDING])[-1].step
        for (place, _, found), area, eru in zip(members, areas, apportion(total, areas, step), strict=True):
            arithmetic = (
                f"the account's {text}, of which {figure(round(area, 1))} sq ft takes {tidy(eru)} ERU"
            )
            keys = (*found.keys, utility.ACCOUNT_ROUNDING.name)
            shared[place] = replace(found, eru=tidy(eru), arithmetic=arithmetic, keys=keys)
    return shared
