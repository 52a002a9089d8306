from datetime import date

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given
from hypothesis import strategies as st

from residents.models import Site
from risk import tasks  # noqa: F401  (Celery runs a task at once only if it knows it.)
from risk.imports import corrections, stored_readings
from risk.imports.packets import Series
from risk.scoring import days

with_tasks = pytest.mark.django_db(transaction=True)
PULSE = "Resident,Date,Time,Pulse\nSample Alder,20/03/2026,08:30,{}\n"


@pytest.fixture
def admin(home, client_of):
    return client_of(home.admin)


def upload(client, text):
    return client.post("/risk/import/", {"file": SimpleUploadedFile("round.csv", text.encode())}, follow=True)


def confirm(client, preview, **answers):
    forms = (preview.context["form"], preview.context["ruling_form"])
    chosen = {field.name: field.value() for form in forms for field in form if field.value()}
    return client.post(preview.context["batch"].get_absolute_url(), chosen | answers, follow=True)


def undo_url(page):
    return f"{page.context['batch'].get_absolute_url()}undo/"


def values(resident):
    return [reading.value for reading in stored_readings.readings(resident.pk)]


@with_tasks
def test_a_corrected_sheet_shows_the_clash_replaces_the_value_and_can_be_undone(home, admin):
    confirm(admin, upload(admin, PULSE.format(75)))
    preview = upload(admin, PULSE.format(99))
    assert "<td>75</td><td>99</td>" in preview.text
    corrected, day = confirm(admin, preview), date(2026, 3, 20)
    summary = days.between([home.resident.pk], day, day, Site.get())[home.resident.pk][day]
    assert (values(home.resident), set(summary.signs["heart_rate"])) == ([99], {99})

    assert "Nothing changed" in confirm(admin, upload(admin, PULSE.format(75))).text
    assert values(home.resident) == [99]
    assert "will come back" in admin.get(undo_url(corrected)).text
    admin.post(undo_url(corrected), {"confirmed": ""})
    assert values(home.resident) == [75]


@with_tasks
def test_readings_with_only_a_date_may_be_a_second_round_so_nothing_is_assumed(home, admin):
    confirm(admin, upload(admin, "Resident,Date,Pulse\nSample Alder,2026-03-20,75"))
    preview = upload(admin, "Resident,Date,Pulse\nSample Alder,2026-03-20,99")
    assert confirm(admin, preview).context["ruling_form"].errors
    confirm(admin, preview, ruling="both")
    assert values(home.resident) == [75, 99]


@with_tasks
def test_a_clash_is_shown_for_a_resident_who_is_chosen_in_the_preview(home, admin):
    confirm(admin, upload(admin, PULSE.format(75)))
    preview = upload(admin, PULSE.format(99).replace("Sample Alder", "SA"))
    asked = confirm(admin, preview, **dict.fromkeys(preview.context["form"].fields, home.resident.pk))
    assert (asked.context["clash_count"], values(home.resident)) == (1, [75])
    confirm(admin, asked)
    assert values(home.resident) == [99]


@with_tasks
def test_undoing_a_month_leaves_the_days_that_another_file_holds_and_says_so(home, admin):
    lines = ["Resident,Date,Pulse", *(f"Sample Alder,2026-03-{day:02},{60 + day}" for day in range(1, 32))]
    month = confirm(admin, upload(admin, "\n".join(lines)))
    confirm(admin, upload(admin, "\n".join(lines[:21])))
    question = admin.get(undo_url(month)).text
    assert all(text in question for text in ("Sample Alder", "1 March 2026 to 31 March 2026", "20 of these days stay"))
    admin.post(undo_url(month), {"confirmed": ""})
    assert values(home.resident) == list(range(61, 81))


_SHEETS = st.dictionaries(st.integers(0, 4), st.integers(60, 63), min_size=1)


@given(st.lists(st.tuples(st.sampled_from(["replace", "keep"]), _SHEETS), min_size=1, max_size=6))
def test_each_time_has_the_one_value_that_the_rulings_chose(batches):
    expected = {}
    for ruling, sheet in batches:
        expected = expected | sheet if ruling == "replace" else sheet | expected
    kept = corrections.standing(
        (number, ruling, [Series("heart_rate", "Sheet", "moment", sorted(sheet.items()))])
        for number, (ruling, sheet) in enumerate(batches)
    )
    assert {point for packet in kept for one in packet for point in one.points} == set(expected.items())


@with_tasks
def test_an_unknown_column_is_mapped_in_the_preview_and_remembered(home, admin):
    sheet = "Bewohner;Datum;RR;Herz\nSample Alder;{}.03.2026;135/85;72\n"
    preview = upload(admin, sheet.format(20))
    (field,) = preview.context["columns_form"]
    mapped = {"heading": field.label, field.name: "pulse", "preview": ""}
    confirm(admin, admin.post(preview.context["batch"].get_absolute_url(), mapped, follow=True))
    assert sorted(values(home.resident)) == [72, 85, 135]
    confirm(admin, upload(admin, sheet.format(21)))
    assert values(home.resident).count(72) == 2
