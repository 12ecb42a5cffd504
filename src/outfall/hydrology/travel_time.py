"""Time of concentration from a flow path (TR-55, chapter 3; NEH 630, chapter 15)."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from outfall.core.errors import did_you_mean
from outfall.core.schema import Number, Positive, Schema
from outfall.core.units import SECONDS_PER_HOUR

LONGEST_SHEET_FT = 300  # TR-55
USUAL_SHEET_FT = 100  # NEH 630 and WinTR-55

# Manning's n for sheet flow: TR-55, table 3-1.
SHEET_N = {
    "smooth": 0.011,
    "fallow": 0.05,
    "cultivated_light_residue": 0.06,
    "cultivated_heavy_residue": 0.17,
    "short_grass": 0.15,
    "dense_grass": 0.24,
    "bermuda_grass": 0.41,
    "range": 0.13,
    "light_woods": 0.4,
    "dense_woods": 0.8,
}
# k in V = k s^0.5, ft/s: TR-55, appendix F (the first two); NEH 630, table 15-3.
SHALLOW_K = {
    "paved": 20.3282,
    "unpaved": 16.1345,
    "grassed_waterway": 16.135,
    "nearly_bare": 9.965,
    "cultivated_straight_row": 8.762,
    "short_grass_pasture": 6.962,
    "woodland": 5.032,
    "heavy_litter_or_meadow": 2.516,
}


def _as_ratio(slope: float) -> float:
    if slope >= 1:
        raise ValueError(f"{slope:g} looks like a percentage. Give feet per foot: 2% is 0.02.")
    return slope


Slope = Annotated[Positive, AfterValidator(_as_ratio)]
Roughness = Annotated[Number, Field(gt=0, le=1)]


def manning_fps(n: float, hydraulic_radius_ft: float, slope: float) -> float:
    """V = 1.49 r^(2/3) s^(1/2) / n (TR-55, equation 3-4)."""
    return 1.49 * math.pow(hydraulic_radius_ft, 2 / 3) * math.sqrt(slope) / n


def _known(surface: str, table: dict[str, float]) -> None:
    if surface not in table:
        raise ValueError(f"The surface '{surface}' is not known. {did_you_mean(surface, table)}")


class Sheet(Schema):
    type: Literal["sheet"]
    length_ft: Positive
    slope: Slope
    surface: str | None = None
    n: Roughness | None = None
    p2_in: Positive | None = None

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        if (self.surface is None) == (self.n is None):
            raise ValueError("Give either surface or n.")
        if self.surface is not None:
            _known(self.surface, SHEET_N)
        if self.length_ft > LONGEST_SHEET_FT:
            raise ValueError(
                f"Sheet flow of {self.length_ft:g} ft is over TR-55's limit of {LONGEST_SHEET_FT} ft. "
                "Enter the rest as shallow flow."
            )
        return self

    def hours(self, p2_in: float) -> float:
        """Tt = 0.007 (nL)^0.8 / (P2^0.5 s^0.4), P2 being the 2-year depth (TR-55, equation 3-3)."""
        n = self.n or SHEET_N[self.surface or ""]
        return 0.007 * math.pow(n * self.length_ft, 0.8) / (math.sqrt(p2_in) * math.pow(self.slope, 0.4))


class Shallow(Schema):
    type: Literal["shallow"]
    length_ft: Positive
    slope: Slope
    surface: str | None = None
    k: Annotated[Number, Field(ge=0.1, le=100)] | None = None

    @model_validator(mode="after")
    def _known_surface(self) -> Self:
        if (self.surface is None) == (self.k is None):
            raise ValueError("Give either surface or k.")
        if self.surface is not None:
            _known(self.surface, SHALLOW_K)
        return self

    def hours(self) -> float:
        """V = k s^0.5."""
        k = self.k or SHALLOW_K[self.surface or ""]
        return self.length_ft / (k * math.sqrt(self.slope)) / SECONDS_PER_HOUR


class Channel(Schema):
    """Bank-full flow in a channel, or a pipe that runs full."""

    type: Literal["channel"]
    length_ft: Positive
    slope: Slope
    n: Roughness
    area_sqft: Positive | None = None
    perimeter_ft: Positive | None = None
    diameter_in: Positive | None = None

    @model_validator(mode="after")
    def _one_section(self) -> Self:
        given = (self.area_sqft is not None, self.perimeter_ft is not None, self.diameter_in is not None)
        if given not in ((True, True, False), (False, False, True)):
            raise ValueError("Give area_sqft and perimeter_ft, or for a pipe diameter_in.")
        return self

    def velocity_fps(self) -> float:
        open_channel = self.area_sqft and self.perimeter_ft and self.area_sqft / self.perimeter_ft
        return manning_fps(self.n, open_channel or (self.diameter_in or 0) / 48, self.slope)

    def hours(self) -> float:
        return self.length_ft / self.velocity_fps() / SECONDS_PER_HOUR


class Lag(Schema):
    """The whole catchment at once: its longest flow length and mean land slope."""

    type: Literal["lag"]
    length_ft: Positive
    slope: Slope

    def hours(self, cn: float) -> float:
        """Tc = l^0.8 (S + 1)^0.7 / (1140 Y^0.5), Y in percent (NEH 630, equation 15-4b)."""
        return (
            math.pow(self.length_ft, 0.8)
            * math.pow(1000 / cn - 9, 0.7)
            / (1140 * math.sqrt(100 * self.slope))
        )


class Direct(Schema):
    """A travel time that was found some other way."""

    type: Literal["direct"]
    time_min: Positive

    def hours(self) -> float:
        return self.time_min / 60


Segment = Annotated[Sheet | Shallow | Channel | Lag | Direct, Field(discriminator="type")]


def check_path(path: Sequence[Segment]) -> None:
    kinds = [segment.type for segment in path]
    if "lag" in kinds and len(kinds) > 1:
        raise ValueError("The lag method covers the whole flow path. Remove the other segments.")
    kinds = [kind for kind in kinds if kind != "direct"]
    sheets = kinds.count("sheet")
    if kinds[:sheets] != ["sheet"] * sheets:
        raise ValueError(
            "Sheet flow follows concentrated flow. List the path from its top, sheet flow first."
        )
    if sheet_length_ft(path) > LONGEST_SHEET_FT:
        raise ValueError(f"Sheet flow adds up to over {LONGEST_SHEET_FT} ft. Enter the rest as shallow flow.")


def sheet_length_ft(path: Sequence[Segment]) -> float:
    return sum(segment.length_ft for segment in path if isinstance(segment, Sheet))


def time_of_concentration_min(path: Sequence[Segment], p2_in: float, cn: float) -> float:
    return 60 * sum(
        s.hours(s.p2_in or p2_in)
        if isinstance(s, Sheet)
        else s.hours(cn)
        if isinstance(s, Lag)
        else s.hours()
        for s in path
    )
