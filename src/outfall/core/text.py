"""Text files as people save them, and writing that leaves nothing half done."""

import errno
import math
import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from charset_normalizer import from_bytes

from outfall.core.errors import Fault, InputError

MEGABYTE = 1024 * 1024
MAKE_ROOM = "The disk is full. Make room on it, and try again."
SITE_FILE = "an Outfall site file (.toml or .json)"
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
# What Windows-1252 makes of an accent, a dash or a curly quote that was saved as UTF-8.
_GARBLED = re.compile(rb"[\xc2\xc3][\x80-\xbf]|\xe2\x80[\x80-\xbf]")
# An accented capital and a curly apostrophe in Windows-1252, as in an owner's name, are valid UTF-8 by chance.
_POSSESSIVE = re.compile(rb"[A-Z][\xc8-\xd6]\x92")
_NOT_TEXT = {
    rb"%PDF-": "a PDF",
    rb"\xff\xd8\xff|\x89PNG\r\n|II\*\0|MM\0\*|RIFF....WEBP|\0...ftyp(?:hei|mif1)": "a picture",
    rb"PK\x03\x04": "a zip file, a workbook or a Word document",
    rb"\xd0\xcf\x11\xe0": "a workbook or a Word document",
    rb"\x1f\x8b": "a compressed file",
    rb"AC10\d\d\0": "a CAD drawing",
    rb"SQLite format 3\0": "a GeoPackage or another database",
}
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
# An escaped backslash and a whole pair are matched so as to be passed over.
_UNSTORABLE_ESCAPE = re.compile(
    r"\\(?:\\|u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|(u0000|u[dD][89a-fA-F]\w\w))", re.ASCII
)


def _unstorable(where: str) -> InputError:
    problem = "The text holds a NUL or half a character, which cannot be kept."
    return InputError(Fault(where, problem, "Remove it, or type the text again."))


def refuse_unstorable(text: str, where: str) -> None:
    if _UNSTORABLE.search(text):
        raise _unstorable(where)


def refuse_unstorable_json(text: str, where: str) -> None:
    """The same for text in JSON, where such a character is written as an escape."""
    if "\\u" in text and any(_UNSTORABLE_ESCAPE.findall(text)):
        raise _unstorable(where)


def _not_text(where: str, wanted: str) -> InputError:
    problem = "This is not a text file, or it is damaged, or its parts were saved in two encodings."
    return InputError(Fault(where, problem, f"Give {wanted}. If this is one, save it again as UTF-8 text."))


def encoding_of(data: bytes, where: str, wanted: str = "a text file") -> str:
    """Return the name of the encoding that the bytes are in. Text that would come out garbled is refused."""
    # Fractions and symbols look like noise to the library. So no amount of it rules an encoding out, and
    # Windows-1252 is only for what is not UTF-8.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, language_threshold=1.0)
    is_utf_8 = any(match.encoding == "utf_8" for match in matches) and not _POSSESSIVE.search(data)
    found = next((match for match in matches if not (is_utf_8 and match.encoding == "cp1252")), None)
    if found is None:
        raise _not_text(where, wanted)
    if found.encoding == "cp1252" and (garbled := _GARBLED.search(data)):
        line, letter = data.count(b"\n", 0, garbled.start()) + 1, garbled[0].decode("utf-8")
        problem = f"It mixes two encodings: the '{letter}' in line {line} is UTF-8, and other text is not."
        mend = "Save each of the files that it was joined from as UTF-8, and join them again."
        raise InputError(Fault(where, problem, mend))
    return found.encoding


def decode(data: bytes, where: str, wanted: str = "a text file") -> str:
    """Return the text of a file in UTF-8, UTF-16 or Windows-1252. Line ends become newlines."""
    for mark, kind in _NOT_TEXT.items():
        if re.match(mark, data, re.DOTALL):
            raise InputError(Fault(where, f"This is {kind}, not a text file.", f"Give {wanted} instead."))
    text = data.decode(encoding_of(data, where, wanted)).lstrip("\ufeff").rstrip("\x1a\0")
    if "\0" in text:
        raise _not_text(where, wanted)
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def read_bytes(path: Path, limit_mb: int) -> bytes:
    try:
        with path.open("rb") as file:
            size, most = path.stat().st_size, limit_mb * MEGABYTE
            too_large = size > most
            # Reading sets aside all the room that it is allowed. Only a pipe, which has no size, needs that.
            data = b"" if too_large else file.read(size + 1)
            if len(data) > size:
                data += file.read(most + 1 - len(data))
    except FileNotFoundError:
        raise InputError(Fault(str(path), "There is no such file.", "Check its name and folder.")) from None
    except OSError as error:
        raise InputError(Fault(str(path), f"The file cannot be read ({error.strerror}).")) from None
    if too_large or len(data) > limit_mb * MEGABYTE:
        raise InputError(Fault(str(path), f"The file is over the limit of {limit_mb} MB.", "Split it."))
    return data


def read_text(path: Path, limit_mb: int, wanted: str = "a text file") -> str:
    return decode(read_bytes(path, limit_mb), str(path), wanted)


def flush_folder(path: Path) -> None:
    """So that a new name in it outlasts a power cut. Windows cannot open a folder, and journals names itself."""
    with suppress(OSError):
        folder = os.open(path, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def mend_for(error: OSError, otherwise: str) -> str:
    """What to do about the system's refusal, where its cause is plain."""
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return MAKE_ROOM
    return "Choose a place that is not read-only." if error.errno == errno.EROFS else otherwise


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Puts the system's refusal in words."""
    try:
        yield
    except OSError as error:
        mend = mend_for(error, "Check that the folder exists and that no other program has the file open.")
        raise InputError(Fault(str(path), f"The file cannot be written ({error.strerror}).", mend)) from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path beside `path` that takes its place only once it is whole, and is as private as it was."""
    path = path.resolve() if path.is_symlink() else path
    scratch = path.parent / f".{path.stem}-{secrets.token_hex(4)}{path.suffix}"
    try:
        with writing(path):
            yield scratch
            with scratch.open("rb+") as file:
                os.fsync(file.fileno())
            if path.is_file():
                with suppress(OSError):  # some drives have no modes
                    shutil.copymode(path, scratch)
            scratch.replace(path)
            flush_folder(path.parent)
    finally:
        if scratch.exists():
            scratch.unlink()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(text.encode("utf-8"))


def refuse_overwriting(out: Path, *inputs: Path | None) -> None:
    """Stop a command from writing its result over one of the files that it reads."""
    if out.exists() and any(path and path.exists() and out.samefile(path) for path in inputs):
        raise InputError(Fault(str(out), "This file is also an input.", "Give the output another name."))
