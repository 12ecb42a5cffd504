import json
from functools import cache

import pytest
from jsonschema import Draft202012Validator

from outfall import InputError, pack_schema, parse_site, site_schema
from outfall.core import structured
from outfall.core.plain import plain
from outfall.formats.models import read_model
from outfall.ordinance.loader import SHIPPED, load_data
from outfall.packtest.review import edited
from tests import decks, sites
from tests.support import EXAMPLES, ROOT


@cache
def checker(kind):
    return Draft202012Validator({"site": site_schema, "pack": pack_schema}[kind]())


def faults(kind, data):
    return [f"{error.json_path}: {error.message}" for error in checker(kind).iter_errors(plain(data))]


@pytest.mark.parametrize("kind", ["site", "pack"])
def test_the_published_file_is_current(kind):
    published = json.loads((ROOT / "schemas" / f"{kind}.schema.json").read_text("utf-8"))
    is_current = published == checker(kind).schema
    assert is_current, f"Run: outfall schema {kind} --out schemas/{kind}.schema.json"


def test_the_site_schema_is_a_schema():
    Draft202012Validator.check_schema(checker("site").schema)


def test_every_example_site_and_import_passes():
    examples = [sites.example(name) for name in ("clinic", "subdivision", "gas-station", "construction")]
    examples += [structured.read(path) for path in SHIPPED.glob("*/sites/*.toml")]
    examples += [
        read_model(text.encode(), "").into({}, "pre") for text in (decks.EVERY_KEY, decks.WITH_CHANNEL)
    ]
    examples.append({"$schema": "site.schema.json", "discharge_points": [{"id": 1}]})
    for site in examples:
        parse_site(site)
        assert faults("site", site) == []


def test_every_shipped_and_tested_pack_passes():
    paths = [
        *SHIPPED.glob("*/*.toml"),
        EXAMPLES / "billing" / "village.toml",
        *ROOT.glob("tests/packs/*.toml"),
    ]
    for path in (path for path in paths if "site" not in path.name):
        assert faults("pack", structured.read(path)) == [], path


COVER = "pre.catchments.1.covers.1"


@pytest.mark.parametrize(
    ("changes", "removed"),
    [
        ({"project.nmae": "x"}, []),
        ({"project.kind": "old"}, []),
        ({f"{COVER}.area_ac": -1}, []),
        ({f"{COVER}.area_sqft": 5}, []),
        ({}, [f"{COVER}.area_ac"]),
        ({f"{COVER}.surface": "moon"}, []),
        ({f"{COVER}.cn": 101}, []),
        ({"post.practices.pond.outlets.1.type": "weir"}, []),
    ],
)
def test_the_schema_and_the_reader_refuse_the_same_site(changes, removed):
    site = sites.example("clinic", changes, removed)
    assert faults("site", site)
    with pytest.raises(InputError):
        parse_site(site)


@pytest.mark.parametrize(
    ("changes", "removed"),
    [
        ({"utility.eru_sqft.unit": "ac"}, []),
        ({"utility.eru_sqft.value": -1}, []),
        ({"utility.eru_sqft.basis": "rumour"}, []),
        ({"utility.eru_sqft.none": True}, []),
        ({"utility.eru": 3}, []),
        ({}, ["utility.eru_sqft.citation"]),
        ({}, ["title"]),
    ],
)
def test_the_schema_and_the_reader_refuse_the_same_pack(changes, removed):
    entry = {"value": 3000, "unit": "sqft", "citation": "1", "basis": "ordinance", "from": "2026-01-01"}
    pack = {"format": 1, "name": "ours", "title": "Ours", "utility": {"eru_sqft": entry}}
    assert faults("pack", pack) == []
    pack = edited(pack, changes, removed)
    assert faults("pack", pack)
    with pytest.raises(InputError):
        load_data(pack, "ours.toml")
