from outfall.office.inspections import acis

JOBS = {acis.fetch_if_due: 60}
