"""Flow over time in one storm."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from outfall.documents.sketches import svg
from outfall.hydrology.published import Floats

WIDTH, LEFT, PLOT_HEIGHT, LINE = 216, 32, 92, 14
COLUMNS = 90


class Flow(NamedTuple):
    label: str
    hours: Floats
    cfs: Floats


def thinned(hours: Floats, values: Floats, x: svg.Scale, columns: int = COLUMNS) -> Iterator[svg.Point]:
    """The highest point in each column of the plot, so that no peak is lost."""
    edges = np.unique(np.searchsorted(hours, np.linspace(x.low, x.high, columns + 1)))
    for start, end in zip(edges[:-1].tolist(), edges[1:].tolist(), strict=True):
        top = start + int(values[start:end].argmax())
        yield float(hours[top]), float(values[top])


def hour_axes(x: svg.Scale, y: svg.Scale, most_rules: int, most_hours: int) -> Iterator[str]:
    for value in y.ticks(most_rules):
        yield svg.line([(x.start, y(value)), (x.end, y(value))], svg.RULE)
        yield svg.text(x.start - 4, y(value) + 4, f"{value:g}", "end", fill=svg.SOFT, font_size=11)
    for hour in x.ticks(most_hours):
        yield svg.text(x(hour), y.start + 14, f"{hour:g} h", "middle", fill=svg.SOFT, font_size=11)


def line_style(index: int) -> tuple[str, str, float]:
    """The first is solid; the others differ by dash as well as by colour."""
    return svg.COLOURS[index % len(svg.COLOURS)], svg.DASHES[index % len(svg.DASHES)], 1.8


def panel(title: str, flows: Sequence[Flow]) -> tuple[float, list[str]]:
    """Its height and its elements."""
    peaks = [float(flow.cfs.max()) for flow in flows]
    times = [float(flow.hours[flow.cfs.argmax()]) for flow in flows if flow.cfs.any()] or [12.0]
    top = 22 + LINE * len(flows)
    x = svg.Scale(max(min(times) - 2, 0), max(times) + 4, LEFT, WIDTH - 8)
    y = svg.Scale(0, max(*peaks, 0.01) * 1.05, top + PLOT_HEIGHT, top)
    parts = [svg.text(0, 12, title, font_weight=700), *hour_axes(x, y, 4, 5)]
    for index, (flow, peak) in reversed(list(enumerate(zip(flows, peaks, strict=True)))):
        style, row = line_style(index), 26 + LINE * index
        parts += [
            svg.line(((x(hour), y(cfs)) for hour, cfs in thinned(flow.hours, flow.cfs, x)), *style),
            svg.line([(0, row - 4), (22, row - 4)], *style),
            svg.text(28, row, svg.shortened(flow.label, 18)),
            svg.text(x.end, row, f"{peak:,.2f} cfs", "end"),
        ]
    return y.start + 20, parts


def hydrograph(title: str, flows: Sequence[Flow]) -> str:
    height, parts = panel(title, flows)
    said = "; ".join(f"{flow.label}, {flow.cfs.max():.2f} cfs" for flow in flows)
    return svg.drawing(WIDTH, height, f"{title} hydrograph. Peaks: {said}.", parts)
