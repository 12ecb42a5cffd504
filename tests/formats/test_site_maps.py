"""Covers and distances on rectangles, whose true areas and gaps are known."""

import json

import geopandas
import pytest
from pyproj import Geod
from pytest import approx
from shapely import LineString, box

from outfall.core.errors import InputError
from outfall.formats.site_file import load_site
from outfall.formats.site_maps import measure_covers, measure_distances
from tests import sites
from tests.support import EXAMPLES

FEET = "+proj=tmerc +lat_0=44.35 +lon_0=-87.81 +datum=WGS84 +units=ft"  # true to scale at the site
MAPS = EXAMPLES / "maps"


@pytest.fixture
def layer(tmp_path):
    def write(name, *features, crs="EPSG:4326"):
        frame = geopandas.GeoDataFrame([f[1] for f in features], geometry=[f[0] for f in features], crs=FEET)
        frame.to_crs(crs).to_file(tmp_path / name)
        return tmp_path / name

    return write


@pytest.fixture
def drainage(layer):
    return layer("basins.gpkg", (box(0, 0, 200, 100), {"Name": "A"}), (box(200, 0, 300, 100), {"Name": "B"}))


def areas(measured, name):
    return {(c["surface"], c.get("soil")): c["area_sqft"] for c in measured.catchments[name]}


def test_layers_in_three_coordinate_systems(layer, drainage):
    land = layer(
        "land.shp",
        (box(-50, -50, 350, 150), {"cover": "Lawn"}),
        (box(150, 0, 250, 40), {"cover": "Parking lot"}),
        (box(180, 0, 250, 40), {"cover": "Parking lot"}),  # drawn twice, and counted once
        (box(150, 30, 170, 60), {"cover": "Building"}),
        crs="EPSG:3857",  # which doubles areas here
    )
    soils = [(box(-99, -99, 100, 199), {"hydgrpdcd": "B"}), (box(100, -99, 399, 199), {"hydgrpdcd": "c/d"})]
    measured = measure_covers(drainage, land, layer("soils.gpkg", *soils, crs="EPSG:32616"))
    expected = {("roof", None): 600, ("parking", None): 1800, ("lawn", "B"): 10_000, ("lawn", "C/D"): 7600}
    assert areas(measured, "A") == approx(expected, abs=1)
    assert areas(measured, "B") == approx({("parking", None): 2000, ("lawn", "C/D"): 8000}, abs=1)
    assert (measured.questions, measured.unplaced_sqft) == ((), {})


def test_what_the_maps_do_not_say_is_asked_and_holds_up_a_review(layer, drainage):
    land = [
        layer("roofs.geojson", (box(0, 0, 50, 100), {"height": 20})),
        layer("plants.geojson", (box(50, 0, 200, 100), {"type": "Woods"})),
    ]
    measured = measure_covers(drainage, land)
    assert {q.id for q in measured.questions} == {"cover/Woods", "cover/(not mapped)", "soil/(not mapped)"}
    assert measured.unplaced_sqft == approx({"A": 15_000, "B": 10_000}, abs=1)
    site = measured.into({}, "post")
    assert [item["node"] for item in site["post"]["unresolved"]] == ["A", "B"]
    answers = {"cover/Woods": "woods_fair", "cover/(not mapped)": "lawn", "soil/(not mapped)": "C"}
    measured = measure_covers(drainage, land, answers=answers)
    assert areas(measured, "A") == approx({("roof", None): 5000, ("woods_fair", "C"): 15_000}, abs=1)
    assert "unresolved" not in measured.into(site, "post")["post"]


def test_a_field_that_is_not_recognised_is_asked_for(layer, drainage):
    land = layer("land.geojson", (box(0, 0, 300, 100), {"code": "road", "owner": "roof"}))
    measured = measure_covers(drainage, land)
    assert (measured.catchments, [q.choices for q in measured.questions]) == ({}, [("code", "owner")])
    measured = measure_covers(drainage, land, answers={"cover/land/field": "code"})
    assert areas(measured, "B") == approx({("road", None): 10_000}, abs=1)


def test_a_sliver_is_shared_so_that_the_catchment_keeps_its_area(layer, drainage):
    measured = measure_covers(drainage, layer("roofs.geojson", (box(0, 0, 300, 99.8), {"id": 1})))
    assert (areas(measured, "A"), measured.questions) == (approx({("roof", None): 20_000}, abs=1), ())


def test_drainage_areas_that_overlap_are_refused(layer):
    both = layer("basins.geojson", (box(0, 0, 200, 100), {"id": "E1"}), (box(0, 0, 100, 100), {"id": "P1"}))
    with pytest.raises(InputError, match="'E1' and 'P1' overlap by 10,000 sq ft"):
        measure_covers(both, MAPS / "land-cover.geojson")


def test_distances_are_from_the_edge_that_the_law_names(layer):
    land = layer(
        "land.gpkg",
        (box(0, 0, 100, 100), {"cover": "Parking"}),
        (box(100, 0, 120, 100), {"cover": "Trees"}),
        (box(-30, -30, 130, 130), {"cover": "Lawn"}),
        crs="EPSG:3857",
    )
    waters = layer(
        "waters.geojson",
        (LineString([(-500, 160), (500, 160)]), {"name": "Creek", "kind": "stream", "width_ft": 20}),
        (box(130, 140, 300, 160), {"name": "Marsh", "kind": "wetland"}),
        (box(-400, 0, -49.96, 100), {"name": "Lake"}),
        (box(5000, 0, 5100, 100), {"name": "Far", "kind": "lake"}),
    )
    first = measure_distances(waters, land)
    assert [q.id for q in first.questions] == ["pavement/Trees", "Lake/kind", "Lake/drawn"]
    assert (first.drawn_ft["Marsh"], first.waters[2]) == (41.2, {"id": "Lake"})  # 10 across and 40 up
    answers = {"pavement/Trees": "no", "Lake/kind": "lake", "Lake/drawn": "high_water_mark"}
    assert measure_distances(waters, land, answers).waters == [
        {"id": "Creek", "kind": "stream", "impervious_from_edge_ft": 50, "touches": ["Marsh"]},
        {"id": "Marsh", "kind": "wetland", "impervious_from_edge_ft": 50, "touches": ["Creek"]},
        {"id": "Lake", "kind": "lake", "impervious_from_ohwm_ft": 49.9},
    ]


def test_a_layer_on_an_old_datum_is_moved_to_the_others(layer):
    marsh = layer(
        "marsh.gpkg", (box(160, 0, 200, 100), {"name": "Marsh", "kind": "wetland"}), crs="EPSG:32053"
    )
    measured = measure_distances(marsh, layer("lot.geojson", (box(0, 0, 100, 100), {"id": 1})))
    assert measured.drawn_ft["Marsh"] == approx(60, abs=0.11)
    assert any("NAD27" in note for note in measured.notes)


def test_a_water_whose_shape_is_damaged_is_not_passed_over(tmp_path):
    waters = tmp_path / "waters.geojson"
    waters.write_text((MAPS / "waters.geojson").read_text("utf-8").replace("-87.815338475", "null"), "utf-8")
    measured = measure_distances(waters, MAPS / "land-cover.geojson")
    assert [question.id for question in measured.questions] == ["waters/unshaped"]
    assert "protective_areas" not in measured.into({})
    measured = measure_distances(waters, MAPS / "land-cover.geojson", {"waters/unshaped": "yes"})
    assert list(measured.drawn_ft) == ["East marsh"]


def test_pavement_in_the_water_fails_its_review(layer):
    waters = layer(
        "waters.geojson",
        (LineString([(0, 50), (99, 50)]), {"name": "Creek", "kind": "stream", "width_ft": 8}),
    )
    site = measure_distances(waters, layer("lot.geojson", (box(0, 0, 99, 99), {"id": 1}))).into(
        sites.example("clinic")
    )
    finding = sites.by_id(sites.review_of(site))["protective_area/Creek"]
    assert (finding.status, finding.value) == ("not_met", -4)


def test_the_commands_fill_in_a_site(outfall, tmp_path):
    site, land = tmp_path / "site.toml", MAPS / "land-cover.geojson"
    layers = (
        "--drainage",
        MAPS / "drainage.geojson",
        "--land-cover",
        land,
        "--soils",
        MAPS / "soils.geojson",
    )
    assert (
        outfall("measure", "covers", *layers, "--into", EXAMPLES / "clinic.toml", "--out", site).status == 0
    )
    layers = ("--waters", MAPS / "waters.geojson", "--pavement", land)
    assert (
        outfall("measure", "distances", *layers, "--into", site, "--out", site, "--json").json["lacking"]
        == []
    )
    outline = json.loads((MAPS / "drainage.geojson").read_text("utf-8"))["features"][0]["geometry"][
        "coordinates"
    ][0]
    sqft = abs(Geod(ellps="GRS80").polygon_area_perimeter(*zip(*outline, strict=True))[0]) / 0.3048**2
    (catchment,) = load_site(site).post.catchments
    assert sum(cover.area_sqft for cover in catchment.covers) == approx(sqft, abs=1)
    assert {"Mill Creek", "East marsh"} <= {water.id for water in load_site(site).protective_areas.waters}
