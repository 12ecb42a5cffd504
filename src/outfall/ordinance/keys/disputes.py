"""Objections to a bill, and how far back a bill may be corrected."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from outfall.core.schema import Count, Schema, Text
from outfall.ordinance.keys.clocks import Clock
from outfall.ordinance.provision import Key


class Reach(Schema):
    """So many months before the day of the correction, or so many of the latest billing periods."""

    months: Annotated[Count, Field(le=1200)] | None = None
    periods: Annotated[Count, Field(le=1200)] | None = None

    @model_validator(mode="after")
    def _one(self) -> Self:
        if (self.months is None) == (self.periods is None):
            raise ValueError("Give months or periods, and not both.")
        return self


DECISION = Key[Clock](
    "utility.disputes.decision", Clock, "days", "days to decide a dispute, from its receipt"
)
CREDIT_DECISION = Key[Clock](
    "utility.credits.decision", Clock, "days", "days to decide an application for a credit, from its receipt"
)
APPEAL = Key[Clock](
    "utility.disputes.appeal", Clock, "days", "days to appeal, from the decision on a dispute"
)
APPEAL_TO = Key[str]("utility.disputes.appeal_to", Text, "", "who hears an appeal of a bill")
COMPLAINT_TO = Key[str](
    "utility.disputes.complaint_to", Text, "", "the outside body that takes complaints about the charge"
)
BACK_BILLING = Key[Reach](
    "utility.corrections.back_billing", Reach, "", "how far back a missed charge is billed"
)
REFUNDS = Key[Reach]("utility.corrections.refunds", Reach, "", "how far back an overcharge is returned")
