import io
import json
import zipfile

from django.core.files.storage import default_storage

from alerts import lifecycle
from alerts.models.incident import Kind
from cameras.learning.models import Example
from fallwatch.portal import personal_data
from residents.models import Resident
from tests.learning.support import access_rows
from tests.support.alerting import NOON, fall
from tests.support.home import change


def _export(home):
    personal_data.export(home.resident, home.admin, target := io.BytesIO())
    return zipfile.ZipFile(target)


def test_an_export_says_what_each_alert_was_for(home):
    lifecycle.raise_incident(Kind.VITALS, home.room, NOON, detail="Pulse 150")
    (incident,) = json.loads(_export(home).read("resident.json"))["incidents"]
    assert incident.get("detail") == "Pulse 150"


def test_an_export_has_the_pictures_kept_for_learning_that_show_only_them(home):
    incident = fall(home.room)
    picture = access_rows(home, incident)["example"].picture
    assert _export(home).read(picture.name) == picture.read()
    change(home.resident, consent_learning=False)
    assert picture.name not in _export(home).namelist()
    change(home.resident, consent_learning=True)
    mate = Resident.objects.get(pk=home.resident.pk)
    mate.pk, mate._state.adding = None, True
    mate.save()
    incident.occupants.add(mate)
    assert (Example.objects.count(), _export(home).namelist()) == (1, ["resident.json"])


def test_with_the_bucket_away_an_erasure_is_refused_in_words(home, client_of, settings, monkeypatch):
    def fail(_):
        raise OSError(0, "The S3 store failed")

    change(fall(home.room), closed_at=NOON)
    settings.S3_BUCKET = "media"
    monkeypatch.setattr(default_storage._wrapped, "delete", fail)
    page = client_of(home.admin).post(f"/residents/{home.resident.pk}/erase/", {"name": home.resident.name})
    assert "could not be deleted" in page.text
    assert home.resident.incidents.get().snapshot
