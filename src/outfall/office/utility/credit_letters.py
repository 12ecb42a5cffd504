"""The written decision on a credit."""

from outfall.documents import pdf
from outfall.office.base.mail.outbox import queue
from outfall.office.base.municipality.footer import footer
from outfall.office.base.municipality.models import municipality
from outfall.office.base.people.models import User
from outfall.office.base.records import files
from outfall.office.base.records.audit import record
from outfall.office.utility import wording
from outfall.office.utility.models import Credit
from outfall.office.utility.runs.outputs import letterhead


def tell(by: User, credit: Credit, title: str, decision: str) -> None:
    """Keeps a letter to print among the credit's files, and e-mails its words if there is an address."""
    office, parcel = municipality(), credit.parcel
    today = office.today()
    to = f"{credit.applicant or parcel.owner or 'The owner'}\n{parcel.mailing_address or parcel.address}"
    about = [to.replace("\r", "").strip(), wording.day(today), f"{parcel}\n{parcel.address}"]
    reasons = list(map(pdf.paragraph, filter(None, credit.reasons.splitlines())))
    blocks = [
        pdf.table(("To", "Date", "Parcel"), (4, 2, 3), [about]),
        pdf.paragraph(decision),
        *([pdf.heading("Reasons"), *reasons] if reasons else []),
        pdf.signature(office.signer),
    ]
    content = pdf.render(title, today, footer(f"Parcel {parcel}"), blocks, letterhead())
    credit.file_ids = [*credit.file_ids, files.store(by, f"{title} {today}.pdf", content).pk]
    record(by, "Wrote the letter on a credit", credit)
    queue(credit.email, f"{title}: parcel {parcel}", f"{decision}\n\n{credit.reasons}")
