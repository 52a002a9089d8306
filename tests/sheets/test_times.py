from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sheets import numbers
from sheets.dates import DateError
from sheets.times import Clock

_DATES = ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%d.%m.%y", "%d-%b-%Y", "%b %d, %Y", "%A %d %B %Y"]
_TIMES = ["%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S%p", "%H.%M", "%Hh%M", "%H%M"]
LONDON = ZoneInfo("Europe/London")


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.integers(12_000_000, 36_000_000), st.sampled_from(_DATES), st.sampled_from(_TIMES))
def test_every_spelling_gives_that_moment_in_one_cell_or_two(minutes, date_form, time_form):
    moment, clock = datetime.fromtimestamp(60 * minutes, UTC), Clock(UTC, lambda _: "dmy")
    day, time = moment.strftime(date_form), moment.strftime(time_form)
    assert clock.read(day, time) == clock.read(f"{day} {time}") == (moment, True)
    assert clock.read(day) == (moment.replace(hour=0, minute=0), False)


@pytest.mark.parametrize(
    "text",
    [
        "2026-07-14 08:30",
        "2026-07-14 09:30:00 +0200",
        "14 Jul 2026 at 07:30 GMT",
        "14/07/2026 08:30 BST",
        "14/07/2026 13:00 UTC+5:30",
        "08:30:00 Jul 14 2026",
        "14 July 2026 16:30 Asia/Tokyo",
        "1784014200",
        "1784014200000",
    ],
)
def test_a_zone_is_honoured(text):
    assert Clock(LONDON).read(text).time == datetime(2026, 7, 14, 7, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    "cells",
    [
        ("14/07/2026 08:30 CST",),
        ("2026-07-14", "25:00"),
        ("2026-07-14", "08:00-09:00"),
        ("2026-07-14", "0.35"),
        ("8:30",),
    ],
)
def test_a_time_is_never_guessed(cells):
    with pytest.raises(DateError):
        Clock(LONDON).read(*cells)


@pytest.mark.parametrize(
    ("text", "counted", "number"),
    [
        ("36,8", False, 36.8),
        ("36.800", False, 36.8),
        ("8.426", True, 8426),
        ("8 426", True, 8426),
        ("8426,0", True, 8426),
        ("0,125", True, 0.125),
        ("1.234,5", False, 1234.5),
        ("80,586,586", False, 80_586_586),
    ],
)
def test_a_number_is_read_with_either_mark(text, counted, number):
    assert numbers.parse(text, counted=counted) == number


@pytest.mark.parametrize("text", ["", "nan", "inf", "1e999", "1,2,3", "1_0"])
def test_what_is_not_a_number_is_refused(text):
    with pytest.raises(numbers.NumberError):
        numbers.parse(text)
