"""Run Outfall, or with `test` its tests, in a private environment that is made on first use."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("Outfall needs Python 3.11 or later.")

root = Path(__file__).resolve().parent
home = root / ".venv"
python = home / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
testing = sys.argv[1:2] == ["test"]
pins = root / ("requirements-dev.txt" if testing else "requirements.txt")
wanted = hashlib.sha256(pins.read_bytes() + (root / "pyproject.toml").read_bytes() + bytes(root)).hexdigest()
stamp = home / f"{pins.stem}.installed"
pip = ("pip", "install", "-q", "--disable-pip-version-check")


def ran(*words: object) -> bool:
    return subprocess.call([python, "-m", *map(str, words)], stdout=sys.stderr) == 0


def install() -> bool:
    """The tests' tools include uv, which installs the rest far sooner. It ignores pip's settings, so pip stands by."""
    everything = ("-r", pins, "-e", root)
    uv = ("uv", "pip", "install", "-q", "--system-certs", "--python", python)
    return (testing and ran(*pip, "-c", pins, "uv") and ran(*uv, *everything)) or ran(*pip, *everything)


if not (python.exists() and stamp.exists() and stamp.read_text("ascii") == wanted):
    print("Setting up Outfall's private environment. This happens once.", file=sys.stderr)
    venv.create(home, with_pip=True, symlinks=os.name != "nt")
    if not install():
        sys.exit("Set-up failed; see pip's message above. Check the connection and run this again.")
    stamp.write_text(wanted, "ascii")

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # uv compiles nothing ahead, so each start would
if testing:
    # The tests fill every core themselves.
    os.environ |= {"PYTHONWARNDEFAULTENCODING": "1", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
command = (
    ["pytest", "-n", "auto", "--maxschedchunk", "4", *sys.argv[2:]] if testing else ["outfall", *sys.argv[1:]]
)
try:
    sys.exit(subprocess.call([python, "-m", *command], cwd=root if testing else None))
except KeyboardInterrupt:
    sys.exit(130)
