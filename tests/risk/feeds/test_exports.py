import gzip
import json
import zipfile
from datetime import UTC

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from risk import feeds
from tests.support.feeds import Outcome, apple_export, apple_record, zipped

PULSE = apple_record("HeartRate", 74, "count/min")


def _observation(code="8867-4", value=70, unit="/min", **more):
    return {
        "resourceType": "Observation",
        "status": "final",
        "subject": {"reference": "Patient/7"},
        "code": {"coding": [{"system": "http://loinc.org", "code": code}]},
        "effectiveDateTime": "2026-03-14T08:30:00+01:00",
        "valueQuantity": {"value": value, "code": unit},
    } | more


def _fhir(document):
    return feeds.read_fhir(json.dumps(document).encode(), UTC)


def test_an_apple_zip_gives_each_record_once_with_progress():
    records = [apple_record("HeartRate", 50 + n % 97, "count/min", source=n * 7919 % 10007) for n in range(9000)]
    members = {
        "apple_health_export/Exportación.xml": apple_export(*records),
        "apple_health_export/export_cda.xml": '<?xml version="1.0"?><ClinicalDocument/>',
        "apple_health_export/electrocardiograms/ecg.csv": "Name,Alder\nSample Rate,512 hertz\n1.5\n",
        "__MACOSX/._export.xml": b"\0\5\xff",
    }
    shares = []
    outcome = Outcome(zipped(members, zipfile.ZIP_STORED), "export.zip", progress=shares.append)
    assert (len(outcome.readings), outcome.report.refused) == (9000, [])
    assert len(shares) > 3
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_the_faults_of_some_ios_versions_do_not_stop_an_export():
    workout = (
        '<Workout workoutActivityType="HKWorkoutActivityTypeWalking" duration="12" durationUnit="min" '
        'sourceName="Wat\x0bch" startDate="2026-03-03 09:00:00 +0100"><WorkoutStatistics startDate="a" startDate="b"/>'
        "</Workout>"
    )
    outcome = Outcome(
        apple_export(workout, PULSE, prologue="<!DOCTYPE HealthData [<!ATTLIST a b CDATA\n<!ELEMENT c>]>")
    )
    assert [reading.value for reading in outcome.readings] == [12, 74]


def test_an_impossible_apple_value_is_refused_with_its_line():
    outcome = Outcome(apple_export(PULSE, apple_record("HeartRate", 0, "count/min"), prologue="<!-- a -->\n"))
    assert outcome.report.refused == ["Line 5: 0 is not possible for pulse (20 to 250 /min)."]


def _laughs():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    return apple_export("&e9;", prologue=f'<!DOCTYPE HealthData [<!ENTITY e0 "ha">{entities}]>')


HOSTILE = {
    "entities": (_laughs, "entities"),
    "entities in a zip": (lambda: zipped({"export.xml": _laughs()}), "entities"),
    "external entity": (lambda: apple_export(prologue='<!DOCTYPE a [<!ENTITY x SYSTEM "none.txt">]>'), "entities"),
    "undeclared entity": (lambda: apple_export("&x;"), "undefined entity"),
    "deep xml": (lambda: apple_export("<a>" * 100_000), "nested"),
    "long tag": (lambda: apple_export(f'<a b="{"x" * 3_000_000}"/>'), "too long"),
    "many names": (lambda: apple_export(*(f"<a{n}/>" for n in range(5000))), "too varied"),
    "cut xml": (lambda: apple_export(PULSE)[:-20], "cut short"),
    "zip bomb": (lambda: zipped({"export.xml": apple_export(" " * 30_000_000)}), "zip bomb"),
    "gzip bomb": (lambda: gzip.compress(apple_export(" " * 60_000_000).encode(), 4), "zip bomb"),
    "bzip2": (lambda: zipped({"export.xml": apple_export(PULSE)}, zipfile.ZIP_BZIP2), "unusual"),
    "zip in a zip": (lambda: zipped({"a.zip": zipped({"a.csv": "a"})}), "lacks a CSV"),
    "cut zip": (lambda: zipped({"export.xml": apple_export(PULSE)})[:-30], "damaged"),
    "deep json": (lambda: "[" * 1_000_000, "nested"),
    "deep object": (lambda: '{"a":' * 100_000, "nested"),
    "wide json": (lambda: '{"a":[' + "[]," * 400_000, "values"),
    "long number": (lambda: '{"a":' + "9" * 50_000 + "}", "digits"),
    "cut json": (lambda: json.dumps([_observation()] * 9)[:-9], "cut short"),
    "long row": (lambda: "Date,Pulse\n" + "1," * 500_000, "longer than"),
}


@pytest.mark.parametrize("name", HOSTILE)
def test_a_hostile_or_broken_file_is_refused(name):
    make, cause = HOSTILE[name]
    with pytest.raises(feeds.FeedError, match=cause):
        Outcome(make())


def _fitbit(*entries):
    return json.dumps([{"dateTime": when, "value": value} for when, value in entries])


def test_a_fitbit_archive_adds_its_walking_and_leaves_out_the_unworn_day():
    worn, unworn = "03/01/26 00:00:00", "03/02/26 00:00:00"
    members = {
        "Fitbit/sedentary_minutes-2026-03-01.json": _fitbit((worn, "1300"), (unworn, "1440")),
        "Fitbit/lightly_active_minutes-2026-03-01.json": _fitbit((worn, "20"), (unworn, "0")),
        "Fitbit/very_active_minutes-2026-03-01.json": _fitbit((worn, "20"), (unworn, "0")),
        "Fitbit/steps-2026-03-01.json": _fitbit((worn, "30"), (unworn, "0")),
        "Fitbit/calories-2026-03-01.json": _fitbit((worn, "1.2")),
        "Fitbit/heart_rate_2026-03-01.csv": "timestamp,beats per minute\n2026-03-01T09:00:00Z,66.0",
    }
    outcome = Outcome(zipped(members), "takeout.zip")
    assert [(day[:10], kind, value) for _, day, kind, value in outcome.rows] == [
        ("2026-03-01", "sitting_min", 1300),
        ("2026-03-01", "steps", 30),
        ("2026-03-01", "walking_min", 20),
        ("2026-03-01", "walking_min", 20),
        ("2026-03-01", "heart_rate", 66),
    ]
    assert len({(r.kind, r.time) for r in outcome.readings}) == 5


def test_google_fit_streams_of_the_same_steps_count_as_different_devices():
    point = {
        "fitValue": [{"value": {"intVal": 40}}],
        "dataTypeName": "com.google.step_count.delta",
        "startTimeNanos": 1773477000000000000,
    }
    members = {f"{name}.json": json.dumps({"Data Source": name, "Data Points": [point]}) for name in ("raw", "merged")}
    outcome = Outcome(zipped(members))
    assert outcome.rows == [("", "2026-03-14 08:30", "steps", 40)] * 2
    assert len({reading.device for reading in outcome.readings}) == 2


def test_fhir_converts_units_and_knows_a_standing_pressure():
    standing = {"valueCodeableConcept": {"coding": [{"system": "http://snomed.info/sct", "code": "10904000"}]}}
    resources = [
        {"resourceType": "Patient", "id": "7"},
        _observation("8310-5", 98.6, "[degF]"),
        _observation("8480-6", 16, "kPa", extension=[standing]),
        _observation(status="entered-in-error"),
    ]
    readings = _fhir({"entry": [{"resource": resource} for resource in resources], "resourceType": "Bundle"})
    assert [(r.person, r.kind, round(r.value)) for r in readings] == [
        ("Patient/7", "temperature", 37),
        ("Patient/7", "standing_systolic", 120),
    ]


def test_gzipped_ndjson_is_read():
    lines = "\n".join(json.dumps(_observation(value=value)) for value in (60, 61))
    assert Outcome(gzip.compress(lines.encode()), "Observation.ndjson.gz").values("heart_rate") == [60, 61]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (_observation(value=700), "not possible"),
        (_observation(unit="kg"), "not a unit"),
        (_observation(effectiveDateTime=None), "lacks a time"),
        (_observation(effectiveDateTime="2026-03"), "needs a day"),
        (_observation(valueQuantity={"value": 40, "comparator": "<"}), "a limit"),
    ],
)
def test_one_bad_observation_refuses_the_whole_request(bad, cause):
    with pytest.raises(feeds.FeedError, match=f"Resource 2: .*{cause}"):
        _fhir({"resourceType": "Bundle", "entry": [{"resource": _observation()}, {"resource": bad}]})


_KEYS = st.sampled_from([*_observation(), "coding", "value", "component", "entry", "resource", "unit", "dateTime"])
_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "8867-4", "Bundle", "\ud800"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.dictionaries(_KEYS, _JSON, max_size=3), st.booleans())
def test_json_of_any_shape_gives_readings_or_a_message(fields, in_observation):
    try:
        outcome = Outcome(json.dumps(_observation() | fields if in_observation else [fields])).readings
    except feeds.FeedError as error:
        outcome = str(error)
    assert outcome
