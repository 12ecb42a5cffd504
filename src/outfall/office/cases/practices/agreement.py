"""The maintenance agreement, set out for signing and recording."""

from outfall.casework.state import authority
from outfall.core.days import short_date
from outfall.documents import pdf
from outfall.office.base.municipality.footer import footer
from outfall.office.base.web.forms import lines_of
from outfall.office.cases.permits import letters
from outfall.office.cases.permits.case_file import CaseFile
from outfall.office.cases.practices.models import Agreement
from outfall.ordinance.keys.enforcement import AGREEMENT

TITLE = "Stormwater maintenance agreement"
TO_FILL_IN = "_" * 24
ACKNOWLEDGMENT = (
    f"State of {TO_FILL_IN}, County of {TO_FILL_IN}. This agreement was acknowledged before me on {TO_FILL_IN} "
    f"by {TO_FILL_IN}, for {{party}}."
)


def _first_page(file: CaseFile, agreement: Agreement, county: str) -> pdf.Block:
    """What Wis. Stat. 59.43(2m) and (2s) ask to be named. What is not known is left to be filled in by hand."""
    office = file.office
    details = {
        "Grantor": agreement.party,
        "Grantee": office.name,
        "County in which the land lies": county or TO_FILL_IN,
        "Drafted by": office.name,
    }
    address = office.letterhead.splitlines() or [TO_FILL_IN] * 2
    return pdf.for_recording(
        details.items(), [office.name, *address], file.case.project.parcel_number or TO_FILL_IN
    )


def _signed_for(party: str) -> list[pdf.Block]:
    notary = ["Notary's signature", "Notary's name, printed, and when the commission expires"]
    return [
        pdf.with_the_next(
            pdf.signature(
                f"For {party}: signature, printed name and date", f"{party} agrees to these provisions."
            )
        ),
        pdf.seal(ACKNOWLEDGMENT.format(party=party), notary, "Notary's seal"),
    ]


def agreement_pdf(file: CaseFile, agreement: Agreement, county: str) -> bytes:
    provisions, village = file.rules.get(AGREEMENT), file.office.name
    # A deed should not cite a section whose text no one has checked.
    under = (
        authority(file.case.kind, file.ordinance, file.today)
        if provisions.basis == "unconfirmed"
        else provisions.citation
    )
    certifying = f"The responsible party certifies their condition every {agreement.certify_months} months."
    filled = {
        "facilities": lines_of(agreement.facilities),
        "schedule": [*lines_of(agreement.schedule), *([certifying] if agreement.certify_months else [])],
        "party": [", ".join([agreement.party, *lines_of(agreement.mailing_address)])],
    }
    parts = [
        pdf.paragraph(
            f"This agreement is between {village} and {agreement.party}, under {under}. It is to be "
            "recorded with the county's Register of Deeds as a deed restriction, "
            "and binds all later owners of the land."
        ),
        *(
            [pdf.paragraph("Draft: its provisions are not confirmed as this municipality's own.")]
            if provisions.basis != "ordinance"
            else []
        ),
        pdf.table(
            ("Site", "Legal description"), (2, 3), [[letters.site_of(file.case), agreement.legal_description]]
        ),
    ]
    for number, (name, text) in enumerate(provisions.value.items(), start=1):
        parts += [pdf.numbered([(number, text)]), *([pdf.bullets(filled[name])] if filled.get(name) else ())]
    for name in (name for name in filled if name not in provisions.value):
        parts += [pdf.heading(name.capitalize()), pdf.bullets(filled[name])]
    parts += [*_signed_for(agreement.party), *_signed_for(village)]
    foot = footer(f"{TITLE}, {file.case.label}, drafted {short_date(file.today)}")
    return pdf.render(TITLE, file.today, foot, parts, _first_page(file, agreement, county))
