"""The wording of a score's reasons. They are stored as these codes, so never rename a code, parameter or key."""

from core import translation
from core.phrases import Phrase, phrase
from core.translation import gettext as _
from core.translation import gettext_noop, ngettext
from risk.inference import fuzzy
from risk.inference.labels import capitalised

_READINGS = {
    ("typical", "low"): gettext_noop("%(finding)s: %(amount)s"),
    ("typical", "high"): gettext_noop("%(finding)s: %(amount)s"),
    ("extreme", "low"): gettext_noop("%(finding)s: down to %(amount)s"),
    ("extreme", "high"): gettext_noop("%(finding)s: up to %(amount)s"),
    ("often", "low"): gettext_noop("%(finding)s: often %(amount)s or less"),
    ("often", "high"): gettext_noop("%(finding)s: often %(amount)s or more"),
}
# A day's middle reading is not its worst, so it is "around" that figure and never "up to" it.
_CHANGES = {
    "systolic": gettext_noop("Systolic pressure is around %(now)s, below their usual %(usual)s"),
    "heart_rate": gettext_noop("Pulse is around %(now)s, above their usual %(usual)s"),
    "resting_heart_rate": gettext_noop("Resting pulse is %(now)s, above their usual %(usual)s"),
    "spo2": gettext_noop("Oxygen saturation is around %(now)s%%, below their usual %(usual)s%%"),
    "steps": gettext_noop("Steps are down to %(now)s a day, from their usual %(usual)s"),
    "on_feet_min": gettext_noop("Moving about %(share)s less than usual"),
    "room_on_feet_min": gettext_noop("On their feet in their room %(share)s less than usual"),
    "walking_speed": gettext_noop("Walking %(share)s slower than usual, at %(speed)s m/s"),
    "room_pace": gettext_noop("Walking %(share)s slower than usual in their room"),
    "room_stands": gettext_noop("Standing up from sitting %(share)s less often than usual"),
    "night_out_of_bed_min": gettext_noop("In bed about %(hours)s hours less than usual at night"),
    "day_in_bed_min": gettext_noop("In bed about %(hours)s hours more than usual by day"),
    "rise": gettext_noop("Takes %(share)s longer than usual to rise from a seat"),
}
_SAME_WORDS = {"on_feet_share": "room_on_feet_min", "pace": "room_pace", "stands_an_hour": "room_stands"}
"""Scores from before 0.4.0 hold the second of each pair."""
_FACTS = {
    "fell_before_morse": gettext_noop("Fell in the 3 months before their Morse assessment"),
    "seldom_on_feet": gettext_noop("Spends little time on their feet"),
    "impaired_gait": gettext_noop("Walks with difficulty"),
    "weak_gait": gettext_noop("Walks weakly"),
    "forgets": gettext_noop("Overestimates or forgets their limits"),
    "aid": gettext_noop("Needs support to walk"),
}
_FIGURES = {
    "watch_oxygen": gettext_noop("Their watch read oxygen of %(value).0f%%: check with an oximeter"),
    "fever": gettext_noop("Temperature high: %(tenths)s °C"),
    "cold": gettext_noop("Temperature low: %(tenths)s °C"),
    "slow_breathing": gettext_noop("Breathing slow: %(value).0f/min"),
    "fast_breathing": gettext_noop("Breathing fast: %(value).0f/min"),
    "seen_on_feet": gettext_noop("On their feet for %(value).0f%% of the time that the camera saw them"),
    "slow_walk": gettext_noop("Walks slowly: %(hundredths)s m/s"),
    "high_morse": gettext_noop("Morse score %(value)d: High"),
}


@phrase("risk.headline")
def headline(first: Phrase, second: Phrase) -> str:
    return _("%(first)s. %(second)s") % {"first": first, "second": second}


@phrase("risk.fact")
def fact(name: str) -> str:
    return _(_FACTS[name])


@phrase("risk.figure")
def figure(name: str, value: float) -> str:
    decimals = {"tenths": translation.number(value, ".1f"), "hundredths": translation.number(value, ".2f")}
    return _(_FIGURES[name]) % (decimals | {"value": value})


@phrase("risk.daily")
def daily(name: str, count: int) -> str:
    if name == "moving":
        text = ngettext("Moves about for %(count)s minute a day", "Moves about for %(count)s minutes a day", count)
    elif name == "on_feet":
        text = ngettext("On their feet %(count)s minute a day", "On their feet %(count)s minutes a day", count)
    elif name == "walking":
        text = ngettext("Walks %(count)s minute a day", "Walks %(count)s minutes a day", count)
    else:
        text = ngettext("Takes %(count)s step a day", "Takes %(count)s steps a day", count)
    return text % {"count": translation.number(count)}


@phrase("risk.fell")
def fell(days: int) -> str:
    if days < 2:
        return _("Fell yesterday") if days else _("Fell today")
    return ngettext("Fell %(days)d day ago", "Fell %(days)d days ago", days) % {"days": days}


@phrase("risk.fell_repeatedly")
def fell_repeatedly(count: int, days: int) -> str:
    when = (
        (_("today"), _("yesterday"))[days]
        if days < 2
        else ngettext("%(days)d day ago", "%(days)d days ago", days) % {"days": days}
    )
    text = ngettext(
        "%(count)d fall in 3 months, the last %(when)s", "%(count)d falls in 3 months, the last %(when)s", count
    )
    return text % {"count": count, "when": when}


@phrase("risk.possible_fall")
def possible_fall(days: int) -> str:
    if days < 2:
        return _("The camera saw a possible fall yesterday") if days else _("The camera saw a possible fall today")
    text = ngettext(
        "The camera saw a possible fall %(days)d day ago", "The camera saw a possible fall %(days)d days ago", days
    )
    return text % {"days": days}


@phrase("risk.reading")
def reading(term: str, value: float, extent: str = "typical") -> str:
    found = fuzzy.TERMS[term]
    return _(_READINGS[extent, found.side]) % {"finding": found, "amount": fuzzy.SIGNS[found.sign].amount(value)}


@phrase("risk.ranged")
def ranged(sign: str, lowest: float, highest: float) -> str:
    label, amount = fuzzy.SIGNS[sign].label, fuzzy.SIGNS[sign].amount(highest)
    return capitalised(
        _("%(sign)s has ranged from %(lowest)s to %(highest)s")
        % {"sign": label, "lowest": translation.number(lowest, "g"), "highest": amount}
    )


@phrase("risk.against_usual")
def against_usual(finding: Phrase, usual: float, at_rest: bool) -> str:
    if at_rest:
        return _("%(finding)s, against their usual %(usual).0f at rest") % {"finding": finding, "usual": usual}
    return _("%(finding)s, against their usual %(usual).0f") % {"finding": finding, "usual": usual}


def _counted(figure: str, count: int) -> str | None:
    match figure:
        case "times_up_last_night":
            return ngettext(
                "Up %(now)s time last night, usually %(usual)s", "Up %(now)s times last night, usually %(usual)s", count
            )
        case "times_up_recent_night":
            return ngettext(
                "Up %(now)s time on a recent night, usually %(usual)s",
                "Up %(now)s times on a recent night, usually %(usual)s",
                count,
            )
        case "times_up" | "night_risings":
            return ngettext(
                "Up %(now)s time a night, against their usual %(usual)s",
                "Up %(now)s times a night, against their usual %(usual)s",
                count,
            )
        case "bathroom_trips_last_night":
            return ngettext(
                "%(now)s trip to the bathroom last night, usually %(usual)s",
                "%(now)s trips to the bathroom last night, usually %(usual)s",
                count,
            )
        case "bathroom_trips_recent_night":
            return ngettext(
                "%(now)s trip to the bathroom on a recent night, usually %(usual)s",
                "%(now)s trips to the bathroom on a recent night, usually %(usual)s",
                count,
            )
        case "bathroom_trips":
            return ngettext(
                "%(now)s trip to the bathroom a night, against their usual %(usual)s",
                "%(now)s trips to the bathroom a night, against their usual %(usual)s",
                count,
            )
    return None


@phrase("risk.changed")
def changed(figure: str, usual: float, now: float) -> str:
    share = abs(now - usual) / usual if usual else 0
    values = {
        "now": translation.number(now, ",.0f"),
        "usual": translation.number(usual, ",.0f"),
        "share": f"{share:.0%}",
    }
    text = _counted(figure, round(now)) or _(_CHANGES[_SAME_WORDS.get(figure, figure)])
    decimals = {"speed": translation.number(now, ".2f"), "hours": translation.number(abs(now - usual) / 60, ".1f")}
    return text % (values | decimals)
