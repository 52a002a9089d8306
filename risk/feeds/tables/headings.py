"""What a column's heading means. A heading with a word that is not known means nothing, and is reported."""

import re
import unicodedata
from dataclasses import dataclass, replace
from enum import Enum
from functools import lru_cache

from risk.feeds import units
from risk.feeds.types import Kind

PRESSURE = (Kind.SYSTOLIC, Kind.DIASTOLIC)
STANDING = {
    Kind.SYSTOLIC: Kind.STANDING_SYSTOLIC,
    Kind.DIASTOLIC: Kind.STANDING_DIASTOLIC,
    Kind.HEART_RATE: Kind.STANDING_HEART_RATE,
}
UPRIGHT = frozenset(["standing", "stand", "stood", "erect", "upright"])
AT_REST = frozenset(["lying", "lie", "laying", "supine", "sitting", "sit", "seated", "down"])
ROUNDS = {
    "am": "08:00",
    "morning": "08:00",
    "noon": "12:00",
    "midday": "12:00",
    "pm": "15:00",
    "afternoon": "15:00",
    "evening": "19:00",
    "night": "22:00",
}


class Role(Enum):
    """Each value lists the role's headings. Of two in one table, the earlier in the list is used."""

    PERSON = (
        "resident residentname residentsname patient patientname client clientname serviceuser person fullname name "
        "bewohner residente ospite bewoner nombre nom nome naam residentid residentno residentnumber patientid "
        "personid participant participantid subject subjectid "
        "nhsnumber nhsno mrn userid id room roomno roomnumber zimmer habitacion chambre stanza kamer bed user"
    )
    FIRST_NAME = "firstname forename givenname vorname prenom voornaam"
    LAST_NAME = "lastname surname familyname nachname apellido apellidos cognome achternaam"
    DATE = (
        "date datetime dateandtime timedate measurementdate datemeasured dateofmeasurement readingdate dateofreading "
        "observationdate obsdate datetaken daterecorded recordeddate activitydate activityday activityhour "
        "activityminute calendardate summarydate startdate datum messdatum fecha data timestamp recordedat takenat "
        "measuredat observedat recorded taken when start from day"
    )
    TIME = (
        "time timetaken timeofday measurementtime readingtime timeofreading observationtime obstime timerecorded "
        "starttime zeit uhrzeit heure hora tijd ora round"
    )
    HALF = "ampm"
    ZONE = "timezone tz zone utcoffset"
    MEASURE = (
        "kind measure measurementtype observationtype vitaltype readingtype vitalsign vital parameter metric type "
        "measurement observation obs test variable item"
    )
    VALUE = "value result reading measurementvalue observationvalue averagevalue averagepercentage qty amount"
    UNIT = "unit units uom"
    POSTURE = "position posture bodyposition measurementposition bpposition lyingstanding"
    DEVICE = "device devicename sourcename datasource source"


@dataclass(frozen=True)
class Label:
    role: Role
    rank: int


@dataclass(frozen=True)
class Measure:
    kinds: tuple[Kind, ...]
    """Two for a pressure written as 138/82."""
    name: str = ""
    unit: str = ""
    doubtful: bool = False
    """Gives way to a plainer heading: beside “SpO2”, “O2” is the oxygen that was given."""
    average: bool = False
    round: str = ""
    later_s: int = 0
    """After the row's time, as for “standing, 3 min”."""

    def standing(self) -> "Measure":
        return replace(self, kinds=tuple(STANDING.get(kind, kind) for kind in self.kinds))


def _pressure_names(*stems: str) -> str:
    forms = ("{}", "{}bp", "bp{}", "{}pressure", "{}bloodpressure", "bloodpressure{}", "rr{}")
    return " ".join(form.format(stem) for stem in stems for form in forms)


_NAMES = {
    PRESSURE: "bp bloodpressure nibp sysdia bpsysdia systolicdiastolic bloodpressuresystolicdiastolic blutdruck "
    "bloeddruk tension tensionarterielle tensionarterial presionarterial pressionarterielle pressione "
    "pressionearteriosa",
    (Kind.SYSTOLIC,): _pressure_names("systolic", "sys", "syst", "systolisch") + " sbp systole systolique sistolica",
    (Kind.DIASTOLIC,): _pressure_names("diastolic", "dia", "dias", "diastolisch")
    + " dbp diastole diastolique diastolica",
    (Kind.HEART_RATE,): "pulse pulserate heartrate heartratepulse pulseheartrate hr pr pul heartbeat puls pouls pulso "
    "hartslag herzfrequenz frecuenciacardiaca frequencecardiaque frequenzacardiaca polso pols bpm beatsperminute",
    (Kind.RESTING_HEART_RATE,): "restingheartrate restinghr restingpulse rhr",
    (Kind.SPO2,): "spo2 sp02 sao2 sats sat o2sat o2sats o2saturation oxygensat oxygensats oxygensaturation saturation "
    "saturations oxygenlevel o2level spo2level bloodoxygen bloodoxygenlevel bloodoxygensaturation pulseox "
    "pulseoximetry sauerstoffsattigung saturatie zuurstofsaturatie saturacion saturaciondeoxigeno "
    "saturationenoxygene saturazione o2 oxygen",
    (Kind.BREATHING_RATE,): "breathingrate respiratoryrate respirationrate resprate resp resps respiration "
    "respirations rr dailyrespiratoryrate breathsperminute atemfrequenz frecuenciarespiratoria frequencerespiratoire "
    "frequenzarespiratoria ademhaling ademfrequentie",
    (Kind.TEMPERATURE,): "temperature temp bodytemperature bodytemp temperatur temperatura temperatuur",
    (Kind.WALKING_SPEED,): "walkingspeed gaitspeed",
    (Kind.STEPS,): "steps step stepcount stepscount dailysteps stepstaken numberofsteps schritte stappen pasos passi "
    "pas nombredepas",
    (Kind.SITTING_MIN,): "sitting lying sittingorlying sittinglying sedentary inactive",
    (Kind.STANDING_MIN,): "standing stand applestand",
    (Kind.WALKING_MIN,): "walking walked treadmillwalking pacedwalking nordicwalking lightlyactive fairlyactive "
    "moderatelyactive veryactive",
    (Kind.RUNNING_MIN,): "running treadmillrunning jogging",
    (Kind.JUMPING_MIN,): "jumping",
}
_KINDS = {name: kinds for kinds, names in _NAMES.items() for name in names.split()}
_DOUBTFUL = frozenset(["o2", "oxygen", "bpm", "pr", "rr", "sat", "tension"])
_LABELS = {name: Label(role, rank) for role in Role for rank, name in enumerate(role.value.split())}
_AVERAGE = frozenset(["average", "avg"])
_FILLERS = _AVERAGE | {"total", "in", "after", "at", "on", "air", "reading", "value", "duration", "time", "spent"}
_QUALIFIERS = _FILLERS | UPRIGHT | AT_REST | ROUNDS.keys() | {"left", "right", "arm", "ra", "manual", "radial", "scale"}
_NOT_A_READING = frozenset(
    ["max", "maximum", "minimum", "highest", "lowest", "target", "goal", "baseline", "usual", "room", "skin", "l"]
) | {"score", "drop", "change", "difference", "limit", "litres", "lpm"}
_BRACKETS = re.compile(r"[(\[]([^)\]]*)[)\]]")
_RUN_TOGETHER = re.compile(r"(?i)total|average|standing|lying|sitting|duration|^minutes|(?<=bp)\d$")
_WHO = frozenset(["resident", "residents", "patient", "patients", "client", "participant", "member", "who"])
_WHO_WORDS = _WHO | {"s", "of", "name", "full", "initials", "code", "ref", "reference", "identifier", "id", "no"}
_WHEN_WORDS = frozenset(
    ["date", "time", "and", "of", "on", "at", "obs", "observation", "observations", "check", "checked", "visit"]
) | {"sample", "record", "recorded", "measured", "measurement", "taken", "reading", "entry", "round", "local", "utc"}


def words(text: str) -> list[str]:
    text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text.replace("HKQuantityTypeIdentifier", ""))
    return re.findall(r"[^\W_]+", text.replace("%", " percent ").casefold())


def _named(parts: list[str]) -> Measure | None:
    """A known name, alone or with a unit after it, or before it as in “Minutes Sedentary”."""
    key = "".join(parts)
    splits = [(key[:at], key[at:]) for at in range(len(key), 1, -1)]
    for name, unit in [*splits, ("".join(parts[1:]), "".join(parts[:1]))]:
        kinds = _KINDS.get(name)
        if kinds and (not unit or (units.suits(kinds[0], unit) and (len(unit) > 1 or unit in parts))):
            return Measure(kinds, name, unit, doubtful=name in _DOUBTFUL and not unit)
    return None


def _with_unit(measure: Measure | None, remarks: list[str]) -> Measure | None:
    if measure is None:
        return None
    unit = next((remark for remark in remarks if units.suits(measure.kinds[0], remark)), "")
    unit = unit or measure.unit or next(filter(units.is_known, remarks), "")
    if measure.kinds[0].unit == "min" and not unit:
        return None
    return replace(measure, unit=unit, doubtful=measure.doubtful and not unit)


def _measure(heading: str) -> Measure | None:
    later_s = 0
    if wait := re.search(r"(?i)(?<![^\W_])(\d{1,2})[ _]?min(ute)?s?\b", heading):
        heading, later_s = heading.replace(wait[0], " "), 60 * int(wait[1])
    remarks, outer = _BRACKETS.findall(heading), words(_BRACKETS.sub(" ", heading))
    every = set(words(heading))
    if every & _NOT_A_READING and not {"room", "air"} <= every:
        return None
    if len(outer) > 1 and outer[-1] in ("1", "2", "3") and "o" not in outer:
        later_s += int(outer.pop()) - 1
    if len(halves := (every - set(outer)) & {"sys", "systolic", "dia", "diastolic"}) == 1:
        outer += halves
    measure = _with_unit(_named([word for word in outer if word not in _FILLERS]), remarks)
    measure = measure or _with_unit(_named([word for word in outer if word not in _QUALIFIERS]), remarks)
    if not measure and outer and set(outer) <= UPRIGHT | AT_REST | {"after", "at"} and every & (UPRIGHT | AT_REST):
        measure = Measure(PRESSURE, "bp", doubtful=True)
    if not measure or (every & UPRIGHT and every & AT_REST):
        return None
    # “Min pulse” is the lowest, and “Pulse /min” a rate.
    if measure.kinds[0].unit != "min" and "min" in words(re.sub(r"(?i)(/|per)[ _]*min|min-1", " ", heading)):
        return None
    round_name = next((word for word in ROUNDS if word in every), "")
    measure = replace(measure, average=bool(every & _AVERAGE), round=round_name, later_s=later_s)
    return measure.standing() if every & UPRIGHT else measure


def _phrased(parts: set[str]) -> Label | None:
    """Such as “Name of resident” or “Date of obs”."""
    if parts & _WHO and parts <= _WHO_WORDS:
        return Label(Role.PERSON, _LABELS["name" if "name" in parts else "residentid"].rank)
    if parts & {"date", "time", "measured", "recorded"} and parts <= _WHEN_WORDS:
        return Label(Role.TIME if "time" in parts and "date" not in parts else Role.DATE, _LABELS["timestamp"].rank)
    return None


@lru_cache(maxsize=4096)
def _meaning(heading: str) -> Label | Measure | None:
    parts = words(_BRACKETS.sub(" ", heading))
    key = re.sub(r"(utc|gmt|local|ddmmy+|mmddy+|y+mmdd|hhmm(ss)?)$", "", "".join(parts))
    return (
        _LABELS.get(key)
        or _phrased(set(parts))
        or _measure(heading)
        or _measure(_RUN_TOGETHER.sub(r" \g<0> ", heading))
    )


def meaning(heading: str) -> Label | Measure | None:
    return _meaning(heading) if 0 < len(heading) <= 80 and not heading[:2].isdigit() else None


_FILE_NAMES = (
    (r"variab|variation|zone|quality|goal|skin|wrist|device temp|distance|calori|elevation|weight|sleep", None),
    (r"resting (heart ?rate|hr)", Kind.RESTING_HEART_RATE),
    (r"\bsp ?o2\b|oxygen saturation", Kind.SPO2),
    (r"\bsteps?\b", Kind.STEPS),
    (r"heart ?rate|\bhr\b|\bpulse\b(?! wave)", Kind.HEART_RATE),
    (r"(respiratory|breathing) rate", Kind.BREATHING_RATE),
    (r"body temperature", Kind.TEMPERATURE),
    (r"sedentary minutes", Kind.SITTING_MIN),
    (r"(lightly|moderately|very) active minutes", Kind.WALKING_MIN),
)


def kind_in_name(name: str) -> Kind | None:
    """Withings and Fitbit say what a “value” is only in the file's name."""
    text = " ".join(words(name))
    return next((kind for pattern, kind in _FILE_NAMES if re.search(pattern, text)), None)
