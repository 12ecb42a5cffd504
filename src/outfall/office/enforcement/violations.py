"""A case's violations, in words."""

from outfall.casework.forfeiture import Range, forfeiture
from outfall.casework.matters import GROUNDS, Violation
from outfall.documents import pdf
from outfall.office.inspections.deficiencies import still_open
from outfall.office.permits.case_file import CaseFile


def violations(file: CaseFile) -> list[tuple[Violation, str]]:
    entries = file.about("violation_found")
    return [
        (
            found,
            f"{GROUNDS[found.ground]}. {entries[found.number].note if found.number in entries else ''}".strip(),
        )
        for found in file.standing.violations
    ]


def going_on(file: CaseFile) -> list[str]:
    return [
        f"Since {found.first_day}: {' '.join(text.split())}"
        for found, text in violations(file)
        if found.is_open
    ]


def what_is_wrong(file: CaseFile) -> list[str]:
    """For drafting a letter: the violations, or if there is none, what might become one."""
    missed = [
        f"Not done by {duty.due}: {duty.title.lower()}."
        for duty in file.standing.duties
        if duty.owed_by == "applicant" and duty.state == "missed" and duty.id != "repair"
    ]
    defects = [
        f"{' '.join(text.split())} (to be corrected by {found.due})" for found, text in still_open(file)
    ]
    return [*(going_on(file) or missed[-10:]), *defects]


def lawful_range(file: CaseFile) -> Range | None:
    return forfeiture(file.case.kind, file.standing.violations, file.ordinance, file.today)


def range_table(lawful: Range) -> list[pdf.Block]:
    rows = [
        [
            GROUNDS[c.violation.ground],
            f"{c.violation.first_day} to {c.through}",
            str(c.offenses),
            f"${c.least:,}",
            f"${c.most:,}",
        ]
        for c in lawful.counts
    ]
    rows.append(
        ["In all", "", str(sum(c.offenses for c in lawful.counts)), f"${lawful.least:,}", f"${lawful.most:,}"]
    )
    doubt = " This provision is unconfirmed." * (lawful.basis == "unconfirmed")
    return [
        pdf.heading("The lawful range of a forfeiture"),
        pdf.table(("Violation", "Days", "Offenses", "Least", "Most"), (4, 3, 1.4, 1.3, 1.3), rows, (2, 3, 4)),
        pdf.paragraph(
            f"Under {lawful.citation}, and without the costs of prosecution. A court sets the amount.{doubt}"
        ),
    ]
