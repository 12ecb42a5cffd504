"""A case's deficiencies, each with the words that it was found in."""

from outfall.casework.matters import Deficiency
from outfall.office.permits.case_file import CaseFile


def deficiencies(file: CaseFile) -> list[tuple[Deficiency, str]]:
    entries = file.about("deficiency")
    return [(found, entries[found.number].note) for found in file.standing.deficiencies]


def still_open(file: CaseFile) -> list[tuple[Deficiency, str]]:
    return [(found, text) for found, text in deficiencies(file) if found.verified_on is None]
