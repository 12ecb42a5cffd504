"""Exported files, run in EPA SWMM itself."""

import re

import pytest
from pytest import approx

from tests import exports, sites, swmm
from tests.support import EXAMPLES

SITES = [
    *(pytest.param(made, id=name) for name, made in exports.INVENTED.items()),
    *(pytest.param(made, id=name, marks=pytest.mark.outside) for name, made in exports.SAMPLES.items()),
]


@pytest.mark.parametrize("made", SITES)
def test_swmm_routes_the_same_inflow_to_the_same_levels(made, tmp_path):
    error_pct, levels, peaks = exports.beside_swmm(made(), tmp_path, 5.6)
    assert error_pct < 1
    assert "WARNING" not in (tmp_path / "site.rpt").read_text("latin-1")
    assert levels
    for ours, theirs in levels.values():
        assert ours == approx(theirs, abs=0.05)
    for ours, theirs in peaks.values():
        assert ours == approx(theirs, rel=0.03)


def test_swmms_own_runoff_has_the_same_volume(tmp_path):
    site = sites.example("clinic")
    assert exports.beside_swmm(site, tmp_path, 4, own_runoff=True)[0] < 1
    acft = float(re.search(r"Surface Runoff \.+ +(\S+)", (tmp_path / "site.rpt").read_text("latin-1"))[1])
    ours = [
        node.outflow.volume_acft for node in sites.storm_of(site).nodes.values() if node.kind == "catchment"
    ]
    assert sum(ours) == approx(acft, rel=0.01)


def test_names_that_swmm_would_misread(tmp_path):
    ponds = [sites.wet_pond("pond 1", "Pond 1"), sites.wet_pond('[étang];"\n', "pond 1")]
    site = sites.draining_to(*ponds) | {"project": {"name": "A\n[JUNCTIONS]\nx 0"}}
    error_pct, levels, _ = exports.beside_swmm(site, tmp_path, 4)
    assert error_pct < 1
    assert [ours for ours, _ in levels.values()] == approx(
        [theirs for _, theirs in levels.values()], abs=0.05
    )


def test_the_command_writes_the_site_as_it_is_reviewed(outfall, tmp_path):
    site, out, pack = (
        EXAMPLES / "clinic.toml",
        tmp_path / "clinic.inp",
        ("--ordinance", "denmark-wi", "--json"),
    )
    assert outfall("convert", site, out, "--as", "pre", "--return-period-yr", 2, *pack).status == 0
    findings = {finding["id"]: finding for finding in outfall("review", site, *pack).json["findings"]}
    peak_cfs = swmm.routed(out, ["north-ditch"])[2]["north-ditch"]
    assert peak_cfs == approx(findings["peak_discharge/north-ditch/2-yr"]["limit"], abs=0.01)
