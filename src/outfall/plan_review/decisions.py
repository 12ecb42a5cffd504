"""What an official has decided. These come in a file of their own, never in the applicant's site file."""

import datetime
from typing import Annotated, Literal

from pydantic import Field

from outfall.core.schema import Number, Schema, Text
from outfall.site.project import Kind


class _Decided(Schema):
    by: Text
    on: datetime.date
    reason: Text


class GoverningResult(_Decided):
    type: Literal["governing_result"]
    finding: Text
    governs: Literal["applicant", "outfall"]


class LowerLevel(_Decided):
    """Accepts a lower level than the standard's. The finding is judged again, against `limit`."""

    type: Literal["maximum_extent_practicable", "eased"]
    finding: Text
    limit: Number


class StricterLevel(_Decided):
    """Holds one site to more than the standard. The finding is judged again, against `limit`."""

    type: Literal["stricter"]
    finding: Text
    limit: Number


class Judgment(_Decided):
    """Settles a finding. Where it has a figure, `value` is the one judged; a change of plan voids it."""

    type: Literal["judgment"]
    finding: Text
    status: Literal["met", "not_met", "exempt"]
    value: Number | None = None


class DevelopmentKind(_Decided):
    """For the whole site, or for the catchments that are named."""

    type: Literal["development_kind"]
    kind: Kind
    catchments: tuple[Text, ...] = ()


class ArticleApplied(_Decided):
    """Applies an article to a site that it would not otherwise reach."""

    type: Literal["article_applied"]
    article: Literal["erosion", "stormwater"]


OnFinding = GoverningResult | LowerLevel | StricterLevel | Judgment
Decision = Annotated[OnFinding | DevelopmentKind | ArticleApplied, Field(discriminator="type")]


class DecisionFile(Schema):
    format: Literal[1]
    decisions: tuple[Decision, ...]
