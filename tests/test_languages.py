"""The catalogues are whole, and each person is spoken to in their own language."""

import gettext
import json
import re
from datetime import timedelta

import polib
import pytest
from django.test import Client
from django.utils import dates, timezone, translation

from alerts.delivery import reminders
from care.bedside import wording
from core import translation as words
from core.translation import LOCALE_FOLDER
from fallwatch.portal.live import hub, viewers
from residents.models import Site
from risk.inference import phrases
from risk.scoring import daily
from tests.fallwatch.submissions.test_every_form import _url, world  # noqa: F401
from tests.fallwatch.test_access import PAGES, rows  # noqa: F401
from tests.risk.support import weeks_of
from tests.support import catalogues, needs
from tests.support.alerting import NOON, contact, fall
from tests.support.home import PASSWORD, change

LANGUAGES = ["de", "es", "fr", "it", "nl"]
_MARKS = re.compile(r"%(?:\(\w+\))?[-+#0-9.]*[a-z%]|\{\w*\}|<[^>]+>")


def _compiled(language):
    return gettext.translation("django", LOCALE_FOLDER, [language])._catalog


def _faults(entry, forms):
    originals = [entry.msgid, entry.msgid_plural][: len(forms)]
    # A language may need the number where English says "one".
    allowed = [set(_MARKS.findall(each)) for each in originals]
    for number, form in enumerate(forms):
        if not (form or "").strip():
            yield "untranslated"
        elif set(_MARKS.findall(form)) not in (allowed[number], allowed[-1]):
            yield "other placeholders or tags"
        elif _MARKS.sub("", form).count("%") > _MARKS.sub("", originals[number]).count("%"):
            yield "a stray percent sign"


@pytest.fixture(scope="module")
def source():
    needs.program("xgettext")
    return polib.pofile(catalogues.template())


@pytest.mark.parametrize("language", sorted({*LANGUAGES, *(path.name for path in LOCALE_FOLDER.iterdir())}))
def test_every_message_is_translated_with_its_placeholders_and_compiled(source, language):
    compiled, wrong = _compiled(language), []
    written = {
        each.msgid_with_context: each for each in polib.pofile(LOCALE_FOLDER / language / "LC_MESSAGES/django.po")
    }
    for entry in source:
        key, own = entry.msgid_with_context, written.get(entry.msgid_with_context, polib.POEntry())
        forms = [compiled.get((key, n)) for n in (0, 1)] if entry.msgid_plural else [compiled.get(key)]
        faults = list(_faults(entry, forms))
        if not faults and forms != (list(own.msgstr_plural.values())[:2] or [own.msgstr]):
            faults = ["not compiled"]
        wrong += [f"{fault}: {entry.msgid}" for fault in faults]
    assert len(source) > 4000
    assert not wrong, "Run scripts/translations, and translate these:\n" + "\n".join(wrong)


@pytest.mark.parametrize("form", ["", "%(nom)s", "%(name)d", "%(name)s <b>", "%(name)s 5 %"])
def test_that_check_finds_a_broken_translation(form):
    assert list(_faults(polib.POEntry(msgid="%(name)s fell"), [form]))


def test_no_message_takes_the_place_of_a_months_or_a_days_name(source):
    with translation.override(None):
        names = {str(name) for each in (dates.MONTHS, dates.WEEKDAYS, dates.WEEKDAYS_ABBR) for name in each.values()}
    assert not names & {entry.msgid_with_context for entry in source}


def test_numbers_follow_the_language():
    with translation.override("de"):
        assert (words.number(12345.5), "38,4" in str(phrases.figure("fever", 38.4))) == ("12.345,5", True)
    for language in LANGUAGES:
        with translation.override(language):
            assert words.number(0.5) == "0,5"


def _language(response):
    return re.search(r'<html lang="([^"]+)"', response.text)[1]


def test_a_page_follows_the_users_choice_then_the_browser_and_then_the_home(home, client_of):
    client = client_of(home.carer)
    Site.objects.update(language="nl")
    wanted = ["pl", "pl, fr-CH;q=0.8", "en-US", "*;q=x"]
    assert [_language(client.get("/", headers={"Accept-Language": each})) for each in wanted] == [
        "nl",
        "fr",
        "en-gb",
        "nl",
    ]
    client.post("/account/language/", {"language": "it"})
    assert _language(client.get("/", headers={"Accept-Language": "fr"})) == "it"
    assert _language(Client().get("/login/", headers={"Accept-Language": "es"})) == "es"
    assert translation.get_language() == "en-gb"


def test_each_recipient_is_told_in_their_own_language(home, http, send_due):
    Site.objects.update(language="nl")
    change(home.carer, language="de")
    Client().post("/login/", {"username": "relative", "password": PASSWORD}, headers={"Accept-Language": "es-MX"})
    for user, path in ((home.carer, "de"), (home.relative, "es"), (None, "nl")):
        contact(user, address=f"{http.url}/{path}")
    with translation.override("fr"):
        fall(home.room)
        send_due(NOON)
    titles = {request.path: json.loads(request.body)["title"] for request in http.received}
    assert titles == {"/de": "Sturz: Room 1", "/es": "Caída: Room 1", "/nl": "Val: Room 1"}


def test_a_reminder_is_worded_for_each_recipient(home, mail):
    for user, language in ((home.carer, "de"), (home.relative, "fr")):
        user.language, user.email = language, f"{language}@example.org"
        user.save()
    reminders.send([home.carer, home.relative], lambda: reminders.Reminder(words.gettext("Fall"), "", ""), Site.get())
    assert {each["To"][:2]: each["Subject"] for each in mail.messages} == {"de": "Sturz", "fr": "Chute"}


def test_two_boards_in_two_languages_share_no_words(home, client_of):
    fall(home.room, timezone.now())
    viewer, key = viewers.load([home.carer.pk])[home.carer.pk], client_of(home.carer).session.session_key
    screens = [hub.Screen(viewer, key, "board", None, language) for language in ("en-gb", "de")]
    english, german = (str(each) for each in hub.Round(screens, None).the_rest().values())
    assert ("Sturz" in german, "Not covered" in german, "Sturz" in english) == (True, False, False)


def test_red_flags_show_the_english_until_this_very_wording_is_approved(home, client_of, monkeypatch):
    def shown():
        with translation.override("de"):
            return wording.in_words({"bleeding": 1})[0], wording.advice("do_not_move", {})[1]

    assert (shown()[0].endswith("(Bleeding)"), shown()[1]) == (True, "Do not move them. Call an ambulance.")
    admin = client_of(home.admin)
    admin.post("/settings/translations/de/", {"digest": wording.digest("fr")})
    assert shown()[1]
    admin.post("/settings/translations/de/", {"digest": wording.digest("de")})
    assert ("Bleeding" in shown()[0], shown()[1]) == (False, "")
    monkeypatch.setitem(wording.ADVICE, "call_at_once", "Changed by an upgrade")
    assert shown()[1]


def test_no_page_fails_in_german_and_no_decimal_comma_gets_into_a_drawing_or_a_value(world):  # noqa: F811
    now, wrong = timezone.now(), []
    weeks_of(world, range(1, 12), now - timedelta(hours=1), steps=5000, heart_rate=70, temperature=36.6)
    daily.catch_up(now)
    change(world.admin, language="de")
    client = world.client_of(world.admin)
    for allowed, arguments, names in PAGES:
        for name in names.split() if "admin" in allowed else ():
            page = client.get(_url(world, f"{name} {arguments}"))
            if "html" in page.get("Content-Type", ""):
                found = re.findall(r' ([\w-]+="-?\d+,\d+%?")', page.text)
                wrong += [f"{name}: {each}" for each in found if not each.startswith(("aria-label", "title"))]
    assert not wrong
