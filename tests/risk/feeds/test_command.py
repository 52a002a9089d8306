import csv
import subprocess
import sys

import pytest
from click.testing import CliRunner

from fallwatch.cli import main
from tests.support.feeds import apple_export, apple_record


@pytest.fixture
def run(tmp_path):
    def run(text, *options):
        (tmp_path / "file").write_text(text)
        return CliRunner().invoke(main, ["readings", *options, str(tmp_path / "file")])

    return run


def _rows(result):
    return list(csv.reader(result.stdout.splitlines()))


def test_it_prints_csv_in_the_chosen_zone_and_order(run):
    result = run("Name,Date,BP\nAlder,01/07/2026 08:30,138/82", "--date-order", "dmy", "--timezone", "Europe/London")
    assert _rows(result) == [
        ["person", "time", "kind", "value"],
        ["Alder", "2026-07-01T08:30:00+01:00", "systolic", "138"],
        ["Alder", "2026-07-01T08:30:00+01:00", "diastolic", "82"],
    ]
    assert run(result.stdout).stdout == result.stdout


def test_a_question_prints_no_readings_and_names_the_option(run):
    result = run("Date,Pulse\n2026-03-14,70\n01/07/2026,70")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "--date-order" in result.stderr


def test_a_refused_value_is_named_and_the_status_is_not_zero(run):
    result = run("Date,Pulse\n2026-03-14,70\n2026-03-15,700")
    assert (result.exit_code, [row[3] for row in _rows(result)]) == (1, ["value", "70"])
    assert "Row 3: 700" in result.stderr


def test_a_formula_in_a_name_stays_text(run):
    result = run('Name,Date,Pulse\n"=SUM(A1)",2026-03-14,70\n"a;=1+1",2026-03-14,70')
    assert [line.split(",")[0] for line in result.stdout.splitlines()[1:]] == ['"\'=SUM(A1)"', '"a;=1+1"']


def test_two_devices_steps_are_not_added(run):
    steps = [("Phone", 8, 900), ("Watch", 8, 600), ("Watch", 8, 600), ("Watch", 9, 400)]
    text = apple_export(
        *(apple_record("StepCount", n, "count", f"2026-03-03 0{hour}:00:00 +0000", name) for name, hour, n in steps)
    )
    assert [row[3] for row in _rows(run(text, "--timezone", "UTC"))[1:]] == ["600", "400"]
    assert [row[4] for row in _rows(run(text, "--all-devices"))[1:]] == ["Phone", "Watch", "Watch"]


def test_an_unknown_zone_is_named(run):
    assert "Mars/Olympus" in run("", "--timezone", "Mars/Olympus").stderr


def test_it_loads_no_django(tmp_path):
    (tmp_path / "a.csv").write_text("Date,Pulse\n2026-03-14,70")
    script = "import sys; from fallwatch.cli import main; main(standalone_mode=False); print('django' in sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script, "readings", tmp_path / "a.csv"], capture_output=True, text=True
    )
    assert done.stdout.endswith("heart_rate,70\nFalse\n")


def test_control_characters_never_reach_the_terminal(run):
    result = run("Name,Date,Pulse,\x1b[2J\nAl\x1b[2Jder,2026-03-14,70,\nBirch,2026-03-14,\x1b[2J,")
    assert result.output.count(" [2J") == 3


def test_a_day_listed_twice_counts_once(run):
    assert [row[3] for row in _rows(run("Date,Steps\n2026-03-14,200\n2026-03-14,900"))[1:]] == ["900"]


@pytest.mark.parametrize(("total", "printed"), [(200, ["300", "400"]), (700, ["700"])])
def test_a_days_total_gives_way_to_parts_that_come_to_more_as_it_does_in_the_score(run, total, printed):
    text = f"Date,Steps\n2026-03-14 09:00,300\n2026-03-14 17:00,400\n2026-03-14,{total}"
    assert [row[3] for row in _rows(run(text))[1:]] == printed
