"""A review's plots, as SVG. Lines differ by dash as well as by colour."""

from collections.abc import Iterator, Mapping

from outfall.documents.sketches import svg
from outfall.documents.sketches.hydrographs import Flow, hour_axes, line_style, panel, thinned
from outfall.hydrology import routing
from outfall.hydrology.storm import StormResult

WIDTH, PANEL_WIDTH, PANELS_A_ROW, GAP = 760, 228, 4, 12
_STAGES_HEIGHT, _MARKS_WIDTH, _KEYS_A_ROW, _LINE = 190, 200, 7, 15
_BAR, _BARS_START, _LONGEST_BAR = 22, 165, 110


def hydrographs(point: str, storms: Mapping[int, Mapping[str, StormResult]]) -> str:
    """One panel a storm, with the flow at `point` before and after development."""
    panels = []
    for years, runs in storms.items():
        flows = [
            Flow(label, runs[name].hours, runs[name].nodes[point].outflow.flow_cfs)
            for name, label in (("post", "After"), ("pre", "Before"))
            if name in runs and point in runs[name].nodes
        ]
        panels += [panel(f"{years}-year", flows)] if flows else []
    down = max((height for height, _ in panels), default=0) + GAP
    placed = (
        svg.element(
            "g",
            "".join(parts),
            transform=f"translate({place % PANELS_A_ROW * PANEL_WIDTH:.0f} {place // PANELS_A_ROW * down:.0f})",
        )
        for place, (_, parts) in enumerate(panels)
    )
    rows = max(-(-len(panels) // PANELS_A_ROW), 1)
    return svg.drawing(
        PANELS_A_ROW * PANEL_WIDTH, rows * down, f"Flow at {point} over time, in each storm.", placed
    )


def stages(practice: str, runs: Mapping[int, StormResult], marks: Mapping[float, str]) -> str:
    """Water level over time in each storm; `marks` names levels such as inverts."""
    levels = {
        years: (run.hours, routed.rows[routing.ELEV])
        for years, run in runs.items()
        if (routed := run.nodes[practice].routed)
    }
    reached = [*marks, *(float(end) for _, feet in levels.values() for end in (feet.min(), feet.max()))]
    low, high = min(reached, default=0), max(reached, default=1)
    margin, top = max(high - low, 0.2) / 20, _LINE * (2 + (len(levels) - 1) // _KEYS_A_ROW) + 8
    last_h = max(min(2 * run.storm.distribution.duration_h, float(run.hours[-1])) for run in runs.values())
    x = svg.Scale(0, last_h, 56, WIDTH - _MARKS_WIDTH)
    y = svg.Scale(low - margin, high + margin, top + _STAGES_HEIGHT, top)
    parts = [svg.text(0, top - 8, "Water level, ft", fill=svg.SOFT), *hour_axes(x, y, 6, 8)]
    downward = sorted(marks, reverse=True)
    for level, row in zip(downward, svg.spread([y(level) for level in downward], 13, y.start), strict=True):
        parts.append(svg.line([(x.start, y(level)), (x.end, y(level)), (x.end + 10, row)], width=0.6))
        parts.append(
            svg.text(x.end + 13, row + 4, f"{svg.shortened(marks[level], 24)}, {level:g}", font_size=10)
        )
    for index, (years, (hours, feet)) in enumerate(levels.items()):
        left, row = 100 * (index % _KEYS_A_ROW), _LINE * (1 + index // _KEYS_A_ROW) - 3
        parts += [
            svg.line(((x(hour), y(ft)) for hour, ft in thinned(hours, feet, x, 250)), *line_style(index)),
            svg.line([(left, row - 4), (left + 22, row - 4)], *line_style(index)),
            svg.text(left + 27, row, f"{years}-year"),
        ]
    return svg.drawing(WIDTH, y.start + 20, f"Water level in {practice} over time, in each storm.", parts)


def _bars(left: float, title: str, parts: Mapping[str, float]) -> Iterator[str]:
    total, most = sum(parts.values()) or 1, max(parts.values(), default=0) or 1
    yield svg.text(left, 12, title, font_weight=700)
    for place, (name, part) in enumerate(parts.items()):
        start, top, length = left + _BARS_START, 24 + _BAR * place, _LONGEST_BAR * max(part, 0) / most
        figure = f"{part:,.0f}" if most >= 100 else f"{part:,.2f}"
        yield svg.text(start - 6, top + 12, name, "end", font_size=11)
        yield svg.element("rect", x=start, y=top, width=max(length, 1), height=_BAR - 6, fill=svg.COLOURS[0])
        yield svg.text(start + length + 5, top + 12, f"{figure} ({100 * part / total:.0f}%)", font_size=11)


def fates(water_acft: Mapping[str, float], solids_lb: Mapping[str, float]) -> str:
    parts = [
        *_bars(0, "Where the rain went, in acre-feet", water_acft),
        *_bars(WIDTH / 2, "Where the site's sediment went, in pounds", solids_lb),
    ]
    height = 26 + _BAR * max(len(water_acft), len(solids_lb))
    return svg.drawing(WIDTH, height, "Where the season's rain and sediment went.", parts)
