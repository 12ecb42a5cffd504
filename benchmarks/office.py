"""The office's main pages under load, in the demo's village and in a city. Run as `python -m benchmarks.office`."""

import argparse
import http.client
import os
import platform
import random
import re
import secrets
import statistics
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from urllib.parse import urlencode

from benchmarks.office_servers import CLIENTS, SIZE, served

TARGET_MS, MOST_TIMES = 200, 2
CHANGE_EVERY_S = 1


def _connect(office, client):
    port = office["ports"][client % len(office["ports"])]
    return closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120))


def browse(office, names, pause_s=0.0, client=0):
    """Each page's milliseconds, and whether it came whole."""
    draw, found = random.Random(client), []
    with _connect(office, client) as connection:
        for name in names:
            time.sleep(pause_s and draw.expovariate(1 / pause_s))
            start = time.perf_counter()
            connection.request("GET", office["pages"][name][0], headers={"Cookie": office["cookies"][client]})
            answer = connection.getresponse()
            whole = answer.read().rstrip().endswith(b"</html>") and answer.status == 200
            found.append((1000 * (time.perf_counter() - start), whole))
    return found


def change(office):
    """Logs an inspection through its form, and says whether it was saved."""
    token = secrets.token_hex(16)
    headers = {"Cookie": f"{office['cookies'][CLIENTS]}; csrftoken={token}"}
    with _connect(office, CLIENTS) as connection:
        connection.request("GET", office["form"], headers=headers)
        version = re.search(rb'name="version" value="(\d+)', connection.getresponse().read())
        form = {"csrfmiddlewaretoken": token, "version": version and version[1], "note": "Invented"}
        headers["Content-Type"] = "application/x-www-form-urlencoded"
        connection.request("POST", office["form"], urlencode(form), headers)
        return connection.getresponse().status == 302


def _keep_changing(office, done):
    saved = []
    while not done.wait(CHANGE_EVERY_S):
        saved.append(change(office))
    return saved


def crowd(office, rounds, pause_s):
    """The median, the 95th percentile and the errors, while someone else keeps making changes."""
    names, done = list(office["pages"]) * rounds, threading.Event()
    with ThreadPoolExecutor(CLIENTS + 1) as pool:
        changes = pool.submit(_keep_changing, office, done)
        try:
            visits = pool.map(
                lambda n: browse(office, random.Random(n).sample(names, len(names)), pause_s, n),
                range(CLIENTS),
            )
            times, whole = zip(*(row for visit in visits for row in visit), strict=True)
        finally:
            done.set()
    errors = [*whole, *changes.result()].count(False)
    return statistics.median(times), statistics.quantiles(times, n=20)[-1], errors


def one_at_a_time(village, city):
    print(
        f"{'One client, just after a change: median ms, and queries':56}\n{'':30}{'village':>12}{'city':>12}"
    )
    met = True
    for name in village["pages"]:
        times = [[], []]
        for _ in range(7):  # in turns, so that a busy machine slows both alike
            for own, office in zip(times, (village, city), strict=True):
                met &= change(office)
                ((ms, whole),) = browse(office, [name])
                met &= whole
                own.append(ms)
        small, large = map(statistics.median, times)
        few, many = (office["pages"][name][1] for office in (village, city))
        met &= large <= MOST_TIMES * small and many <= few
        print(f"{name:30}{small:8.1f}{few:4}{large:8.1f}{many:4}{large / small:6.1f} times")
    return met


def all_at_once(village, city):
    met = True
    for how, rounds, pause_s in (("no pause", 5, 0.0), ("a second between pages", 2, 1.0)):
        found = [crowd(office, rounds, pause_s) for office in (village, city)]
        (_, small, failed), (_, large, more) = found
        met &= large < TARGET_MS and large <= MOST_TIMES * small and not failed + more
        for name, (median, slow, errors) in zip(("village", "city"), found, strict=True):
            print(
                f"{CLIENTS} clients, {how}, {name}: median {median:.0f} ms, "
                f"95th percentile {slow:.0f} ms, {errors} errors"
            )
    return met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep both offices for the next run")
    parser.add_argument(
        "--postgresql", metavar="URL", help="a server in which it may make and drop databases"
    )
    parser.add_argument("--processes", type=int, default=os.cpu_count(), help="web processes")
    options = parser.parse_args()
    os.environ.pop("OUTFALL_DATABASE_URL", None)
    print(
        f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, the city: {SIZE}"
    )
    with ExitStack() as stack:
        home = options.keep or Path(
            stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        )
        offices = [
            stack.enter_context(served(home / name, options.postgresql, options.processes))
            for name in ("village", "city")
        ]
        for office in offices:
            for client in range(CLIENTS):  # each process, and each of its threads, has served before
                browse(office, office["pages"], client=client)
        met = all_at_once(*offices) & one_at_a_time(*offices)
    verdict = "Met." if met else "Not all met."
    print(f"Targets: under {TARGET_MS} ms, and at most {MOST_TIMES} times the village's. {verdict}")
    return not met


if __name__ == "__main__":
    sys.exit(main())
