from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from outfall.billing.money import apportion
from outfall.billing.parcels import AccountShare, Development, Parcel
from tests.billing_support import QUARTER, D, house, pack_with, roll_of, shop

ONE = (AccountShare("A"),)


@given(st.decimals(0, 10**6, places=2), st.lists(st.decimals(0, 100, places=3), min_size=1, max_size=9))
def test_shares_add_up_and_each_is_within_a_cent(total, weights):
    shares = apportion(total, weights)
    assert sum(shares) == total
    if any(weights):
        assert all(
            abs(s - total * w / sum(weights)) < D("0.01") for s, w in zip(shares, weights, strict=True)
        )


def test_thirds_add_up_to_the_cent():
    accounts = tuple(AccountShare(name, D("33.33")) for name in "ABC")
    assert roll_of([house(accounts=accounts)], "10").lines[0].accounts == (
        ("A", D("3.34")),
        ("B", D("3.33")),
        ("C", D("3.33")),
    )


def test_a_sale_divides_the_bill_by_days():
    accounts = AccountShare("old", until=date(2026, 1, 30)), AccountShare("new", start=date(2026, 1, 31))
    assert roll_of([house(accounts=accounts)], "9", period=QUARTER).lines[0].accounts == (
        ("old", 3),
        ("new", 6),
    )


def test_an_account_need_not_begin_before_there_is_a_charge():
    moved_in = date(2026, 3, 2)
    parcel = house(accounts=(AccountShare("A", start=moved_in),), development=Development(occupancy=moved_in))
    assert roll_of([parcel], "9", period=QUARTER).lines[0].accounts == (("A", 3),)


@pytest.mark.parametrize(
    ("accounts", "reason"),
    [
        ((AccountShare("A", D(60)), AccountShare("B", D(30))), "add up to 90%"),
        ((AccountShare("A", D(100)), AccountShare("B")), "Give each one"),
        ((AccountShare("A", until=date(2026, 2, 1)),), "No account is in force on Feb 2, 2026"),
        ((AccountShare("A"), AccountShare("B", start=date(2026, 2, 1))), "an old account and a new one"),
    ],
)
def test_shares_that_do_not_cover_the_bill_hold_it(accounts, reason):
    assert reason in roll_of([house(accounts=accounts)], period=QUARTER).held[0].reason


def test_parcels_on_one_account_are_rounded_each_or_together(tmp_path):
    parcels = [shop(name, 3000, accounts=ONE) for name in "123"]  # 0.93 ERU each, and 2.79 together
    pack = pack_with(tmp_path, account_rounding=('"sum_then_round"', ""))
    assert roll_of(parcels, "3.35").by_account()[0].charge == D("9.06")  # 3 x 3.015, each taken up
    parcels.append(shop("4", 200, accounts=ONE))  # nothing alone, and 2.86 together
    together = roll_of(parcels, "3.35", pack=pack)
    assert (together.total_eru, together.by_account()[0].charge) == (D("2.8"), D("9.38"))


def test_one_held_parcel_holds_those_it_is_rounded_with(tmp_path):
    pack = pack_with(tmp_path, account_rounding=('"sum_then_round"', ""))
    roll = roll_of([shop("1", 3000, accounts=ONE), Parcel("2", "nonresidential", accounts=ONE)], pack=pack)
    assert ["rounded together" in held.reason for held in roll.held] == [True, False]


def test_a_base_charge_for_each_account(tmp_path):
    two = AccountShare("A", D(50)), AccountShare("B", D(50))
    parcels = [house("1", accounts=ONE), house("2", accounts=ONE), house("3", accounts=two), house("4")]
    roll = roll_of(parcels, "10", "4", pack_with(tmp_path, base__per=('"account"', "")))
    assert {account.account: account.charge for account in roll.by_account()} == {"A": 29, "B": 9, "4": 14}
    assert roll.total_charge == 52
