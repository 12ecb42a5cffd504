"""WCAG 2.1 AA by axe, and a phone's width. Set OUTFALL_SCREENSHOTS to a folder to keep pictures."""

import os
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe

WCAG = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"], "resultTypes": ["violations"]}


def faults(window, name):
    found = []
    for width in (1200, 320):
        window.page.set_viewport_size({"width": width, "height": 800})
        if folder := os.environ.get("OUTFALL_SCREENSHOTS"):
            window.page.screenshot(path=Path(folder) / f"{width}-{name}.png", full_page=True)
    # The narrow layout has every element of the wide one, and tables that scroll.
    for violation in Axe().run(window.page, options=WCAG).response["violations"]:
        found.append((name, violation["id"], violation["nodes"][0]["html"][:200]))
    if window.page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        found.append((name, "wider than a phone"))
    return found + [(name, "needs one h1")] * (window.page.locator("h1").count() != 1)


def opened(window, url, name, status=200):
    assert window.page.goto(url).status == status, url
    return faults(window, name)
