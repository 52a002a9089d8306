"""Real exports, against the figures that were published with them."""

import csv
import io
import re
from collections import Counter
from datetime import datetime

import pytest

from risk import feeds
from tests.support.feeds import Outcome
from tests.support.needs import research

_MIMIC = {"systolic": (28, 81), "diastolic": (28, 38), "heart_rate": (28, 85), "temperature": (14, 36.78)}
# For each kind: how many readings, the first, and for some the total.
SAMPLES = {
    "apple/export_2016_steps.xml": {"steps": (10, 329, 2517)},
    "apple/export_2024_watch.xml": {"heart_rate": (2, 74, 149), "standing_min": (1, 2)},
    "fitbit/dailyActivity_merged.csv": {"steps": (91, 13162, 772_169), "sitting_min": (91, 728)},
    "fitbit/dailyActivity_resaved_day_first.csv": {"steps": (30, 13162, 375_619)},
    "fitbit/steps-1995-06-23.json": {"steps": (34, 0, 607)},
    "fitbit/heart_rate-1995-06-24.json": {"heart_rate": (201, 70)},
    "fitbit/resting_heart_rate-2024-03-01.json": {"resting_heart_rate": (2, 54.01)},
    "withings/bp.csv": {"heart_rate": (17, 112), "systolic": (3, 118), "diastolic": (3, 77)},
    "withings/aggregates_steps.csv": {"steps": (18, 25, 57_503)},
    "withings/manual_spo2.csv": {"spo2": (10, 95)},
    "withings/activities.csv": {"steps": (3, 895, 1467)},
    "google_fit/Daily activity metrics.csv": {
        "steps": (61, 8426, 284_518),
        "walking_min": (60, 4_692_936 / 60_000),
        "heart_rate": (1, 130.57),
    },
    "garmin/daily_steps_api.json": {"steps": (20, 12413, 158_186)},
    "fhir/observation-example-bloodpressure.json": {"systolic": (1, 107), "diastolic": (1, 60)},
    "fhir/observation-example-bloodpressure-dar.json": {"systolic": (1, 107), "diastolic": (0,)},
    "fhir/observation-example-heart-rate.json": {"heart_rate": (1, 44)},
    "fhir/observation-example-satO2.json": {"spo2": (1, 95)},
    "fhir/mimic_ed_vitals.ndjson": _MIMIC,
    "fhir/mimic_ed_vitals_bundle.json": _MIMIC,
    "accelerometer/actigraph_waist_5s_epochs.csv": {"steps": (2, 6, 253), "sitting_min": (2, 3.17, 25)},
    "accelerometer/actigraph_1s_epochs_with_header.csv": {"steps": (1, 442)},
    "made_up_values/omron_connect.csv": {"systolic": (4, 138), "diastolic": (4, 82), "heart_rate": (4, 71)},
    "made_up_values/omron_report.csv": {"systolic": (3, 142), "diastolic": (3, 85), "heart_rate": (3, 73)},
    "made_up_values/wellue_oximeter.csv": {"spo2": (4, 95, 373)},
    "made_up_values/apple_bp_spo2_walking.xml": {
        "systolic": (1, 138),
        "spo2": (1, 96),
        "walking_speed": (2, 0.8, 1.694),
    },
}


def _sample(name, **options):
    path = research(f"risk/exports/{name}")
    return Outcome(path.read_bytes(), path.name, **options)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_gives_its_listed_values(name):
    outcome = _sample(name)
    assert not outcome.report.refused
    for kind, expected in SAMPLES[name].items():
        values = outcome.values(kind)
        assert (len(values), *values[:1], sum(values))[: len(expected)] == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(
    ("name", "lack"),
    [
        ("fhir/observation-example-bloodpressure-cancel.json", "cancelled"),
        ("fhir/observation-example-vitals-panel.json", "hasMember"),
        ("accelerometer/lower_back_walk_100hz.csv", "lacks a start time"),
    ],
)
def test_a_sample_with_nothing_to_import_names_what_it_lacks(name, lack):
    with pytest.raises(feeds.FeedError, match=lack):
        _sample(name)


def test_each_person_in_a_merged_fitbit_file_keeps_their_own_steps():
    steps = Counter()
    for reading in _sample("fitbit/dailyActivity_merged.csv").readings:
        steps[reading.person] += reading.value * (reading.kind == "steps")
    assert list(steps.values()) == [375_619, 178_061, 218_489]


def test_the_file_resaved_day_first_has_the_same_days():
    original = [row for row in _sample("fitbit/dailyActivity_merged.csv").rows if row[0] == "1000000001"]
    assert _sample("fitbit/dailyActivity_resaved_day_first.csv").rows == original


def test_a_real_walk_is_walking():
    outcome = _sample("accelerometer/lower_back_walk_100hz.csv", start=datetime.fromisoformat("2026-03-03T09:00"))
    assert sum(reading.value for reading in outcome.readings) * 60 == pytest.approx(12.46, abs=0.05)
    assert sum(outcome.values("walking_min")) * 60 >= 6
    assert outcome.values("running_min") == outcome.values("jumping_min") == [0]


@pytest.mark.parametrize("spelling", ["%d.%m.%Y", "%d %b %Y", "%m/%d/%y"])
@pytest.mark.parametrize("name", [name for name in SAMPLES if name.endswith(".csv")])
def test_a_sheet_resaved_abroad_gives_the_same_readings(name, spelling):
    def respelled(cell):
        cell = re.sub(r"^(\d+)\.(\d+)$", r"\1,\2", cell)
        return re.sub(r"^(\d{4})[-/](\d\d)[-/](\d\d)T?", lambda m: f"{_day(m):{spelling}} ", cell)

    path, buffer = research(f"risk/exports/{name}"), io.StringIO()
    rows = [map(respelled, row) for row in csv.reader(path.read_text().splitlines())]
    csv.writer(buffer, delimiter=";").writerows([["Readings, spring"], [], *rows])
    order = None if "fitbit" in name else "mdy" if spelling.startswith("%m") else "dmy"
    order = "mdy" if "waist" in name else order
    assert Outcome(buffer.getvalue(), path.name, date_order=order).readings == _sample(name).readings


def _day(match):
    return datetime.fromisoformat("-".join(match.groups()))
