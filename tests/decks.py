"""Invented models, typed in HydroCAD's and WinTR-20's layouts."""

from tests.support import EXAMPLES

PROJECT = (EXAMPLES / "models" / "office-park.hcp").read_text("utf-8")
DECK = (EXAMPLES / "models" / "farm-pond.inp").read_text("utf-8")


def hcp(text):
    """Keys are written here several to a line, between bars."""
    return "".join(f"{part.strip()}\n" for line in text.splitlines() for part in line.split("|"))


def line(*fields):
    return "".join(str(field).ljust(10) for field in ("", *fields)).rstrip() + "\n"


EVERY_KEY = hcp("""
[HydroCAD] | FileUnits=English | P2=0.2 | MinTc=360 | PondMethod=Dyn-Stor-Ind | ReachMethod=Muskingum-Cunge
[EVENT] | RainEvent=100-Year | StormType=MSE 24-hr 3 | StormDepth=0.5
[NODE] | Number=1S | Type=Subcat | Outflow=1R
[AREA] | Area=43560 | CN=74 | CNindex=5C | Desc=Pasture/grassland/range, Good, HSG C
[TC] | Method=Shallow | Length=600 | Slope=0.04 | Kv=10
[TC] | Method=Trap | Length=500 | Slope=0.01 | n=0.03 | Width=4 | Depth=1 | SideZ=3
[TC] | Method=Parabol | Length=300 | Slope=0.01 | n=0.03 | Width=9 | Depth=1
[TC] | Method=Pipe | Length=200 | Slope=0.01 | n=0.013 | Diam=1.5
[NODE] | Number=2S | Type=Subcat | Outflow=2R
[AREA] | Area=100000 | CN=70
[TC] | Method=Lag | Length=900 | Clength=1500 | Cinterval=2
[NODE] | Number=1L | Type=Link | Outflow=1P | t0=36000 | dt=1800 | Flow=0 1 4 | Flow=2 0
[NODE] | Number=1R | Type=Reach | Outflow=1P | Length=200 | n=0.03 | InletInvert=14 | OutletInvert=12
BotWidth=3 | SideZ=2 | Depth=2
[NODE] | Number=2R | Type=Reach | Outflow=1P | Length=100 | n=0.03 | InletInvert=14 | OutletInvert=12
[STAGE] | Depth=1 | Area=4 | Perim=6
[STAGE] | Depth=2 | Area=12 | Perim=11
[NODE] | Number=1P | Type=Pond | Outflow=ditch | Outflow=road | Tailwater=9 | FloodElev=15
[STORAGE] | Shape=Conic | Desc=Basin
[STAGE] | Elev=10 | Area=10000
[STAGE] | Elev=16 | Area=40000
[DEVICE] | Type=Orifice | Invert=10 | Width=1 | Height=0.5 | C=0.6 | Plane=Vertical
[DEVICE] | Type=SCVWeir | Invert=11 | Angle=90 | C=2.5 | Routing=Secondary
[NODE] | Number=ditch | Type=Link
[NODE] | Number=road | Type=Link
[NODE] | Number=9T | Type=Text | Name=A label
""")

WITH_CHANNEL = (
    DECK.replace(
        line("Pond", "Outlet", "", "Dam"),
        line("Pond", "Creek", "", "Dam") + line("Creek", "Outlet", "X1", "", 900),
    )
    + "\nSTREAM CROSS SECTION:\n"
    + line("X1")
    + line("", 690, 0, 0, 2, 0.01)
    + line("", 691, 20, 8, 12, 0.01)
    + line("", 693, 200, 45, 25, 0.02)
)
