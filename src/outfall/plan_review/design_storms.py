"""The one set of design storms that a review uses."""

from dataclasses import dataclass
from functools import lru_cache

from outfall.core.errors import Fault, InputError, did_you_mean
from outfall.hydrology import published
from outfall.hydrology.distributions import Distribution, Storm, nrcs_distribution, own_distribution
from outfall.ordinance.keys import storms
from outfall.ordinance.rules import MissingValue, Rules
from outfall.site.project import Project


@dataclass(frozen=True)
class DesignStorms:
    name: str
    distribution: Distribution
    depths_in: dict[int, float]

    def storm(self, years: int) -> Storm:
        if years not in self.depths_in:
            problem = f"The set '{self.name}' has no depth for the {years}-year storm."
            raise MissingValue(
                Fault(
                    storms.STORM_SETS.name,
                    problem,
                    "Ask the municipality to enter it.",
                    "no_value",
                    storms.STORM_SETS.name,
                )
            )
        return Storm(self.distribution, self.depths_in[years], return_period_yr=years)


def _county_storms(county: str | None) -> DesignStorms:
    rows = {row["county"].casefold(): row for row in published.rows("wisconsin_counties")}
    if county is None:
        problem = f"The pack has no value for {storms.STORM_SETS.name}, and no county is given."
        raise MissingValue(
            Fault("project.county", problem, 'Add one, like county = "Dane", to use its depths.', "no_county")
        )
    row = rows.get(county.casefold().removesuffix(" county"))
    if row is None:
        mend = did_you_mean(county, (row["county"] for row in rows.values()))
        raise InputError(Fault("project.county", f"'{county}' is not a Wisconsin county.", mend))
    depths = {int(years): float(depth) for years, depth in row.items() if years.isdigit()}
    return DesignStorms(f"{row['county']} County", nrcs_distribution(row["distribution"]), depths)


@lru_cache(maxsize=8)
def _own_curve(curve: storms.MassCurve) -> Distribution:
    """The same one each time, since a run is kept by its storm."""
    return own_distribution(curve.name, list(curve.hours), list(curve.cumulative))


def goes_by_county(rules: Rules) -> bool:
    return not rules.find(storms.STORM_SETS) and bool(rules.optional(storms.COUNTY_DEPTHS))


def design_storms(project: Project, rules: Rules) -> DesignStorms:
    if goes_by_county(rules):
        return _county_storms(project.county)
    sets = rules[storms.STORM_SETS]
    name = project.storm_set or (next(iter(sets)) if len(sets) == 1 else rules[storms.DEFAULT_SET])
    if name not in sets:
        raise InputError(
            Fault("project.storm_set", f"The ordinance has no storm set '{name}'.", did_you_mean(name, sets))
        )
    curve = sets[name].distribution
    if isinstance(curve, str):
        return DesignStorms(name, nrcs_distribution(curve), sets[name].depths)
    return DesignStorms(name, _own_curve(curve), sets[name].depths)
