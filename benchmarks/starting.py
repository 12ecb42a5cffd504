"""Opening the demo, and replaying a long case. Run as `python -m benchmarks.starting`, on Linux or macOS."""

import os
import resource
import subprocess
import sys
import tempfile
import timeit
from datetime import date, timedelta
from pathlib import Path

from outfall.casework.events import Event
from outfall.casework.particulars import NONE
from outfall.casework.standing import replay
from outfall.ordinance.loader import load_ordinance

ROOT, RELEASED = Path(__file__).parents[1], "83356f8"  # 0.3.0
START = date(2026, 1, 5)


def demo_seconds(source):
    """Processor time until the demo of the code in that folder gives its address."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with tempfile.TemporaryDirectory() as folder:
        command = ["outfall", "demo", "--data", f"{folder}/demo", "--port", "0", "--no-browser", "--json"]
        with subprocess.Popen(
            [sys.executable, "-m", *command],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": str(source)},
        ) as demo:
            assert demo.stdout.readline()
            demo.terminate()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def beside_the_release():
    """Each one's fastest of four, taken in turns."""
    with tempfile.TemporaryDirectory() as folder:
        released = subprocess.run(
            ["git", "archive", RELEASED, "src"], capture_output=True, check=True, cwd=ROOT
        )
        subprocess.run(["tar", "-x", "-C", folder], input=released.stdout, check=True)
        turns = [(demo_seconds(ROOT / "src"), demo_seconds(f"{folder}/src")) for _ in range(4)]
    return map(min, zip(*turns, strict=True))


def replay_seconds(count, ordinance):
    """An invented site that is inspected many times a day, so that its permit lasts."""
    log = [(START, kind) for kind in ("received", "complete", "approved", "issued", "work_started")]
    log += [(START + timedelta(1 + 150 * number // count), "inspected") for number in range(count)]
    events = [Event("erosion", day, kind, NONE, place, place) for place, (day, kind) in enumerate(log, 1)]
    return min(timeit.repeat(lambda: replay("erosion", events, ordinance, log[-1][0]), number=1, repeat=5))


if __name__ == "__main__":
    ours, released = beside_the_release()
    print(f"The demo opens in {ours:.1f} s of processor time, {ours / released:.2f} of 0.3.0's (target 0.5)")
    pack = load_ordinance("prairie-du-sac-wi")
    print(
        f"Ten times the events take {replay_seconds(3000, pack) / replay_seconds(300, pack):.1f} times as long"
    )
