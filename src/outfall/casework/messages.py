"""Questions and answers that are no part of an application. They move no clock, in any state of the case."""

from collections.abc import Callable

from outfall.casework.events import Event
from outfall.casework.state import Case


def question(case: Case, event: Event) -> None:
    if not case.outstanding("answer_question"):
        case.owe("answer_question", "municipality", event.date).citation = "Office practice"


def message(case: Case, event: Event) -> None:
    case.discharge(event.date, "answer_question")


HANDLERS: dict[str, Callable[[Case, Event], None]] = {"question": question, "message": message}
