"""What is drawn must be what was computed."""

from xml.etree import ElementTree

import numpy as np
import pytest

from outfall.documents import plots
from outfall.documents.review_hydrology import storms_by_year
from tests.sites import example, review_of


def parts(drawing, tag):
    return ElementTree.fromstring(drawing).findall(f".//{{*}}{tag}")


def heights(line):
    return [float(point.split(",")[1]) for point in line.get("points").split()]


@pytest.fixture(scope="module")
def storms():
    return storms_by_year(review_of(example("clinic")).plan)


def test_a_ponds_curves_peak_where_the_marks_say_that_they_do(storms):
    runs = {years: both["post"] for years, both in storms.items()}
    lines = parts(plots.stages("pond", runs, {100.0: "orifice", 104.0: "top"}), "polyline")
    top, orifice = (heights(line)[0] for line in lines if len(heights(line)) == 3)
    drawn = [
        np.interp(min(heights(line)), (top, orifice), (104, 100)) for line in lines if len(heights(line)) > 3
    ]
    assert drawn == pytest.approx([run.nodes["pond"].peak_elev_ft for run in runs.values()], abs=0.01)


def test_each_storm_has_a_panel_with_both_peaks(storms):
    said = [text.text for text in parts(plots.hydrographs("north-ditch", storms), "text")]
    peaks = [
        f"{run.nodes['north-ditch'].outflow.peak_cfs:.2f} cfs"
        for both in storms.values()
        for run in both.values()
    ]
    assert sorted(words for words in said if words.endswith("cfs")) == sorted(peaks)


def test_bars_are_in_proportion_even_with_nothing_to_show():
    widths = [float(bar.get("width")) for bar in parts(plots.fates({"a": 4, "b": 1}, {"c": 0}), "rect")]
    assert (widths[0] / widths[1], len(widths)) == (4, 3)
