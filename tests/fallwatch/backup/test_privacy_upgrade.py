"""What the last release stored gains its order, its history of consent, and the hiding that its masks call for."""

import sqlite3
from contextlib import closing

from django.core.management import call_command

from alerts.models import Incident
from alerts.pictures import media
from residents.models import Resident, Room, User
from tests.support.installation import RELEASED, inside, unpack_released

_AS_IT_MIGHT_HAVE_BEEN = """
UPDATE residents_room SET name = '10', snoozed_by = 'the room’s device' WHERE name = 'Room 1';
UPDATE residents_resident SET consent_recorded_at = '2026-01-05 10:00:00';
UPDATE cameras_zone SET kind = 'mask';
INSERT INTO residents_auditentry (at, action, detail)
    VALUES ('2026-07-01 10:00:00', 'Changed a camera’s zones', 'Camera in 10: mask');
"""


def test_an_upgrade_sorts_rooms_starts_the_history_and_hides_pictures_older_than_their_mask(tmp_path):
    folder = unpack_released(tmp_path / "old", RELEASED.with_name("release-0.2.0"))
    with closing(sqlite3.connect(folder / "fallwatch.sqlite3")) as database:
        database.executescript(_AS_IT_MIGHT_HAVE_BEEN)
    with inside(folder):
        call_command("migrate", verbosity=0)
        rooms = [(str(room), room.snoozed_by_resident) for room in Room.objects.all()]
        assert rooms == [("Lounge", False), ("Room 9", False), ("Room 10", True)]
        resident = Resident.objects.get(name="Sample Alder")
        record = resident.consent_records.get()
        assert record.at == resident.consent_recorded_at
        # Consents that later releases added are off.
        added_since = dict.fromkeys(["consent_timeline", "consent_family_activity", "consent_sharing"], False)
        assert added_since | record.after == resident.consent
        older, admin = Incident.objects.get(alerted_at__month=6, kind="fall"), User.objects.get(username="admin")
        assert not any(media.may_see(older, admin))
        older.hidden_pictures.all().delete()
        assert all(media.may_see(older, admin))
