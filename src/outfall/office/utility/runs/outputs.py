"""The files that leave the office: a run's roll, a billing system's layout, and statements."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

from django.db.models import QuerySet

from outfall.billing.owners import name_key
from outfall.core.errors import refusal
from outfall.core.money import dollars, in_dollars
from outfall.documents import pdf
from outfall.documents.statements import Item, Statement, Terms, statements
from outfall.formats.rolls.export import export
from outfall.formats.rolls.layout import Layout, load_layout, shipped_layouts
from outfall.formats.rolls.write import write_roll
from outfall.formats.table_writer import Page, csv_bytes
from outfall.office.base.mail.outbox import link
from outfall.office.base.municipality.footer import footer
from outfall.office.base.municipality.models import municipality
from outfall.office.base.municipality.pack import office_has
from outfall.office.base.records import files
from outfall.office.base.records.models import StoredFile
from outfall.office.runtime.database import bulk
from outfall.office.runtime.headers import THIS_COMPUTER
from outfall.office.runtime.jobs.queue import Job
from outfall.office.utility.books import lines_in
from outfall.office.utility.models import Adjustment, Bill, Output, Run
from outfall.office.utility.runs.runs import entries_of, roll_of

STATEMENTS_A_FILE = 500
REDRAFTED = "The draft changed meanwhile. Ask for the file again."
KINDS = {
    "layout": "A file for the billing system",
    "statements": "Statements to print",
    "xlsx": "The roll as a workbook",
    "csv": "The roll as CSV",
    "json": "The roll as JSON",
}


def letterhead() -> pdf.Block:
    office = municipality()
    logo = files.path_of(office.logo).read_bytes() if office.logo else None
    return pdf.letterhead(office.name, office.letterhead.splitlines(), logo)


def layout_of(choice: str) -> Layout:
    """A shipped layout's name, or the key of a stored file."""
    if choice in shipped_layouts():
        return load_layout(choice)
    file = StoredFile.objects.get(pk=int(choice))
    with files.on_disk(file.name, files.path_of(file).read_bytes()) as path:
        return load_layout(str(path))


def adjustments_table(adjustments: QuerySet[Adjustment]) -> bytes:
    names = (
        "parcel__parcel_id",
        "account",
        "owner",
        "run__first_day",
        "run__last_day",
        "on",
        "reason",
        "refund",
    )
    found = adjustments.filter(struck_out=False).order_by("pk").values_list("cents", *names)
    headings = (
        "parcel_id",
        "account",
        "owner",
        "first_day",
        "last_day",
        "made_on",
        "reason",
        "refund",
        "amount",
    )
    return csv_bytes(Page(headings, ([*rest, in_dollars(cents)] for cents, *rest in found.iterator())))


def _adjustment(made: Adjustment) -> Item:
    return Item(f"Adjustment for {made.run.period}", made.reason, in_dollars(made.cents))


def _about(number: str, address: str, account: str) -> str:
    return "\n".join(filter(None, (f"Parcel {number}", address, account and f"Account {account}")))


def statements_of(run: Run, bills: QuerySet[Bill], carried: QuerySet[Adjustment]) -> Iterator[Statement]:
    """One for each account of each parcel that owes. An adjustment for a former owner goes to them alone."""
    extra = defaultdict[tuple[int, str, str], list[Adjustment]](list)
    for made in carried.filter(struck_out=False).select_related("run", "parcel").order_by("pk"):
        now = made.parcel.as_numbered_now().pk
        key = now if now != made.parcel_id and bills.filter(parcel=now).exists() else made.parcel_id
        extra[key, made.account, name_key(made.owner)].append(made)
    keys = list(bills.exclude(parcel=None).order_by("number", "pk").values_list("pk", flat=True))
    for batch in bulk.batches(keys, 500):
        chosen = Bill.objects.filter(pk__in=batch).select_related("parcel").prefetch_related("parcel__sales")
        for bill in chosen.defer("rows", "parcel__outline").order_by("number", "pk"):
            assert bill.parcel
            parcel, items = bill.parcel, defaultdict[str, list[Item]](list)
            owner, address = parcel.owner_on(run.last_day)
            lines = lines_in(entries_of(bill))
            for line in lines:
                for account, part in line.accounts or (("", line.charge),):
                    what = f"Stormwater charge{f', unit {line.unit}' if line.unit else ''}"
                    share = f". This account's share is {dollars(part)}" if part != line.charge else ""
                    items[account] += [Item(what, f"{line.arithmetic}{share}.", part)] if part else []
            for account, own in items.items():
                own += map(_adjustment, extra.pop((parcel.pk, account, name_key(owner)), ()))
                # Where several accounts pay, the office does not know whose each one is.
                to = f"{owner or 'The owner'}\n{address or parcel.address}"
                to = f"The holder of account {account}\n{parcel.address}" if len(items) > 1 else to
                if own:
                    yield Statement(
                        to, _about(parcel.parcel_id, parcel.address, account), own, lines[0].citation
                    )
    for (_, account, _), left in extra.items():
        parcel, to = left[-1].parcel, f"{left[-1].owner or 'The owner'}\n{left[-1].mailing_address}"
        yield Statement(to, _about(parcel.parcel_id, parcel.address, account), list(map(_adjustment, left)))


def terms_of(options: dict[str, Any]) -> Terms:
    due = options.get("due")
    return Terms(date.fromisoformat(due) if due else None, options.get("how_to_pay", ""))


def last_terms(outputs: QuerySet[Output]) -> Terms:
    """Those of the latest statements that were made."""
    made = outputs.filter(kind="statements", state="done").order_by("pk").last()
    return terms_of(made.options if made else {})


def statements_pdf(run: Run, listed: Iterable[Statement], terms: Terms) -> bytes:
    ways = (
        ", dispute this charge or apply for a credit"
        if office_has()["credits"]
        else " or dispute this charge"
    )
    public = link("/public/")
    how = "ask this office." if urlsplit(public).hostname in THIS_COMPUTER else f"go to {public}"
    closing = f"To see what was measured{ways}, {how}"
    mark = f"Run {run.pk}. Outfall {run.facts['engine_version']}, rules version {run.facts['ordinance_fingerprint']}"
    return statements(
        list(listed), letterhead(), run.period, run.approved_on or run.last_day, terms, closing, footer(mark)
    )


def _statements(job: Job[Output], stem: str) -> tuple[str, bytes, list[str]]:
    run, parts, count, total = job.item.run, list[bytes](), 0, in_dollars(0)
    for batch in bulk.batches(statements_of(run, run.bills.all(), run.carried.all()), STATEMENTS_A_FILE):
        job.progress("Setting statements", min(count / max(run.line_count, 1), 1))
        parts.append(statements_pdf(run, batch, terms_of(job.item.options)))
        count, total = count + len(batch), total + sum(statement.total for statement in batch)
    if not parts:
        raise refusal("Nobody owes anything in this run.")
    notes = [f"Statements: {count:,}. Their total is {dollars(total)}, with adjustments."]
    if len(parts) == 1:
        return f"{stem} statements.pdf", parts[0], notes
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for number, part in enumerate(parts, 1):
            archive.writestr(f"statements {number:03}.pdf", part)
    return f"{stem} statements.zip", buffer.getvalue(), notes


def _in_layout(item: Output, stem: str) -> tuple[str, bytes, list[str]]:
    run, layout = item.run, layout_of(item.options["layout"])
    earlier = roll_of(run.previous) if item.options.get("changes") and run.previous else None
    data, totals = export(roll_of(run), layout, item.options.get("settings", {}), earlier)
    notes = [
        f"Records: {totals.record_count:,}. ERUs: {totals.total_eru:,}. Total: {dollars(totals.total_charge)}."
    ]
    if earlier:
        notes.append(
            f"Unchanged, and not written: {totals.unchanged_count:,}, {dollars(totals.unchanged_charge)}."
        )
    if totals.withheld_charge:
        notes.append(
            f"Not written, since part of the record is newly held: {dollars(totals.withheld_charge)}."
        )
    if count := run.carried.filter(struck_out=False).count():
        notes.append(f"Refunds and back bills, in a file of their own on the run's page: {count:,}.")
    if totals.held_rows:
        notes.append(f"Held rows, which are not in the file: {totals.held_rows:,}.")
    return (
        f"{stem} {'changes' if earlier else 'charges'}.{'csv' if layout.kind == 'csv' else 'txt'}",
        data,
        notes,
    )


def _roll(item: Output, stem: str) -> tuple[str, bytes, list[str]]:
    with TemporaryDirectory() as folder:
        write_roll(roll_of(item.run), path := Path(folder) / f"roll.{item.kind}", {"notes": []}, None)
        return f"{stem} roll.{item.kind}", path.read_bytes(), []


def write(job: Job[Output]) -> None:
    item = job.item
    job.progress("Writing")
    stem = f"{'DRAFT ' if item.run.state != 'approved' else ''}{item.run.first_day}"
    if item.run.task or item.run.state not in ("draft", "approved"):
        raise refusal(REDRAFTED)
    if item.kind == "statements":
        name, content, item.notes = _statements(job, stem)
    else:
        name, content, item.notes = _in_layout(item, stem) if item.kind == "layout" else _roll(item, stem)
    with job.finishing("Exported a run", "done"):
        if not Run.objects.filter(pk=item.run_id, version=item.run.version).exists():
            raise refusal(REDRAFTED)
        item.file = files.store(item.by, name, content)
