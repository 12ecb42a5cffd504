from outfall.office.guarantees import holding

JOBS = {holding.warn: 600}
