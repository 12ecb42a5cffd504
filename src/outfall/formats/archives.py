"""Zip archives (workbooks and zipped map layers), checked against limits before anything is unpacked."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from outfall.core.errors import Fault, InputError
from outfall.core.text import MEGABYTE

MOST_MEMBERS = 10_000
MOST_UNPACKED_MB = 4_000
# A dBase table that is nearly all padding packs about 100 to 1; a run of one byte packs 1,000 to 1.
MOST_RATIO = 300
RATIO_FROM_MB = 50


def _excess(members: list[zipfile.ZipInfo], packed: int) -> str:
    unpacked_mb = sum(member.file_size for member in members) / MEGABYTE
    if len(members) > MOST_MEMBERS:
        return f"It holds {len(members):,} files, over the limit of {MOST_MEMBERS:,}."
    if unpacked_mb > MOST_UNPACKED_MB:
        return f"It unpacks to {unpacked_mb:,.0f} MB, over the limit of {MOST_UNPACKED_MB:,} MB."
    if unpacked_mb > RATIO_FROM_MB and unpacked_mb * MEGABYTE > MOST_RATIO * packed:
        return f"It unpacks to {unpacked_mb:,.0f} MB, over the limit of {MOST_RATIO} times its own size."
    return ""


def damaged(path: Path, cause: Exception) -> InputError:
    return InputError(Fault(str(path), f"The file is damaged ({str(cause)[:200]}).", "Save it again."))


@contextmanager
def opened(path: Path) -> Iterator[zipfile.ZipFile]:
    """An archive within the limits. One that is damaged, or misstates its sizes, is refused as it is read."""
    try:
        with zipfile.ZipFile(path) as archive:
            if excess := _excess(archive.infolist(), path.stat().st_size):
                raise InputError(Fault(str(path), excess, "Save only the data that is needed."))
            if any(member.flag_bits & 1 for member in archive.infolist()):
                raise InputError(Fault(str(path), "The file has a password.", "Save a copy without one."))
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError) as error:
        raise damaged(path, error) from None


def pieces(member: IO[bytes]) -> Iterator[bytes]:
    while piece := member.read(4 * MEGABYTE):
        yield piece
