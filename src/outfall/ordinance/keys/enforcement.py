"""Powers to enforce, appeals, guarantees, and the upkeep of what was built."""

from typing import Annotated, Literal

from pydantic import Field

from outfall.core.schema import Exact, Schema, Text
from outfall.ordinance.provision import Key

Ground = Literal["no_permit", "plan_not_followed", "conditions_broken"]
RollKind = Literal["special_assessment", "special_charge"]
Months = Annotated[int, Field(ge=0, le=600)]


class VillageWork(Schema):
    """`after` is what must stand before a notice of intent. Where `roll_as` has both, the director chooses."""

    after: Literal["stop_work", "violation"] = "violation"
    roll_as: Annotated[tuple[RollKind, ...], Field(min_length=1)]
    interest: bool = False


class Interest(Schema):
    """Simple interest, from the day of the bill or the day that it falls due."""

    pct: Annotated[Exact, Field(le=100)]
    per: Literal["year", "month_or_part"] = "year"
    starts: Literal["billed", "due"] = "billed"


class Boards(Schema):
    inside: Text
    extraterritorial: Text | None = None


class Release(Schema):
    """When a guarantee's construction part is released, and whether it may be by stages."""

    on: Literal["as_builts", "closing"]
    by_stage: bool = False
    covers_maintenance: bool = False


class Schedule(Schema):
    inspect_months: Months
    certify_months: Months


class EnforcementKeys:
    def __init__(self, permit: str) -> None:
        self.stop_work_grounds = Key[tuple[Ground, ...]](
            f"enforcement.{permit}.stop_work_grounds", tuple[Ground, ...], "", "grounds for a stop-work order"
        )
        self.cease_and_desist = Key[bool](
            f"enforcement.{permit}.cease_and_desist",
            bool,
            "",
            "the attorney may be asked for a court order when work goes on",
        )
        self.village_work = Key[VillageWork](
            f"{permit}.permit.village_work", VillageWork, "", "the municipality may do the work and bill it"
        )
        self.release = Key[Release](
            f"{permit}.permit.guarantee_release", Release, "", "what a guarantee covers, and its release"
        )


ENFORCEMENT = {permit: EnforcementKeys(permit) for permit in ("stormwater", "erosion")}
INJUNCTION = Key[bool]("enforcement.court.injunction", bool, "", "an injunction may be sought at any time")
INTEREST = Key[Interest]("enforcement.costs.interest", Interest, "%", "interest on the costs of work")
BOARDS = Key[Boards]("enforcement.appeals.boards", Boards, "", "who hears an appeal, by where the site lies")
NOT_APPEALABLE = Key[tuple[str, ...]](
    "enforcement.appeals.excluded", tuple[Text, ...], "", "decisions that the board cannot hear"
)
STAYS = Key[bool](
    "enforcement.appeals.stays", bool, "", "an appeal stays enforcement, unless peril is certified"
)
AGREEMENT = Key[dict[str, str]](
    "stormwater.maintenance.agreement", dict[str, Text], "", "the provisions of a maintenance agreement"
)
MAINTENANCE_WORK = Key[VillageWork](
    "stormwater.maintenance.village_work",
    VillageWork,
    "",
    "the municipality may make overdue corrections and bill them",
)
SCHEDULE = Key[Schedule](
    "stormwater.maintenance.schedule",
    Schedule,
    "months",
    "months between the municipality's inspections of a practice, and its owner's certifications; 0 is never",
)
OFF_SITE = Key[bool](
    "stormwater.permit.off_site", bool, "", "a regional facility may treat a site, on conditions"
)
