"""Installs Outfall as its users do, and runs a review with its PDF, a bill and the demo from each install.

A wheel, and a git URL of the last commit, each go into a clean environment outside the checkout, on this Python and
on a later one. On each Python one of the two is run, and the other must have installed the very same files, since
building the demo is slow; with --all, all four are run. The folder's name has a space and an accent.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from pypdf import PdfReader
from uv import find_uv_bin

ROOT = Path(__file__).resolve().parent.parent
LATER = "3.13"
LONGEST_S = 600
SETTINGS = {
    name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "OUTFALL", "DJANGO"))
}


def run(*words, **options) -> str:
    done = subprocess.run(
        list(map(str, words)), capture_output=True, encoding="utf-8", timeout=LONGEST_S, **options
    )
    if done.returncode:
        sys.exit(f"{' '.join(map(str, words))} ended with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def uv(*words) -> str:
    return run(find_uv_bin(), "-q", "--system-certs", *words, env=SETTINGS)


def later_python(scratch: Path) -> Path:
    """One that the machine has, or else one from conda-forge or from uv."""
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    found = [
        *sorted(pyenv.glob("versions/3.1[2-4].*/bin/python"), reverse=True),
        *map(shutil.which, ("python3.14", "python3.13", "python3.12")),
    ]
    for python in filter(None, found):
        if subprocess.run([python, "-c", "import sqlite3, ssl"], capture_output=True).returncode == 0:
            return Path(python)
    if shutil.which("micromamba"):
        run("micromamba", "create", "-y", "-p", scratch / "python", "-c", "conda-forge", f"python={LATER}")
        return scratch / "python" / "bin" / "python"
    uv("python", "install", LATER)
    return Path(uv("python", "find", LATER).strip())


def visit_demo(outfall: Path, **options) -> None:
    words = [outfall, "demo", "--no-browser", "--port", "0", "--json", "--data", "demo"]
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(words, stdout=subprocess.PIPE, stderr=log, **options) as demo,
    ):
        (watch := threading.Timer(LONGEST_S, demo.kill)).start()
        try:
            url = json.loads(b"".join(demo.stdout.readline() for _ in range(3)))["url"]
            browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))

            def page(path: str, **form) -> str:
                return browser.open(url + path, urlencode(form).encode() or None).read().decode()

            token = re.search(r'csrfmiddlewaretoken" value="(\w+)', page("sign-in/"))[1]
            page("sign-in/demo/director/", csrfmiddlewaretoken=token)
            assert "Grocery store" in page("cases/?q=grocery")
            assert "invented" in page("public/")
            assert "--navy" in page("static/office.css")
        except Exception:
            log.seek(0)
            print(log.read().decode(errors="replace"))
            raise
        finally:
            watch.cancel()
            demo.kill()


def install(python: Path, source: str, home: Path) -> dict[str, bytes]:
    """Gives Outfall's files, and what it says that it needs."""
    uv("venv", "--no-project", "--python", python, home)
    uv("pip", "install", "--python", home, "-c", ROOT / "requirements.txt", f"outfall @ {source}")
    (about,) = home.rglob("outfall-*.dist-info")
    files = [about / "METADATA", about / "entry_points.txt", *(about.parent / "outfall").rglob("*")]
    return {path.relative_to(about.parent).as_posix(): path.read_bytes() for path in files if path.is_file()}


def try_out(home: Path) -> None:
    (work := home.with_name(f"{home.name} work")).mkdir()
    for name in ("clinic.toml", "parcels.csv"):
        shutil.copy(ROOT / "examples" / name, work)
    outfall = home / ("Scripts" if os.name == "nt" else "bin") / "outfall"
    settings = {"OUTFALL_HOME": str(work), "OUTFALL_CACHE": str(work / "cache")}
    options = {"cwd": work, "env": SETTINGS | settings}
    pack = ("--ordinance", "denmark-wi", "--json")

    review = json.loads(run(outfall, "review", "clinic.toml", *pack, "--pdf", "review.pdf", **options))
    assert review["outcome"] == "complies"
    assert "Birch Street" in PdfReader(work / "review.pdf").pages[0].extract_text()
    roll = json.loads(
        run(outfall, "bill", "parcels.csv", *pack, "--rate", "4.00", "--out", "roll.xlsx", **options)
    )
    assert roll["lines"]
    assert (work / "roll.xlsx").read_bytes().startswith(b"PK")
    visit_demo(outfall, **options)


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="outfall caf\u00e9 ") as name:
        scratch = Path(name)
        uv("build", "--wheel", "--out-dir", scratch, ROOT)
        commit = run("git", "-C", ROOT, "rev-parse", "HEAD").strip()
        sources = {"wheel": next(scratch.glob("*.whl")).as_uri(), "git URL": f"git+{ROOT.as_uri()}@{commit}"}
        for python, chosen in ((Path(sys.executable).resolve(), "wheel"), (later_python(scratch), "git URL")):
            version = run(python, "-V").strip()
            homes = {kind: scratch / f"{kind} on {version}" for kind in sources}
            one, other = (install(python, sources[kind], homes[kind]) for kind in sources)
            if differing := [name for name in one | other if one.get(name) != other.get(name)]:
                sys.exit(f"The wheel and the last commit differ in {differing[:5]}. Commit first.")
            for kind in sources if "--all" in sys.argv else [chosen]:
                try_out(homes[kind])
                print(
                    f"The {kind} works on {version}. Both installs have the same {len(one)} files.",
                    flush=True,
                )


if __name__ == "__main__":
    main()
