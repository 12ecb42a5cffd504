"""The background work: mail, reminders and the daily backup. Each job is safe to run again."""

import logging
import threading
import time
from collections.abc import Callable
from datetime import timedelta

from django.contrib.sessions.models import Session
from django.db import connection
from django.utils import timezone

from outfall.office.mail.outbox import send_due
from outfall.office.municipality.daily_backup import back_up_if_due
from outfall.office.municipality.models import municipality
from outfall.office.permits.reminders import queue_reminders
from outfall.office.records.models import Submission
from outfall.office.web.apps import from_each_app

TICK_S = 5
log = logging.getLogger("django.outfall.worker")


def _remind() -> None:
    if municipality().has_pack:
        queue_reminders()


def _tidy() -> None:
    Session.objects.filter(expire_date__lt=timezone.now()).delete()
    Submission.objects.filter(at__lt=timezone.now() - timedelta(days=7)).delete()


# Each job, and the seconds between its runs.
JOBS: dict[Callable[[], None], int] = {_remind: 600, send_due: TICK_S, back_up_if_due: 300, _tidy: 3600}
JOBS |= {job: seconds for jobs in from_each_app("jobs", "JOBS") for job, seconds in jobs.items()}


def work(stop: threading.Event) -> None:
    next_run = dict.fromkeys(JOBS, 0.0)
    while not stop.is_set():
        for job, interval in JOBS.items():
            if time.monotonic() >= next_run[job]:
                next_run[job] = time.monotonic() + interval
                try:
                    job()
                except Exception:  # one job's failure must not stop the others
                    log.exception("A background job failed, and will be tried again.")
        connection.close()
        stop.wait(TICK_S)
