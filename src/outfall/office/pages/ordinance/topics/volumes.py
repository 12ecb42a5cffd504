"""Water quality, runoff reduction and channel protection."""

from outfall.office.pages.ordinance.topic import (
    Answers,
    Case,
    Fields,
    Group,
    Topic,
    Values,
    choose,
    figure,
    findings_on_the_lot,
    given,
    tick,
    whole,
)
from outfall.office.pages.ordinance.topics.peaks import storm
from outfall.ordinance.keys import design, standards, volumes
from outfall.ordinance.rules import Rules

_METHODS = {
    "schueler": "The whole site, with Rv = 0.05 + 0.009 I",
    "impervious_area": "The impervious area alone",
    "curve_number": "The whole site, by curve numbers",
}


def _volume(stem: str, verb: str) -> Fields:
    return {
        f"{stem}_rain": figure(f"Inches of rain to {verb}"),
        f"{stem}_percentile": whole(f"Or the percentile storm to {verb}", "With both, the greater counts."),
        f"{stem}_method": choose(f"The runoff to {verb} is that of", _METHODS),
    }


def groups(answers: Answers, rules: Rules) -> list[Group]:
    rest = {
        "rest_rain": figure("If it cannot be retained, treat the rest of this many inches"),
        "rest_times": figure("Or treat this many times what is not retained"),
        "rest_tss": figure("Percent of suspended solids to remove from that rest"),
    }
    treated = {
        "treat_tss": figure("Percent of suspended solids that a practice must remove"),
        "drawdown": figure("Fewest hours in which a pond may let it out"),
    }
    lighter = {
        "cut_pct": figure(
            "Percent by which it must reduce the site's impervious area",
            "It then need neither retain nor treat. Leave it blank if your ordinance has no such choice.",
        )
    }
    channel = {
        "channel_storm": storm("Storm to detain"),
        "channel_hours": figure("Hours of extended detention", "24, if it is left blank."),
        "channel_waived": figure("It may be waived where the peak is under this many cubic feet a second"),
        "channel_frees": tick("Meeting it excuses the 2, 5 and 10-year peaks"),
    }
    loads = {
        "tss_pct": figure("Percent of a year's suspended solids to remove"),
        "nitrogen_lb": figure("Most pounds of nitrogen an acre a year"),
        "nitrogen_pct": figure("Percent of nitrogen to remove"),
        "phosphorus_lb": figure("Most pounds of phosphorus an acre a year"),
        "phosphorus_pct": figure("Percent of phosphorus to remove"),
    }
    return [
        Group(
            "Runoff that must stay on the site",
            _volume("retain", "retain") | rest,
            "Also called runoff reduction or retention.",
        ),
        Group(
            "Runoff that must be treated",
            _volume("treat", "treat") | treated,
            "Also called the water quality volume.",
            True,
        ),
        Group("Redevelopment that removes pavement instead", lighter, folded=True),
        Group("Channel protection", channel, folded=True),
        Group("Total volume", {"volume_storm": storm("Storm whose volume may not rise")}, folded=True),
        Group("Yearly loads", loads, folded=True),
    ]


def values(answers: Answers, rules: Rules) -> Values:
    get = answers.get
    unless = get("cut_pct") and f"redevelopment and impervious_cut_pct >= {get('cut_pct')}"

    def volume(stem: str, **more: object) -> dict[str, object] | None:
        rain = given(rain_in=get(f"{stem}_rain"), percentile=get(f"{stem}_percentile"))
        return rain | given(method=get(f"{stem}_method"), unless=unless, **more) if rain else None

    channel = given(
        storm_yr=get("channel_storm"),
        detention_h=get("channel_hours"),
        waived_under_cfs=get("channel_waived"),
        frees_storms_yr=[2, 5, 10] if get("channel_frees") else None,
    )
    loads = [
        {"nutrient": nutrient, limit: get(f"{nutrient}_{end}")}
        for nutrient in ("nitrogen", "phosphorus")
        for end, limit in (("lb", "most_lb_ac_yr"), ("pct", "least_cut_pct"))
        if get(f"{nutrient}_{end}")
    ]
    drawdowns = (
        limit.key
        for each in design.DESIGN_LIMITS.values()
        for limit in each
        if limit.key.name.endswith(".least_drawdown_h")
    )
    return {
        volumes.RETENTION: volume(
            "retain",
            rest_rain_in=get("rest_rain"),
            rest_times=get("rest_times"),
            rest_tss_pct=get("rest_tss"),
        ),
        volumes.QUALITY: volume("treat", least_tss_pct=get("treat_tss")),
        volumes.CHANNEL: channel or None,
        volumes.VOLUME_LIMITS: {"storm_yr": get("volume_storm")} if get("volume_storm") else None,
        volumes.NUTRIENTS: loads or None,
        **dict.fromkeys(standards.REDUCTIONS["tss"].by_development.values(), get("tss_pct") or None),
        **dict.fromkeys(drawdowns, get("drawdown") or None),
    }


def examples(answers: Answers, rules: Rules) -> list[Case]:
    return findings_on_the_lot(
        rules, "retention", "water_quality", "channel_protection", "runoff_volume", "nutrients", "tss"
    )


TOPIC = Topic(
    "volumes",
    "Water quality and volume",
    "Answer only for the standards that your ordinance has.",
    ("stormwater",),
    groups,
    values,
    examples,
)
