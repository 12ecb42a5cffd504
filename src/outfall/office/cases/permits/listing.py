"""Cases as the rows of a list, read from their summaries and not replayed."""

from collections.abc import Sequence
from dataclasses import dataclass

from outfall.office.base.people.models import User
from outfall.office.cases.permits import open_cases
from outfall.office.cases.permits.assignments import Staffing
from outfall.office.cases.permits.models import Case, live_entries

_WAITING_ON = {(): "No one", ("applicant",): "Applicant or owner", ("municipality",): "Office"}


@dataclass(frozen=True)
class Row:
    case: Case
    status: str
    waiting_on: str
    person: User | None
    stopped: bool


class Standings:
    """Where these cases stand, or else where all do."""

    def __init__(self, cases: Sequence[Case] | None = None) -> None:
        summaries, duties = open_cases.cases(), open_cases.duties()
        withdrawn = live_entries().filter(kind="withdrawn")
        if cases is not None:
            live = [case.pk for case in cases if not case.settled]
            summaries, duties = summaries.where(pk__in=live), duties.where(summary_id__in=live)
            withdrawn = withdrawn.filter(case__in=cases)
        self._statuses = dict(summaries.values("pk", "status"))
        self._statuses |= dict.fromkeys(withdrawn.values_list("case", flat=True), "withdrawn")
        self._owing = {
            (key, party)
            for key, party, duty in duties.values("summary_id", "owed_by", "duty")
            if not duty.endswith("_visit")
        }
        self._staffing, self._stopped = Staffing(cases), open_cases.stop_work_orders()

    def of(self, case: Case) -> Row:
        parties = tuple(party for party in ("applicant", "municipality") if (case.pk, party) in self._owing)
        return Row(
            case,
            self._statuses.get(case.pk, "closed" if case.settled else "none"),
            _WAITING_ON.get(parties, "Both"),
            self._staffing.of_case(case.pk),
            not case.settled and case.project_id in self._stopped,
        )


def rows_of(cases: Sequence[Case]) -> list[Row]:
    return list(map(Standings(cases).of, cases))
