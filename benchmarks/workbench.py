"""The time to answer an edit in the workbench. Run as `python -m benchmarks.workbench`."""

import platform
import statistics
import sys
import tempfile
import threading
import time
from pathlib import Path

import requests

from benchmarks.season import full_site
from outfall.core.plain import plain
from outfall.office.runtime import server
from outfall.office.runtime.folder import Folder
from tests import sites

TARGET_MS = 300
EDITS = 40


def _signed_in_with_the_site(url):
    from django.conf import settings
    from django.test import Client

    from outfall.office.base.municipality.models import Municipality
    from outfall.office.base.people.models import User
    from outfall.office.workbench import designs
    from outfall.office.workbench.models import Design

    Municipality(pk=1, pack="denmark-wi").save()
    user = User.objects.create(email="engineer@demo.invalid", name="Engineer", roles=["applicant"])
    design = designs.start(Design(owner=user), plain(full_site()))
    client, browser = Client(), requests.Session()
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    browser.trust_env = False
    browser.cookies.set(settings.SESSION_COOKIE_NAME, client.cookies[settings.SESSION_COOKIE_NAME].value)
    browser.get(f"{url}/workbench/{design.pk}/", timeout=300).raise_for_status()
    browser.headers["X-CSRFToken"] = browser.cookies[settings.CSRF_COOKIE_NAME]
    return browser, f"{url}/workbench/{design.pk}/live/"


def _edits_ms(browser, live, part, key, first):
    """Each edit is a new value, and each answer must hold new findings and plots."""
    times, plots, cpu_s = [], set(), time.process_time()
    for step in range(EDITS):
        start = time.perf_counter()
        answer = browser.post(
            f"{live}?part={part}", {f"f.{part}.{key}": f"{first * (1 + step / 100):.4f}"}, timeout=60
        )
        html = answer.json()["html"]
        times.append(1000 * (time.perf_counter() - start))
        assert all(
            words in html for words in ("Suspended solids", "Section of", "Hydrographs at", "Network after")
        )
        plots.add(html[html.index('id="plots"') :])
    assert len(plots) == EDITS
    return sorted(times), 1000 * (time.process_time() - cpu_s) / EDITS


def _review_ms():
    site, times = full_site(), []
    for _ in range(EDITS):
        start = time.perf_counter()
        sites.review_of(site)
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def main():
    print(f"Python {platform.python_version()} on {platform.machine()}. Ten catchments and three practices.")
    listener = server.listen("127.0.0.1", 0)  # it stays open until the process ends, as the server does
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        folder, url = Folder.at(Path(home) / "office"), f"http://127.0.0.1:{listener.getsockname()[1]}"
        folder.create()
        server.open_office(folder, url)
        server.migrate(folder)
        threading.Thread(target=server.serve, args=(listener, False), daemon=True).start()
        browser, live = _signed_in_with_the_site(url)
        results = {
            "A cover's area": _edits_ms(browser, live, "post.catchments.3", "covers.1.area_sqft", 0.25),
            "A pond's orifice": _edits_ms(browser, live, "post.practices.1", "outlets.0.diameter_in", 4),
        }
        print(f"The review alone, with no page: median {_review_ms():.0f} ms")
    for name, (times, cpu_ms) in results.items():
        met = "met" if times[-1] < TARGET_MS else "MISSED"
        print(
            f"{name}: median {statistics.median(times):.0f} ms, slowest of {EDITS} {times[-1]:.0f} ms ({met})"
        )
        print(f"  Processor time, server and client together: mean {cpu_ms:.0f} ms")
    return 0 if all(times[-1] < TARGET_MS for times, _ in results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
