"""What an inspection looks at. These lists are Outfall's own, until the municipality edits them."""

from outfall.office.inspections.models import Checklist
from outfall.office.web.forms import lines_of

TITLES = {"site": "Construction sites", "practice": "Built practices"}
MOST_ITEMS, LONGEST_ITEM = 60, 300
_USUAL = {
    "site": (
        "The permit is posted, and the plan and log are on the site",
        "Silt fence and other perimeter controls are sound",
        "The tracking pad works, and the street is clean",
        "Storm inlets are protected",
        "Stockpiles and idle ground are stabilized",
        "Sediment traps and basins have room",
        "Pumped water is treated before it leaves",
        "No sediment has reached neighbors, ditches or waters",
        "Waste, fuel and washout are contained",
    ),
    "practice": (
        "Inlets are clear and sound",
        "The outlet and its trash rack are clear and sound",
        "Banks and berms show no erosion, burrows or seepage",
        "The overflow route is clear",
        "Sediment has not taken up its storage",
        "It drains, or holds its pool, as designed",
        "Its plants are healthy, with no trees on the berm",
        "It is free of trash, oil and odor",
    ),
}


def checklist(name: str) -> Checklist:
    return Checklist.objects.filter(name=name).first() or Checklist(name=name, text="\n".join(_USUAL[name]))


def items_of(name: str) -> list[str]:
    return lines_of(checklist(name).text)
