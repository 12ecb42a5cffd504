"""The office's main pages under load, in the demo's village and in a city. Run as `python -m benchmarks.office`."""

import argparse
import http.client
import json
import platform
import random
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

TARGET_MS, MOST_TIMES = 200, 2
CLIENTS = 10
SIZE = {"parcels": 100_000, "cases": 10_000, "inspections": 100_000}


def main_pages():
    """The same records in both offices, and lists that grow with them."""
    from outfall.office.inspections.models import Inspection
    from outfall.office.permits.models import Case
    from outfall.office.practices.models import Practice
    from outfall.office.utility.models import Run

    case, run = (
        Case.objects.get(project__name="Hillside grading"),
        Run.objects.filter(state="approved").latest("pk"),
    )
    return {
        "What is due": "/",
        "Cases": "/cases/",
        "Cases, searched": "/cases/?q=birch",
        "A case": f"/cases/{case.pk}/",
        "Enforcement": "/cases/enforcement/",
        "Sites to visit": "/inspections/",
        "The inspection form": f"/inspections/visit/{case.pk}/",
        "Inspections made": "/inspections/made/",
        "An inspection": f"/inspections/{Inspection.objects.filter(case=case).earliest('pk').pk}/",
        "Practices": "/practices/",
        "A practice": f"/practices/{Practice.objects.get(name='Depot pond').pk}/",
        "Parcels": "/parcels/",
        "Parcels, searched": "/parcels/?q=birch",
        "A parcel": f"/parcels/{case.project.parcel.pk}/",
        "Billing": "/billing/",
        "A run's bills": f"/billing/runs/{run.pk}/bills/",
        "Public lookup": "/public/parcels/?q=215+birch",
        "A public parcel": f"/public/parcels/{case.project.parcel.pk}/",
    }


def prepare(path, city):
    """In a process of its own, since Django opens one office. It prints the pages and a session, then serves."""
    from outfall.office import server
    from outfall.office.folder import Folder

    folder = Folder.at(path)
    new = not folder.has_records
    if new:
        folder.create()
    server.open_office(folder)
    server.migrate(folder)

    from django.conf import settings
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from benchmarks.office_city import grow
    from outfall.office.demo.village import build_if_empty
    from outfall.office.people.models import User

    build_if_empty()
    if city and new:
        grow(**SIZE)
    client, pages = Client(headers={"Host": "127.0.0.1"}), {}
    client.force_login(User.objects.get(name="Demo director"), "django.contrib.auth.backends.ModelBackend")
    for name, address in main_pages().items():
        client.get(address)
        with CaptureQueriesContext(connection) as queries:
            client.get(address)
        pages[name] = (address, len(queries))
    cookie = settings.SESSION_COOKIE_NAME
    listener = server.listen("127.0.0.1", 0)
    about = {
        "pages": pages,
        "cookie": f"{cookie}={client.cookies[cookie].value}",
        "port": listener.getsockname()[1],
    }
    print(json.dumps(about), flush=True)
    server.serve(
        listener, worker=False
    )  # its first backup and reminders would fall on some pages and not others


@contextmanager
def served(path, city):
    command = [sys.executable, "-m", "benchmarks.office", "--prepare", path, *["--city"] * city]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield json.loads(process.stdout.readline())
        finally:
            process.kill()


def browse(office, names, pause_s=0.0, seed=0):
    """Each page's name, its milliseconds, and whether it came whole."""
    draw, found = random.Random(seed), []
    with closing(http.client.HTTPConnection("127.0.0.1", office["port"], timeout=120)) as connection:
        for name in names:
            time.sleep(pause_s and draw.expovariate(1 / pause_s))
            start = time.perf_counter()
            connection.request("GET", office["pages"][name][0], headers={"Cookie": office["cookie"]})
            answer = connection.getresponse()
            whole = answer.read().rstrip().endswith(b"</html>") and answer.status == 200
            found.append((name, 1000 * (time.perf_counter() - start), whole))
    return found


def crowd(office, rounds, pause_s):
    names = list(office["pages"]) * rounds
    with ThreadPoolExecutor(CLIENTS) as pool:
        visits = pool.map(
            lambda n: browse(office, random.Random(n).sample(names, len(names)), pause_s, n), range(CLIENTS)
        )
        found = [row for visit in visits for row in visit]
    return statistics.quantiles([ms for _, ms, _ in found], n=20)[-1], sum(not whole for *_, whole in found)


def compare(village, city):
    print(f"{'One client: median ms, and queries':36}{'village':>12}{'city':>12}")
    met, totals = True, [0.0, 0.0]
    for name in village["pages"]:
        times = [[], []]
        for turn in range(7):  # in turns, so that a busy machine slows both alike
            for own, office in zip(times, (village, city), strict=True):
                own += [ms for _, ms, _ in browse(office, [name])] * (turn > 1)
        small, large = map(statistics.median, times)
        few, many = (office["pages"][name][1] for office in (village, city))
        totals = [totals[0] + small, totals[1] + large]
        met &= large <= MOST_TIMES * small
        print(f"{name:36}{small:8.1f}{few:4}{large:8.1f}{many:4}{large / small:6.1f} times")
    print(f"{'All of them':36}{totals[0]:8.1f}{'':4}{totals[1]:8.1f}{'':4}{totals[1] / totals[0]:6.1f} times")
    for how, rounds, pause_s in (("a second between pages", 1, 1.0), ("no pause", 1, 0.0)):
        (small, failed), (large, more) = (crowd(office, rounds, pause_s) for office in (village, city))
        met &= large < TARGET_MS and large <= MOST_TIMES * small and not failed + more
        print(
            f"{CLIENTS} clients, {how}: 95th percentile {small:.0f} ms and {large:.0f} ms, {failed + more} errors"
        )
    return met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep both offices for the next run")
    parser.add_argument("--prepare", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--city", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.prepare:
        return prepare(options.prepare, options.city)
    print(
        f"{platform.processor() or platform.machine()}, Python {platform.python_version()}, the city: {SIZE}"
    )
    with ExitStack() as stack:
        home = options.keep or Path(
            stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        )
        offices = [
            stack.enter_context(served(str(home / name), name == "city")) for name in ("village", "city")
        ]
        met = compare(*offices)
    print(
        f"Targets: under {TARGET_MS} ms, and at most {MOST_TIMES} times the village's.",
        "Met." if met else "Not all met.",
    )
    return not met


if __name__ == "__main__":
    sys.exit(main())
