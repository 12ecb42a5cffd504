from outfall.office.permits import summaries

# So that the first page of the morning need not replay every open case.
JOBS = {summaries.refresh: 30}
