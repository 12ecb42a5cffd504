"""Naming a design storm on the command line."""

from typing import TYPE_CHECKING, Annotated

import typer

from outfall.core.errors import Fault, InputError

if TYPE_CHECKING:
    from outfall.hydrology.distributions import Storm
    from outfall.hydrology.network import Network

DEEPEST_IN = 100
DISTRIBUTION_HELP = "I, IA, II, III, MSE1 to MSE6, an NRCS .tbl file, or a table of your own."
ReturnPeriod = Annotated[
    int | None,
    typer.Option(min=1, metavar="YEARS", help="Which storm it is, to choose among given hydrographs."),
]


def chosen_storm(distribution: str, depth_in: float, smooth: bool, years: int | None) -> "Storm":
    from outfall.formats.mass_curve import distribution_named
    from outfall.hydrology.distributions import Storm

    if not 0 < depth_in <= DEEPEST_IN:
        mend = f"Give inches, over 0 and up to {DEEPEST_IN}."
        raise InputError(Fault("--depth-in", f"{depth_in:g} is out of range.", mend))
    return Storm(distribution_named(distribution), depth_in, smooth, years)


def check_inflows(network: "Network", storm: "Storm") -> None:
    """A storm that left out a given inflow would understate every flow below it."""
    for inflow in (i for i in network.inflows if not i.for_storm(storm.return_period_yr)):
        held = ", ".join(str(years) for years in sorted(filter(None, inflow.hydrographs)))
        problem = f"The inflow '{inflow.id}' has hydrographs for these storms: {held}."
        raise InputError(Fault("--return-period-yr", problem, "Name one of them."))
