"""The background work. Each job is safe to run again, and runs in one process at a time."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import connection
from django.utils import timezone

from outfall.office.database.address import postgresql
from outfall.office.mail.outbox import send_due
from outfall.office.municipality.daily_backup import back_up_if_due
from outfall.office.municipality.models import municipality
from outfall.office.permits.reminders import queue_reminders
from outfall.office.records.files import forget_unfinished
from outfall.office.records.models import Submission
from outfall.office.web.apps import from_each_app

TICK_S = 1
log = logging.getLogger("django.outfall.worker")


def _remind() -> None:
    if municipality().has_pack:
        queue_reminders()


def _tidy() -> None:
    Session.objects.filter(expire_date__lt=timezone.now()).delete()
    Submission.objects.filter(at__lt=timezone.now() - timedelta(days=7)).delete()
    forget_unfinished()


# Each job, and the seconds between its runs.
JOBS: dict[Callable[[], None], int] = {_remind: 600, send_due: 5, back_up_if_due: 300, _tidy: 3600}
JOBS |= {job: seconds for jobs in from_each_app("jobs", "JOBS") for job, seconds in jobs.items()}


@contextmanager
def turn_at(name: str) -> Iterator[bool]:
    """Whether no other process is at this work. If one is killed, PostgreSQL frees its turn."""
    if not settings.FOLDER.on_postgresql:
        yield True  # an office on SQLite has one worker
        return
    with postgresql() as own:
        yield own.execute("SELECT pg_try_advisory_lock(1, hashtext(%s))", [name]).fetchone()[0]


def run(job: Callable[[], None]) -> None:
    try:
        with turn_at(f"{job.__module__}.{job.__qualname__}") as mine:
            if mine:
                job()
    except Exception:  # one job's failure must not stop the others
        log.exception("A background job failed, and will be tried again.")
    finally:
        connection.close()


def work(stop: threading.Event) -> None:
    next_run = dict.fromkeys(JOBS, 0.0)
    while not stop.is_set():
        for job, interval in JOBS.items():
            if time.monotonic() >= next_run[job]:
                next_run[job] = time.monotonic() + interval
                run(job)
        stop.wait(TICK_S)
