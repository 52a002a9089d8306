"""What is stored holds no language, and what is shown or sent is in the reader's."""

import csv
import io
from datetime import timedelta

import pytest
from django.utils import timezone, translation

from alerts import corrections, lifecycle, phrases
from alerts.delivery import links, message_text
from alerts.lifecycle import Actor
from alerts.models import Note
from alerts.models.incident import Kind, Outcome
from core.phrases import Phrase
from fallwatch.portal.live import regions, viewers
from residents.models import Site
from tests.support.alerting import NOON, after, contact, fall


def _timeline(incident):
    return [str(note.text) for note in incident.notes.all()]


def test_every_line_of_a_timeline_is_stored_as_a_phrase(home):
    incident, carer = fall(home.room), Actor.of(home.carer)
    lifecycle.acknowledge(incident.pk, carer, after(1))
    lifecycle.attend(incident.pk, carer, after(2))
    lifecycle.mark_up(incident.pk, after(3))
    lifecycle.close(incident.pk, carer, Outcome.ASSISTED_FALL, after(4))
    corrections.set_hold(incident.pk, carer, True, after(5))
    assert all(isinstance(note.text, Phrase) for note in incident.notes.all())
    assert _timeline(incident)[-2:] == ["Sample carer closed it: assisted fall", "Sample carer put it on hold"]


def test_a_line_stored_as_text_keeps_it(home, client_of):
    incident = fall(home.room)
    Note.objects.create(incident=incident, at=NOON, text="Ann closed it: 100% {a fall}")
    assert "Ann closed it: 100% {a fall}" in client_of(home.carer).get(incident.get_absolute_url()).text


@pytest.mark.parametrize("outcome", Outcome)
def test_every_outcome_has_words_for_inside_a_sentence(outcome):
    assert phrases.outcome_in_sentence(outcome) == outcome.label.lower()


def test_a_corrected_time_is_worded_for_its_reader_and_keeps_the_homes_clock(home):
    carer = Actor.of(home.carer)
    with timezone.override("Europe/London"):
        entered = corrections.enter_fall(carer, home.room.residents.get(), home.room, NOON, Outcome.FALL, after(1))
        corrections.correct_entry(entered.pk, carer, home.room, NOON - timedelta(days=1), after(2))
    with translation.override("de"), timezone.override("UTC"):
        assert "31. Mai 2026, 13:00" in _timeline(entered)[-1]


def test_a_long_detail_is_stored_whole_and_cut_short_in_messages(home):
    pager = contact(None)
    incident = lifecycle.raise_incident(Kind.HELP, home.room, NOON, detail=phrases.ringing_again("x" * 5000))
    incident.refresh_from_db()
    message = message_text.compose(incident.deliveries.get(contact=pager), pager, Site.get())
    assert (len(str(incident.detail)) > 5000, len(message.body) < 500) == (True, True)


def test_whoever_answers_on_a_shared_channel_is_plain_text_in_the_report(home, client, client_of):
    pager = contact(None, label="Pagers")
    incident = fall(home.room, timezone.now())
    client.post(links.path_for(incident.deliveries.get(contact=pager)))
    table = client_of(home.admin).get("/reports/?csv=incidents").content.decode("utf-8-sig")
    assert [row["acknowledged_by"] for row in csv.DictReader(io.StringIO(table))] == ["Someone on Pagers"]


def test_boards_share_what_is_rendered_only_within_a_language(home):
    fall(home.room)
    reading, viewer = regions.Reading(NOON), viewers.load([home.carer.pk])[home.carer.pk]

    def rendered(language):
        with translation.override(language):
            board = reading.regions(viewer, "board")
            return board["alerts"], board["rooms"], regions.Reading(NOON).room_tiles[home.room.pk]

    english, german, english_again = rendered("en-gb"), rendered("de"), rendered("en-gb")
    assert [a is b for a, b in zip(english, german, strict=True)] == [False] * 3
    assert [a is b for a, b in zip(english, english_again, strict=True)] == [True] * 3
