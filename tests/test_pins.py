import re

from tests.support import ROOT


def test_the_pins_with_hashes_are_the_same_pins():
    hashed = (ROOT / "requirements-hashes.txt").read_text("ascii").replace(" \\\n", "").splitlines()
    pins = [re.fullmatch(r"(.+?)(?: +--hash=sha256:[0-9a-f]{64})+", line)[1] for line in hashed]
    assert pins == (ROOT / "requirements.txt").read_text("ascii").splitlines()
