from datetime import date

import pytest

from outfall.billing.parcels import AccountShare, Development, Parcel
from outfall.billing.reconcile import Billed, reconcile
from tests.billing_support import QUARTER, D, house, roll_of, shop

HOUSES = [house(f"H{n}") for n in range(5)]
SHOPS = [shop(f"S{n}", 3221 * n) for n in range(1, 6)]


def checked(parcels, amounts, rate="6.00", **options):
    return reconcile(roll_of(parcels, rate), [Billed(key, D(str(v)), 2) for key, v in amounts], 12, **options)


def test_findings_are_listed_by_dollars_a_year_and_account_for_the_whole_difference():
    parcels = [*HOUSES[:3], SHOPS[4], Parcel("X", "nonresidential")]
    found = checked(parcels, [("h0", 6), ("H1", 6), ("H1", 6), ("S5", 29), ("gone", 2), ("X", 7)])
    assert [(f.kind, f.id, f.dollars_a_year) for f in found.findings] == [
        ("over_billed", "H1", 72),
        ("missed", "H2", -72),
        ("not_in_roll", "gone", 24),
        ("under_billed", "S5", -12),
        ("held", "X", None),
    ]
    assert "billed on 2 rows" in found.findings[0].explanation
    differences = sum(finding.difference or 0 for finding in found.findings)
    assert found.total_billed == found.total_computed + differences + found.billed_on_held
    assert not found.patterns


def test_a_rise_of_1_50_keyed_as_15_cents_for_one_class_is_noticed():
    billed = [(p.parcel_id, 6) for p in HOUSES] + [(f"S{n}", D("4.65") * n) for n in range(1, 6)]
    (pattern,) = checked(HOUSES + SHOPS, billed).patterns
    assert (
        pattern.explanation
        == "5 of 5 nonresidential bills were billed as if the rate were $4.65 an ERU, not $6.00."
    )
    assert pattern.dollars_a_year == -D("1.35") * 15 * 12


@pytest.mark.parametrize(
    ("amounts", "text"),
    [
        ([0] * 5, "were not billed at all"),
        ([4, 10, 16, 22, 28], "each billed $2.00 too little"),
        ([7, 12.5, 20, 24.1, 30], "4 of 5 nonresidential bills were billed too much, by differing amounts"),
    ],
)
def test_other_errors_common_to_a_class(amounts, text):
    billed = [(f"S{n}", amount) for n, amount in enumerate(amounts, 1)]
    assert text in checked(SHOPS, billed).patterns[0].explanation


def test_a_few_errors_are_no_pattern():
    assert not checked(HOUSES, [(p.parcel_id, 5 if n < 2 else 6) for n, p in enumerate(HOUSES)]).patterns


def test_a_late_start_is_put_in_dollars():
    parcel = house(development=Development(occupancy=date(2025, 6, 1)))  # 215 days of $72 a year
    assert "since Jun 1, 2025: about $42.41" in checked([parcel], []).findings[0].explanation


def test_a_missed_parcel_that_began_in_the_period_costs_whole_periods():
    roll = roll_of([house(development=Development(occupancy=date(2026, 3, 2)))], "9", period=QUARTER)
    (finding,) = reconcile(roll, [], 4).findings
    assert (finding.difference, finding.dollars_a_year) == (-3, -36)


def test_by_account():
    parcels = [house(name, accounts=(AccountShare("0042"),)) for name in "12"]
    assert not checked(parcels, [("42", 12)], by_account=True).findings


def test_an_id_without_its_dashes_matches_only_where_it_can_be_one_parcel():
    found = checked([house("7-18"), house("71-8"), house("9-1")], [("718", 6), ("91", 6)])
    assert sorted(finding.id for finding in found.findings) == ["7-18", "71-8", "718"]


def test_a_rate_that_is_not_even_is_told_to_the_cent():
    (finding,) = checked([SHOPS[0]], [("S1", "24.72")], rate="12.3616667").findings
    assert finding.explanation == "At about $12.36 an ERU, the amount billed is for 2.00 ERU, not 1.00."
