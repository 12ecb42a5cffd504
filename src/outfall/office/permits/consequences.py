"""Brings a case's other records into line with its history, after every action."""

from outfall.office.enforcement import bills
from outfall.office.guarantees import ledger
from outfall.office.people.models import User
from outfall.office.permits.case_file import CaseFile
from outfall.office.practices import inventory
from outfall.office.practices.models import Allotment, Practice
from outfall.office.records.audit import record


def _struck_records(file: CaseFile, by: User) -> None:
    for inspection in file.case.inspections.filter(struck_out=False, entry__number__in=file.struck):
        inspection.struck_out = True
        record(by, "Struck out an inspection", inspection)
    for agreement in file.case.agreements.filter(entry__number__in=file.struck):
        agreement.entry, agreement.recorded_on, agreement.recording_number = None, None, ""
        record(by, "Struck out an agreement's recording", agreement)


def _determinations(file: CaseFile, by: User) -> None:
    """One that rests on a waiver or on room at a facility holds only while that does."""
    standing = {f"waiver {waiver.number}" for waiver in file.standing.waivers if waiver.granted}
    for allotment in Allotment.objects.filter(charge__case=file.case).select_related("charge"):
        if allotment.given_up != (withdrawn := file.standing.status == "withdrawn"):
            allotment.given_up = withdrawn
            record(by, "Changed an allotment with its case", allotment)
        if not (allotment.given_up or allotment.charge.cancelled_because):
            standing.add(f"allotment {allotment.pk}")
    for row in file.case.determinations.exclude(rests_on=""):
        if row.void == (row.rests_on in standing):
            row.void = not row.void
            record(by, "Voided a decision" if row.void else "Gave effect to a decision", row)


def _retirement(file: CaseFile, by: User) -> None:
    for practice in Practice.objects.filter(upkeep=file.case):
        if practice.retired_on != (day := file.standing.last("retired")):
            practice.retired_on = day
            record(by, "Retired a practice" if day else "Restored a practice", practice)


def follow(file: CaseFile, by: User) -> None:
    if file.struck:
        _struck_records(file, by)
    bills.follow(file, by)
    ledger.follow(file, by)
    if file.is_upkeep:
        _retirement(file, by)
    else:
        _determinations(file, by)
        inventory.close_out(file, by)
