"""Semi-impervious area counts in every way of charging by impervious area."""

from decimal import Decimal as D

import pytest

from outfall.billing.engine import bill
from outfall.billing.rates import Rate, Rates
from outfall.formats.parcels.load import Sources, load_parcels
from outfall.ordinance.keys.utility import Prices
from tests.billing_support import DAY, pack_with, shop, write

NINE_TENTHS = {"semi_impervious_pct": (90, "percent")}
TIERS = '{ per = "tier", tiers = [{ up_to_sqft = 9000, eru = 1 }, { by_area = true }] }'


def roll(tmp_path, method, semi_sqft, **values):
    rounding = ('{ direction = "nearest", step = 0.1 }', "eru")
    pack = pack_with(
        tmp_path,
        classes__nonresidential=(method, "eru"),
        eru_sqft=(3000, "sqft"),
        rounding=rounding,
        **values,
    )
    rates = Rates(DAY, DAY, (Rate(Prices(eru=D("4.75"), impervious=D("0.01"))),))
    return bill([shop("1", 8000, semi_impervious_sqft=D(semi_sqft))], pack, rates)


@pytest.mark.parametrize(
    ("method", "semi_sqft", "charge"),
    [
        (TIERS, 10_000, "27.08"),  # Garden City's 30-284: 17,000 sq ft is 5.7 units
        (TIERS, 1111, "4.75"),  # 8,999.9 sq ft
        (TIERS, 1112, "14.25"),  # 9,000.8 sq ft
        ('{ per = "tier", tiers = [{ up_to_sqft = 9000, dollars = 5 }, { dollars = 12 }] }', 10_000, "12.00"),
        ('{ per = "acre", of = "impervious", dollars = 43.56 }', 10_000, "17.00"),
        ('{ per = "square_foot" }', 10_000, "170.00"),
    ],
)
def test_nine_tenths_of_gravel_count(tmp_path, method, semi_sqft, charge):
    assert roll(tmp_path, method, semi_sqft, **NINE_TENTHS).total_charge == D(charge)


def test_gravel_with_an_eru_of_its_own_counts_in_that_proportion(tmp_path):
    (line,) = roll(tmp_path, TIERS, 8000, semi_impervious_eru_sqft=(6000, "sqft")).lines
    assert (line.eru, "12,000 sq ft" in line.arithmetic) == (4, True)


def test_a_column_of_gravel_is_not_passed_over_in_silence(tmp_path):
    table = write(
        tmp_path / "p.csv", "parcel_id,class,impervious_sqft,Gravel Sq Ft\n1,nonresidential,8000,10000\n"
    )
    assert "'Gravel Sq Ft' may hold gravel" in " ".join(load_parcels(Sources(table)).reading.notes)
