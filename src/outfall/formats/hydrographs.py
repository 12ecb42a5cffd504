"""Hydrographs as CSV: a row for each time, and a column for each node's flow or level."""

import csv
import io
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from outfall.core.text import write_text
from outfall.formats.table_writer import guarded
from outfall.hydrology import routing
from outfall.hydrology.published import Floats
from outfall.hydrology.storm import StormResult
from outfall.plan_review.review import Review

_DRY_CFS = 0.00005  # rounds to nothing


def _columns(label: str, run: StormResult) -> Iterator[tuple[str, Floats]]:
    for name, node in run.nodes.items():
        start = f"{label} {name}".strip()
        if node.inflow:
            yield f"{start} inflow_cfs", node.inflow.flow_cfs
        yield f"{start} {'outflow' if node.inflow else 'flow'}_cfs", node.outflow.flow_cfs
        if node.routed:
            yield f"{start} {'depth' if node.kind == 'reach' else 'elev'}_ft", node.routed.rows[routing.ELEV]


def _last_hour(run: StormResult) -> float:
    flowing = np.any([node.outflow.flow_cfs > _DRY_CFS for node in run.nodes.values()], axis=0)
    moving = [
        np.abs(np.diff(n.routed.rows[routing.ELEV], prepend=np.inf)) > 1e-5
        for n in run.nodes.values()
        if n.routed
    ]
    last = int(np.flatnonzero(np.any([flowing, *moving], axis=0)).max(initial=0))
    return max(float(run.hours[min(last + 1, len(run.hours) - 1)]), run.storm.distribution.duration_h)


def hydrographs_csv(runs: Mapping[str, StormResult]) -> str:
    """Each run's label opens its headings. The rows are every run's own steps, so that no peak is missed,
    until nothing flows and no level moves."""
    end_h = max(map(_last_hour, runs.values()), default=0.0)
    hours = np.unique(np.concatenate([[0.0], *(run.hours for run in runs.values())]).round(6))
    hours = hours[hours <= end_h + 1e-6]
    columns = [
        (heading, np.interp(hours, run.hours, values).round(4) + 0.0)
        for label, run in runs.items()
        for heading, values in _columns(label, run)
    ]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["time_h", *(guarded(heading) for heading, _ in columns)])
    for row in np.column_stack([hours, *(values for _, values in columns)]).tolist():
        writer.writerow([f"{value:.10g}" for value in row])
    return text.getvalue()


def from_review(review: Review) -> str:
    """Every storm that the review ran."""
    runs = sorted(review.plan.storm_runs.items(), key=lambda item: (item[0][1], item[0][0] == "post"))
    return hydrographs_csv({f"{name} {years}-year": run for (name, years), run in runs})


def write_hydrographs(path: Path, text: str) -> None:
    """With a byte order mark where Excel would otherwise misread a node's name."""
    write_text(path, text if text.isascii() else f"\ufeff{text}")
