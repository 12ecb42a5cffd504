import tomllib

import pytest

from outfall.formats.toml_text import edited_toml
from tests import sites
from tests.support import EXAMPLES

TEXT = (EXAMPLES / "clinic.toml").read_text("utf-8")


@pytest.mark.parametrize(
    ("changes", "removed"),
    [
        ({"post.unresolved": [{"key": "Voids"}]}, []),
        ({"post.catchments": [sites.catchment("pond"), sites.catchment("pond", name="more")]}, []),
        ({"post.practices.pond.outlets.1.diameter_in": 4, "weighting": "curve_number"}, []),
        ({"fueling": {"controls": ["A canopy"]}}, ["post.practices"]),
        ({"post.reaches": [{"id": "j", "type": "junction", "to": "pond"}]}, ["p2_in"]),
    ],
)
def test_an_edit_keeps_the_comments_of_other_sections(changes, removed):
    data = sites.example("clinic", changes, removed)
    edited = edited_toml(TEXT, data)
    assert tomllib.loads(edited) == data
    for comment in ("# An invented clinic", "# new, redevelopment", "# The longest way", "# An empty list"):
        assert comment in edited


def test_a_table_on_one_line_takes_a_change():
    data = {"post": {"catchments": [sites.catchment("out")]}}
    assert tomllib.loads(edited_toml("post = { catchments = [] }\n", data)) == data


def test_a_comment_stays_above_its_own_heading_as_rows_come_and_go():
    text = (
        '[[a]]\nid = "one"\n\n# Of two.\n[[a]]\nid = "two"\n\n# Of three.\n[[a]]\nid = "three"\n'
        "\n# Of b.\n[b]\nx = 1\n\n# Of c.\n[c]\ny = 1\n"
    )
    data = {
        "a": [{"id": "one", "n": 1}, {"id": "three"}, {"id": "four"}],
        "b": {"x": 1, "z": 2},
        "c": {"y": 1},
    }
    assert edited_toml(text, data) == (
        '[[a]]\nid = "one"\nn = 1\n\n# Of three.\n[[a]]\nid = "three"\n\n[[a]]\nid = "four"\n'
        "\n# Of b.\n[b]\nx = 1\nz = 2\n\n# Of c.\n[c]\ny = 1\n"
    )
    without_b = text.replace("# Of b.\n[b]\nx = 1\n\n", "")
    assert edited_toml(text, tomllib.loads(without_b)) == without_b
