"""Plots as SVG. Lines differ by dash as well as by colour."""

import io
import textwrap
import threading
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from outfall.hydrology import routing
from outfall.hydrology.network import Network
from outfall.hydrology.storm import StormResult

WIDTH_IN = 6.9
_COLOURS = ("#005ea2", "#c05600", "#2e7d32", "#54278f", "#b50909", "#565c65")
_ONE_AT_A_TIME = threading.Lock()  # the settings are global
_DASHES = ("-", "--", "-.", ":")


@contextmanager
def _style() -> Iterator[None]:
    settings = {
        "font.size": 7.5,
        "axes.titlesize": 8,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.formatter.useoffset": False,
        "legend.frameon": False,
        "lines.linewidth": 1.3,
        "text.parse_math": False,  # a $ in a name is text
        "svg.hashsalt": "outfall",
    }
    with _ONE_AT_A_TIME, matplotlib.rc_context(settings), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph")
        yield


def _svg(figure: Figure) -> str:
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata={"Date": None, "Creator": None})
    return text.getvalue()[text.getvalue().index("<svg") :]


def hydrographs(point: str, storms: Mapping[int, Mapping[str, StormResult]]) -> str:
    """One panel a storm, with the flow at `point` before and after development."""
    with _style():
        columns = min(len(storms), 4)
        rows = -(-len(storms) // columns)
        figure = Figure(figsize=(WIDTH_IN, 1.8 * rows + 0.3), layout="constrained")
        for place, (years, runs) in enumerate(storms.items(), start=1):
            axes = figure.add_subplot(rows, columns, place)
            peak_times = []
            for index, (name, label) in enumerate((("post", "After"), ("pre", "Before"))):
                run = runs.get(name)
                if run and (node := run.nodes.get(point)):
                    shown = run.hours <= 2 * run.storm.distribution.duration_h
                    label = f"{label}, {node.outflow.peak_cfs:.2f}"
                    axes.plot(
                        run.hours[shown],
                        node.outflow.flow_cfs[shown],
                        _DASHES[index],
                        c=_COLOURS[index],
                        label=label,
                    )
                    peak_times.append(node.peak_time_h)
            axes.set_xlim(max(min(peak_times, default=0) - 2, 0), max(peak_times, default=0) + 6)
            axes.set_ylim(0, max(axes.get_ylim()[1], 0.01) * 1.35)
            axes.set(
                title=f"{years}-year",
                xlabel="Hour",
                ylabel="Flow, cfs" if place % columns == 1 or columns == 1 else "",
            )
            if peak_times:
                axes.legend(loc="upper right", handlelength=1.6, borderaxespad=0, fontsize=6.5)
        return _svg(figure)


def stages(practice: str, runs: Mapping[int, StormResult], marks: Mapping[float, str]) -> str:
    """Water level over time in each storm; `marks` names levels such as inverts."""
    with _style():
        figure = Figure(figsize=(WIDTH_IN, 2.3), layout="constrained")
        axes = figure.add_subplot()
        for index, (years, run) in enumerate(runs.items()):
            if routed := run.nodes[practice].routed:
                shown, style = (
                    run.hours <= 2 * run.storm.distribution.duration_h,
                    _DASHES[index % len(_DASHES)],
                )
                colour = _COLOURS[index % len(_COLOURS)]
                axes.plot(
                    run.hours[shown], routed.rows[routing.ELEV][shown], style, c=colour, label=f"{years}-year"
                )
        for level, name in marks.items():
            axes.axhline(level, c="#a9aeb1", lw=0.6, zorder=0)
            axes.annotate(
                f"{name}, {level:g}",
                (1, level),
                (3, 0),
                ("axes fraction", "data"),
                "offset points",
                va="center",
                size=6.5,
            )
        axes.set(xlabel="Hour", ylabel="Water level, ft")
        axes.margins(x=0)
        figure.legend(loc="outside upper center", ncols=6)
        return _svg(figure)


def _bar(axes: Axes, title: str, unit: str, parts: Mapping[str, float]) -> None:
    total = sum(parts.values()) or 1
    bars = axes.barh(list(parts), list(parts.values()), color=_COLOURS[0], height=0.65)
    axes.bar_label(bars, [f"{100 * part / total:.0f}%" for part in parts.values()], padding=3)
    axes.invert_yaxis()
    axes.margins(x=0.18)
    axes.set(title=title, xlabel=unit)


def fates(water_acft: Mapping[str, float], solids_lb: Mapping[str, float]) -> str:
    with _style():
        figure = Figure(figsize=(WIDTH_IN, 1.8), layout="constrained")
        _bar(figure.add_subplot(1, 2, 1), "Where the rain went", "acre-feet", water_acft)
        _bar(figure.add_subplot(1, 2, 2), "Where the site's sediment went", "pounds", solids_lb)
        return _svg(figure)


def _layers(network: Network) -> Sequence[list[str]]:
    """Nodes in columns, each to the right of all that feeds it, and ordered to follow what they drain to."""
    depth = {node.id: 0 for node in network.nodes} | {node.id: 1 for node in network.upstream_first}
    for practice in network.upstream_first:
        for node in (n for n in practice.destinations if n in depth):
            depth[node] = max(depth[node], depth[practice.id] + 1)
    to = {node.id: node.to for node in network.nodes}

    def way_down(node: str) -> list[str]:
        path = [node]
        while path[-1] in to:
            path.append(to[path[-1]])
        return path[::-1]

    columns = [
        sorted((n for n in depth if depth[n] == d), key=way_down) for d in range(max(depth.values()) + 1)
    ]
    return [*columns, sorted(network.discharge_points)]


def network_diagram(network: Network, captions: Mapping[str, str]) -> str:
    layers = _layers(network)
    links = []
    for p in network.nodes:
        links += [
            (p.id, to, "--" if index else "-") for index, to in enumerate(dict.fromkeys(p.destinations))
        ]
    place: dict[str, tuple[float, float]] = {}
    for column, layer in enumerate(layers):
        free = 0.0
        for node in layer:
            # Level with what feeds it, and clear of the node above.
            feeders = [place[source][1] for source, target, _ in links if target == node]
            place[node] = float(column), max(free, float(np.mean(feeders)) if feeders else 0.0)
            free = place[node][1] + 1
    tallest = max(y for _, y in place.values()) + 1
    with _style():
        height_in = min(0.5 * tallest + 0.3, 8.0)
        figure = Figure(figsize=(WIDTH_IN, height_in), dpi=72)  # as the SVG is, so that arrows meet boxes
        axes = figure.add_axes((0, 0, 1, 1), xlim=(-0.5, len(layers) - 0.5), ylim=(tallest - 0.3, -0.7))
        axes.set_axis_off()
        size = max(min(7.5, 40 / len(layers), 16 * height_in / tallest), 2)
        boxes = {}
        for node, (x, y) in place.items():
            shape, fill = ("round", "#ecf3ec") if x == 0 else ("square", "#d9e8f6")
            shape, fill = ("round4", "#f0f0f0") if node in network.discharge_points else (shape, fill)
            name = textwrap.shorten(node, 26, placeholder="...") if " " in node else node[:26]
            box = {"boxstyle": f"{shape},pad=0.45", "fc": fill, "ec": "#565c65", "lw": 0.7}
            boxes[node] = axes.text(
                x, y, f"{name}\n{captions.get(node, '')}", ha="center", va="center", size=size, bbox=box
            )
        figure.draw_without_rendering()  # so that the boxes have a size for the arrows to stop at
        for source, target, dash in links:
            arrow = {
                "arrowstyle": "-|>",
                "color": "#3d4551",
                "lw": 0.8,
                "ls": dash,
                "patchA": boxes[source].get_bbox_patch(),
                "patchB": boxes[target].get_bbox_patch(),
            }
            axes.annotate("", place[target], place[source], arrowprops=arrow, zorder=1)
        return _svg(figure)
