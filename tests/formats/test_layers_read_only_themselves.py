"""A map that someone sends cannot make GDAL open another file, or fetch anything."""

import json
import shutil

import pytest

from outfall.core.errors import InputError
from outfall.formats.layers import read_layers
from tests.support import EXAMPLES

VIRTUAL = (
    '<OGRVRTDataSource><OGRVRTLayer name="soils"><SrcDataSource>OTHER</SrcDataSource></OGRVRTLayer>'
    "</OGRVRTDataSource>"
)
PIPELINE = json.dumps({"type": "gdal_streamed_alg", "command_line": "gdal vector pipeline ! read OTHER"})


def read(path):
    return read_layers(path, lambda headings: headings, "")


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.geojson", f"{{}} {VIRTUAL}"), ("a.geojson", PIPELINE), ("a.gpkg", f"SQLite format 3 {VIRTUAL}")],
)
def test_a_file_that_names_another(tmp_path, name, text):
    other = shutil.copy(EXAMPLES / "maps" / "soils.geojson", tmp_path)
    (tmp_path / name).write_text(text.replace("OTHER", other.replace("\\", "/")), "utf-8")
    with pytest.raises(InputError):
        read(tmp_path / name)


@pytest.mark.parametrize(
    "stated",
    [
        '"crs": {"type": "link", "properties": {"href": ""}}',
        r'"\u0063rs": {"type": "link", "properties": {"\u0068ref": ""}}',
        '"crs": {"a": {"b": {"c": "}"}}, "type": "url", "properties": {"url": ""}}',
        "'crs' /* */ : {'type': 'link', 'properties': {'href': ''}}",
    ],
)
def test_a_coordinate_system_that_is_a_link(tmp_path, stated):
    (tmp_path / "a.geojson").write_text(f'{{"type": "FeatureCollection", {stated}, "features": []}}', "utf-8")
    with pytest.raises(InputError, match="is a link"):
        read(tmp_path / "a.geojson")


def test_the_json_that_arcgis_serves_is_read_with_its_links_as_text(tmp_path):
    ring = [[0, 0], [0, 9], [9, 9], [0, 0]]
    layer = {
        "geometryType": "esriGeometryPolygon",
        "spatialReference": {"wkid": 3071},
        "fields": [{"name": "url", "type": "esriFieldTypeString"}],
        "features": [{"attributes": {"url": "a"}, "geometry": {"rings": [ring]}}],
    }
    (tmp_path / "a.json").write_text(json.dumps(layer), "utf-8")
    assert read(tmp_path / "a.json")[0].fields == {"url": ["a"]}
