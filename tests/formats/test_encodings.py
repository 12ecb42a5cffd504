"""Text comes back as it was saved, however few or many of its characters are not ASCII."""

import random

import pytest

from outfall.core.text import decode

ROWS = "".join(
    f"{n:012},{n % 900} Elm Street,Single family,1,{n * 7 % 9000},LOT {n % 40} BLK 3\n" for n in range(1200)
)
SIGNS = (
    "\xbc\xb0",
    "\xe9",
    "\xf1\xe1\xfc",
    "\u2013\u2019\u201c\u201d",
    "\xa7\xb1\xb2\xbd\xd7",
    "\u20ac\u2122\u2022",
)
BEYOND_WINDOWS = ("\u0142\u015b\u017c", "\u1ec7\u01a1\u01b0", "\u6c60\u6c34")


@pytest.mark.parametrize("encoding", ["utf_8", "utf_8_sig", "utf_16", "utf_16_le", "cp1252"])
def test_fractions_accents_and_symbols_survive(encoding):
    draw, wrong = random.Random(1), []
    for signs in SIGNS + (() if encoding == "cp1252" else BEYOND_WINDOWS):
        for length in (120, 3000, 60_000):
            for share in (0, 0.001, 0.01, 0.05):
                letters = list(ROWS[:length])
                for place in draw.sample(range(length), max(round(length * share), 1)):
                    letters[place] = draw.choice(signs)
                text = "".join(letters)
                if decode(text.encode(encoding), "a file") != text:
                    wrong.append((signs, length, share))
    assert wrong == []
