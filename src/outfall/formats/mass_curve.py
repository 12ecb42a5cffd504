"""A user's own storm distribution: an NRCS table, or a table of hours and cumulative rain."""

import re
from pathlib import Path

from outfall.core.errors import refuse
from outfall.core.text import read_text
from outfall.formats.models import LIMIT_MB
from outfall.formats.nrcs_table import parse_nrcs_table
from outfall.formats.tables import INCHES, PERCENT, Column, read_table
from outfall.hydrology.distributions import Distribution, nrcs_distribution, own_distribution

_COLUMNS = (
    Column("hour", ("hours", "time_h", "time"), required=True),
    Column(
        "cumulative",
        ("fraction", "cumulative fraction", "cumulative rain", "ratio"),
        True,
        {**INCHES, **PERCENT},
    ),
)


def distribution_named(name: str) -> Distribution:
    """One of the NRCS curves that Outfall holds, or a file."""
    path = Path(name)
    return read_distribution(path) if path.suffix or path.is_file() else nrcs_distribution(name)


def read_distribution(path: Path) -> Distribution:
    """`deck.inp:NAME` names one of several NRCS tables."""
    if nrcs := re.fullmatch(r"(.*\.(?:tbl|inp))(?::(.+))?", str(path), re.IGNORECASE):
        return parse_nrcs_table(read_text(Path(nrcs[1]), LIMIT_MB), nrcs[1], nrcs[2] or "")
    table = read_table(path, _COLUMNS)
    columns = {column.name: table.numbers(column.name).checked() for column in _COLUMNS}
    refuse(
        table.fault(index, name, "It is blank.", "Fill it in, or remove the row.")
        for name, values in columns.items()
        for index, value in enumerate(values)
        if value is None
    )
    hours, cumulative = ([float(value or 0) for value in values] for values in columns.values())
    return own_distribution(path.name, hours, cumulative)
