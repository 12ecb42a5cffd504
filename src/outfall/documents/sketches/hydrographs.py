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


def _thinned(flow: Flow, first_h: float, last_h: float) -> Iterator[svg.Point]:
    """The highest point in each column of the plot, so that no peak is lost."""
    edges = np.unique(np.searchsorted(flow.hours, np.linspace(first_h, last_h, COLUMNS + 1)))
    for start, end in zip(edges[:-1].tolist(), edges[1:].tolist(), strict=True):
        top = start + int(flow.cfs[start:end].argmax())
        yield float(flow.hours[top]), float(flow.cfs[top])


def hydrograph(title: str, flows: Sequence[Flow]) -> str:
    """The first flow is solid; the others differ by dash as well as by colour."""
    peaks = [float(flow.cfs.max()) for flow in flows]
    times = [float(flow.hours[flow.cfs.argmax()]) for flow in flows if flow.cfs.any()] or [12.0]
    top = 22 + LINE * len(flows)
    x = svg.Scale(max(min(times) - 2, 0), max(times) + 4, LEFT, WIDTH - 8)
    y = svg.Scale(0, max(*peaks, 0.01) * 1.05, top + PLOT_HEIGHT, top)
    parts = [svg.text(0, 12, title, font_weight=700)]
    for flow_cfs in y.ticks(4):
        parts.append(svg.line([(x.start, y(flow_cfs)), (x.end, y(flow_cfs))], svg.RULE))
        parts.append(svg.text(LEFT - 4, y(flow_cfs) + 4, f"{flow_cfs:g}", "end", fill=svg.SOFT, font_size=11))
    parts += [
        svg.text(x(hour), y.start + 14, f"{hour:g} h", "middle", fill=svg.SOFT, font_size=11)
        for hour in x.ticks(5)
    ]
    for index, (flow, peak) in reversed(list(enumerate(zip(flows, peaks, strict=True)))):
        style = svg.COLOURS[index % len(svg.COLOURS)], svg.DASHES[index % len(svg.DASHES)], 1.8
        row = 26 + LINE * index
        parts += [
            svg.line(((x(hour), y(cfs)) for hour, cfs in _thinned(flow, x.low, x.high)), *style),
            svg.line([(0, row - 4), (22, row - 4)], *style),
            svg.text(28, row, svg.shortened(flow.label, 18)),
            svg.text(x.end, row, f"{peak:,.2f} cfs", "end"),
        ]
    said = "; ".join(f"{flow.label}, {peak:.2f} cfs" for flow, peak in zip(flows, peaks, strict=True))
    return svg.drawing(WIDTH, y.start + 20, f"{title} hydrograph. Peaks: {said}.", parts)
