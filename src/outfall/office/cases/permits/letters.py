"""Writes a letter or a permit as a PDF, and serves it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from django.urls import reverse

from outfall.casework.appeals import board_for
from outfall.casework.events import KINDS
from outfall.casework.particulars import Particulars
from outfall.casework.state import authority
from outfall.core.days import long_date
from outfall.core.text import MEGABYTE
from outfall.core.version import __version__
from outfall.documents import pdf
from outfall.office.base.mail.outbox import link, queue
from outfall.office.base.municipality.footer import footer
from outfall.office.base.people.models import User, holding
from outfall.office.base.records import files
from outfall.office.base.records.audit import record
from outfall.office.base.records.models import StoredFile
from outfall.office.cases.permits import wording
from outfall.office.cases.permits.case_file import CaseFile
from outfall.office.cases.permits.facts import is_extraterritorial
from outfall.office.cases.permits.models import Case, Document, Entry
from outfall.ordinance.keys.clocks import CLOCKS
from outfall.ordinance.keys.enforcement import BOARDS


@dataclass(frozen=True)
class Section:
    heading: str
    items: Sequence[tuple[int, str]]
    citation: str = ""

    @classmethod
    def of(cls, heading: str, texts: Sequence[str], citation: str = "") -> "Section":
        return cls(heading, list(enumerate(texts, start=1)), citation)


LARGEST_ATTACHED_MB = 10
Part = Section | pdf.Block


def site_of(case: Case) -> str:
    project = case.project
    parcel = project.parcel_number and f"parcel {project.parcel_number}"
    named = "" if project.name.casefold() == project.address.casefold() else project.name
    return ", ".join(filter(None, (named, project.address, parcel)))


def on_letterhead(file: CaseFile, title: str, dated: date, parts: Sequence[Part]) -> bytes:
    office, blocks = file.office, []
    for part in parts:
        if not isinstance(part, Section):
            blocks.append(part)
        elif part.items:
            under = [pdf.paragraph(f"Under {part.citation}:")] if part.citation else []
            blocks += [pdf.heading(part.heading), *under, pdf.numbered(part.items)]
    logo = files.path_of(office.logo).read_bytes() if office.logo else None
    pack = f"rules version {file.ordinance.lineage[1]} ({file.ordinance.fingerprint})"
    foot = footer(f"{file.case.label}. Outfall {__version__}, {pack}")
    return pdf.render(
        title, dated, foot, blocks, pdf.letterhead(office.name, office.letterhead.splitlines(), logo)
    )


def _how_to_appeal(file: CaseFile, dated: date) -> str:
    """It names no board or time that is unconfirmed."""
    rules = file.ordinance.on(dated)
    boards, clock = rules.find(BOARDS), rules.find(CLOCKS["enforcement.appeal"])
    to = (
        f" to the {board_for(rules, is_extraterritorial(file.case.project))}"
        if boards and boards.basis != "unconfirmed"
        else ""
    )
    within = (
        f" within {clock.value.days} {clock.value.counted} days"
        if clock and clock.basis != "unconfirmed"
        else ""
    )
    ask = "Ask this office how." if within else "Ask this office how, and by when."
    return f"If you believe that this is in error, you may appeal{to}{within}. {ask}"


def _letter_pdf(file: CaseFile, kind: str, title: str, dated: date, parts: Sequence[Part], to: str) -> bytes:
    case, project, expires = file.case, file.case.project, file.standing.expires
    values = {
        "applicant": case.addressee.partition("\n")[0]
        or ("the applicant" if file.has_applicant else "the owner or occupant"),
        "project": project.name,
        "address": project.address,
        "place": project.address or project.name,
        "appeal": _how_to_appeal(file, dated),
        "number": case.label,
        "permit": KINDS[case.kind].lower(),
        "municipality": file.office.name,
        "date": long_date(dated),
        "expires": f"through {long_date(expires)}"
        if expires
        else "until notice that the work has passed its final inspection",
    }
    about = [
        to or case.addressee or "The owner or occupant",
        long_date(dated),
        f"{'Case' if file.is_permit and not file.has_applicant else KINDS[case.kind]} {case.label}\n{site_of(case)}",
    ]
    opening = [
        pdf.table(("To", "Date", "Case"), (3, 2, 4), [about]),
        *map(pdf.paragraph, wording.filled(kind, values)),
    ]
    under = f"{file.office.name} acts under {authority(case.kind, file.ordinance, dated)}."
    closing = [pdf.signature(file.office.signer, under)]
    return on_letterhead(file, title, dated, [*opening, *parts, *closing])


def write(
    file: CaseFile, by: User, kind: str, dated: date, parts: Sequence[Part], to: str = "", **more: Any
) -> Document:
    title = f"{KINDS[file.case.kind]} {file.case.label}" if kind == "issued" else wording.LETTERS[kind][0]
    name = f"{file.case.label} {wording.LETTERS[kind][0].lower()} {dated}.pdf"
    stored = files.store(by, name, _letter_pdf(file, kind, title, dated, parts, to))
    return record(
        by,
        f"Wrote: {title}",
        Document(case=file.case, kind=kind, title=title, file=stored, dated=dated, **more),
    )


def applicants_of(case: Case) -> list[str]:
    members = case.project.members.filter(removed=False, user__is_active=True).values_list(
        "user__email", flat=True
    )
    return list(dict.fromkeys(filter(None, [*members, case.project.email.lower()])))


def addressees_of(document: Document) -> list[str]:
    return list(dict.fromkeys(filter(None, [*applicants_of(document.case), document.details.get("copy_to")])))


def tell(
    case: Case, addresses: Sequence[str], what: str, key: str = "", attachment: StoredFile | None = None
) -> None:
    body = f"{KINDS[case.kind]} {case.label}, {case.project.name}\n\n{what}"
    for address in addresses:
        has_account = User.objects.filter(email=address, is_active=True).exists()
        page = f"\n\n{link(reverse('case', args=[case.pk]))}" if has_account else ""
        queue(
            address,
            f"{case.label}: {what.partition('. ')[0].rstrip('.')}",
            body + page,
            key=key,
            attachment=attachment,
        )


def reviewers() -> list[str]:
    return [person.email for person in holding("director", "reviewer")]


def inspectors() -> list[str]:
    return [person.email for person in holding("director", "inspector")]


def hand_over(file: CaseFile, by: User, document: Document, entry: Entry) -> None:
    """Ties a letter to its entry, which lets the applicant see it and any comments in it."""
    document.entry = entry
    record(by, f"Served: {document.title}", document)
    for comment in file.case.comments.filter(number__in=document.details.get("comments", ()), sent_on=None):
        comment.sent_on = entry.date
        record(by, "Sent a comment", comment)
    if not document.is_private:
        what = (
            f"{'Your permit is issued' if document.kind == 'issued' else document.title}. A copy is attached."
        )
        tell(file.case, addressees_of(document), what, attachment=document.file)
        if sheets := document.marked_up:
            attached = sheets.size <= LARGEST_ATTACHED_MB * MEGABYTE
            how = (
                "They are attached."
                if attached
                else "They are too large to attach, so open the case or ask the office."
            )
            tell(
                file.case,
                addressees_of(document),
                f"The marked-up sheets. {how}",
                attachment=sheets if attached else None,
            )


def serve(file: CaseFile, by: User, document: Document, day: date, how: str, proof: str = "") -> Entry:
    note = "\n".join(filter(None, (document.details.get("note"), f"Served {how}. {proof}".strip())))
    particulars = Particulars.from_stored(document.details.get("particulars", {}))
    entry = Entry.of(document.kind, day, particulars, note)
    file.enter(by, entry)
    document.served = True
    hand_over(file, by, document, entry)
    return entry


def withdraw_unserved(file: CaseFile, by: User, *kinds: str) -> None:
    """A letter that was written about an earlier state of the case must not be served on a later one."""
    for document in (d for d in file.case.unserved if not kinds or d.kind in kinds):
        document.withdrawn = True
        record(by, f"Withdrew: {document.title}", document)
        if not by.holds(*document.details["roles"]):
            what = f"An unserved letter is withdrawn. '{document.title}' was written before the plan changed."
            tell(file.case, reviewers(), what)
