"""The sites on the day's list, and why each is there."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from outfall.office.cases.permits import open_cases
from outfall.office.cases.permits.case_file import CaseFile
from outfall.office.cases.permits.models import Due

OURS = (
    "investigate",
    "first_visit",
    "routine_visit",
    "follow_up_visit",
    "verify",
    "final_inspection",
    "practice_inspection",
)
THEIRS = ("weekly_inspection", "rain_inspection", "repair", "cure")


@dataclass(frozen=True, slots=True)
class Stop:
    case: int
    number: str
    name: str
    address: str
    due: date | None
    why: str


def calling_for_a_visit(through: date | None) -> open_cases.Rows[Due]:
    ours: list[open_cases.Where] = [{"duty__in": OURS}]
    if through:
        ours = [{"duty__in": OURS, "due__isnull": True}, {"duty__in": OURS, "due__lte": through}]
    wanted = open_cases.duties().where(*ours, {"duty__in": THEIRS, "state": "missed"})
    return wanted.without(summary__case__permit="discharge")


def stops_for(wanted: open_cases.Rows[Due]) -> list[Stop]:
    """One for each case, longest due first."""
    of_case = (f"summary__case__{name}" for name in ("number", "project__name", "project__address"))
    rows = wanted.values("due", "trigger_date", "title", "owed_by", "summary_id", *of_case)
    found: dict[tuple[int, str, str, str], list[tuple[date | None, str]]] = {}
    for due, _, title, owed_by, *site in sorted(rows, key=lambda row: (row[0] or row[1], row[4])):
        why = f"They missed: {title.lower()}" if owed_by == "applicant" else title
        found.setdefault(tuple(site), []).append((due, why))
    return [
        Stop(*site, own[0][0], "; ".join(dict.fromkeys(why for _, why in own))) for site, own in found.items()
    ]


def reasons(duties: Iterable[Due]) -> list[list[Due]]:
    """Like duties together, in the order given, so that each is said once."""
    alike: dict[tuple[str, str], list[Due]] = {}
    for duty in duties:
        alike.setdefault((duty.duty, duty.state), []).append(duty)
    return list(alike.values())


def missed(file: CaseFile) -> list[date]:
    """The days by which the permittee had to inspect and did not, those that can no longer be made up too."""
    own = (duty for duty in file.standing.duties if duty.id in ("weekly_inspection", "rain_inspection"))
    return sorted(duty.due for duty in own if duty.state == "missed" and duty.due)
