"""The blocks that a document is made of, and their setting as a tagged PDF."""

import base64
import io
import json
import re
from collections.abc import Iterable, Sequence
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any, Literal

import matplotlib
import segno
import typst
from matplotlib.ft2font import FT2Font
from PIL import Image

Block = dict[str, Any]
Tone = Literal["good", "bad", "open", "plain"]
Line = dict[str, str]
Cell = str | list[Line]
_FONTS = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
PAGE: Block = {"kind": "page"}
_LONGEST_UNBROKEN_ROW = 1500  # characters; a longer row might not fit on a page
_LINE, _MOST_LINES_HELD = 90, 10  # about that many characters make a line
_UNPRINTABLE = re.compile(r"\\u00(?:0[0-8bcef]|1[0-9a-f]|7f|[89][0-9a-f])|\\[bf]|(\\\\)")


def heading(text: str, level: int = 1) -> Block:
    return {"kind": "heading", "text": text, "level": level}


def paragraph(text: str) -> Block:
    return {"kind": "paragraph", "text": text}


def method(text: str) -> Block:
    """An equation and its source, above the table that it explains."""
    return {"kind": "method", "text": text}


def bullets(items: Iterable[str], marker: str = "\u2022") -> Block:
    return {"kind": "bullets", "items": list(items), "marker": marker}


def numbered(items: Iterable[tuple[int, str]]) -> Block:
    listed = list(items)
    digits = max((len(str(number)) for number, _ in listed), default=1)
    return {
        "kind": "numbered",
        "items": [{"number": n, "text": text} for n, text in listed],
        "digits": digits,
    }


def signature(text: str, above: str = "") -> Block:
    """`above` stays on its page, as does the end of what it signs."""
    return {"kind": "signature", "text": text, "above": above}


def _in_svg(picture: bytes) -> str:
    """Only text can be passed in, so a picture travels inside an SVG."""
    with Image.open(io.BytesIO(picture)) as image:
        size, kind = f'width="{image.width}" height="{image.height}"', image.get_format_mimetype()
    source = f"data:{kind};base64,{base64.b64encode(picture).decode()}"
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}><image {size} href="{source}"/></svg>'


def letterhead(name: str, lines: Sequence[str], logo_png: bytes | None = None) -> Block:
    return {"name": name, "lines": list(lines), "logo": _in_svg(logo_png) if logo_png else ""}


def for_recording(details: Iterable[tuple[str, str]], return_to: Sequence[str], parcels: str) -> Block:
    """In place of a letterhead: the top of a first page as a Register of Deeds needs it."""
    return {"details": [list(pair) for pair in details], "return_to": list(return_to), "parcels": parcels}


def photos(captioned: Iterable[tuple[bytes, str]]) -> Block:
    return {"kind": "photos", "items": [{"svg": _in_svg(jpeg), "caption": text} for jpeg, text in captioned]}


def qr_code(address: str, text: str) -> Block:
    segno.make_qr(address, error="m").save(svg := io.BytesIO(), kind="svg", xmldecl=False, light="#fff")
    return {"kind": "qr", "svg": svg.getvalue().decode(), "text": text, "address": address}


def banner(text: str, detail: str, tone: Tone) -> Block:
    return {"kind": "banner", "text": text, "detail": detail, "tone": tone}


def line(text: str, style: Tone | Literal["small", "bold", ""] = "") -> Line:
    return {"text": text, "style": style}


def link(text: str, url: str) -> Line:
    return {"text": text, "style": "link", "url": url}


def table(
    headings: Sequence[str],
    widths: Sequence[float],
    rows: Iterable[Sequence[Cell]],
    numbers: Sequence[int] = (),
) -> Block:
    body = [list(row) for row in rows]
    return {
        "kind": "table",
        "headings": list(headings),
        "widths": list(widths),
        "rows": body,
        "numbers": list(numbers),
        "breakable": any(len(str(row)) > _LONGEST_UNBROKEN_ROW for row in body),
    }


def figure(svg: str, caption: str, alt: str, share: float = 1.0) -> Block:
    """`share` is of the page's width."""
    return {"kind": "figure", "svg": svg, "caption": caption, "alt": alt, "share": share}


def seal(text: str, lines: Sequence[str], label: str) -> Block:
    return {"kind": "seal", "text": text, "lines": list(lines), "label": label}


def with_the_next(block: Block) -> Block:
    """The block, kept on one page with the one that follows it."""
    return block | {"held": True}


def lacking(text: str) -> str:
    """The characters that print only if the computer has a font for them."""
    held = FT2Font(str(_FONTS / "DejaVuSans.ttf")).get_charmap()
    return "".join(dict.fromkeys(c for c in text if c.isprintable() and ord(c) not in held))


def _lines(block: Block) -> int:
    """Roughly how long a paragraph is. Nothing, for any other block."""
    text = block["text"] if block["kind"] == "paragraph" else ""
    return sum(len(line) // _LINE + 1 for line in text.splitlines())


def _held_to_signatures(blocks: Iterable[Block]) -> list[Block]:
    """Marks the end of the text before each signature, so that no page is signed with nothing on it.

    That is a list's last item, a table or a long paragraph, with the citations, closing lines and QR code after it.
    """
    found: list[Block] = []
    for block in blocks:
        held: list[Block] = []
        while block["kind"] == "signature" and found and found[-1]["kind"] not in ("page", "signature"):
            if held and _lines(found[-1]) > _MOST_LINES_HELD:
                break  # it would leave a page half empty, and might not fit beside the signature
            last = found.pop()
            items = last.get("items", ())
            # Photographs are set two to a row.
            if (cut := (len(items) - 1) // 2 * 2 if last["kind"] == "photos" else len(items) - 1) > 0:
                found.append(last | {"items": items[:cut]})
                last = last | {"items": items[cut:], "continues": True}
            held.insert(0, last | {"held": True})
            if len(held) > 3 or not (last["kind"] == "qr" or 0 < _lines(last) <= 2):
                break
        found += [*held, block]
    return found


def render(title: str, dated: date, footer: str, blocks: Iterable[Block], head: Block | None = None) -> bytes:
    """The same blocks always give the same bytes."""
    day = {"year": dated.year, "month": dated.month, "day": dated.day}
    document = {
        "title": title,
        "date": day,
        "footer": footer,
        "letterhead": head,
        "blocks": _held_to_signatures(blocks),
    }
    return typeset(Path(__file__).parent / "layout.typ", document)


@cache
def _fonts() -> typst.Fonts:
    return typst.Fonts(include_system_fonts=False, font_paths=[str(_FONTS)])


def typeset(template: Path, document: dict[str, Any]) -> bytes:
    """The template reads the document as JSON, so none of its text is taken for markup."""
    options: dict[str, Any] = {
        "sys_inputs": {"document": _UNPRINTABLE.sub(lambda found: found[1] or " ", json.dumps(document))},
        "font_paths": _fonts(),
    }
    layout = template.read_bytes()
    try:
        return bytes(typst.compile(layout, pdf_standards=["ua-1"], **options))
    except typst.TypstError:
        # PDF/UA refuses a letter that the shipped fonts lack. The file is still tagged without it.
        return bytes(typst.compile(layout, **options))
