from outfall.office.permits import other_permits, summaries

JOBS = {
    summaries.refresh: 30,  # so that the first page of the morning need not replay every open case
    other_permits.look_again: 3600,
}
