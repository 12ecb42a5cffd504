"""A bar chart as SVG, for a page and a PDF alike. Every bar carries its figure, so nothing rests on colour."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from textwrap import shorten

_COLOURS = ("#005ea2", "#c05600", "#565c65", "#2e7d32")
_WIDTH, _LABELS, _LONGEST, _BAR, _GAP = 760, 320, 280, 15, 9


@dataclass(frozen=True)
class Bar:
    value: float
    words: str


@dataclass(frozen=True)
class Chart:
    svg: str


def _text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def bar_chart(title: str, series: Sequence[str], rows: Sequence[tuple[str, Sequence[Bar]]]) -> Chart | None:
    """Each row has a bar for each of the `series`. With nothing above zero there is no chart."""
    most = max((bar.value for _, bars in rows for bar in bars), default=0)
    if most <= 0:
        return None
    parts, y = [], 0
    for label, bars in rows:
        parts.append(_text(_LABELS - 8, y + 12, shorten(label, 46, placeholder="\u2026"), "end"))
        for place, (name, bar) in enumerate(zip(series, bars, strict=True)):
            length, colour = max(_LONGEST * bar.value / most, 1), _COLOURS[place % len(_COLOURS)]
            parts.append(
                f'<rect x="{_LABELS}" y="{y + 1}" width="{length:.1f}" height="{_BAR - 2}" fill="{colour}"/>'
            )
            parts.append(
                _text(_LABELS + length + 5, y + 12, f"{name}: {bar.words}" if len(series) > 1 else bar.words)
            )
            y += _BAR
        y += _GAP
    about = escape(f"A chart: {title}. The table has the same figures.")
    return Chart(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {y}" role="img" aria-label="{about}" '
        f'font-size="12" font-family="sans-serif" fill="#1b1b1b">{"".join(parts)}</svg>'
    )
