"""Walks every form with a double submission and a stale copy. A form that is missing from walks.py fails."""

import re
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from django import forms
from django.conf import settings
from django.core.cache import cache
from django.db import connection, transaction
from django.test import Client
from django.test.signals import template_rendered
from django.urls import resolve, reverse
from django.utils import timezone

from fallwatch.celery import app
from residents.models import Resident
from tests.fallwatch.submissions.walks import NOT_WALKED, WALKS
from tests.fallwatch.test_access import PAGES, WHO, rows  # noqa: F401
from tests.support.forms import forms_in, open_form

_BOOKKEEPING = ("django_session", "submissions_", "axes_")
_PACKAGES = ("alerts", "cameras", "care", "core", "fallwatch", "residents", "risk")


@pytest.fixture
def world(home, rows, client_of, tmp_path, smtp, http, messengers):  # noqa: F811
    app.loader.import_default_modules()
    Resident.objects.update(consent_recorded_at=timezone.now())
    return SimpleNamespace(**vars(home), rows=rows, client_of=client_of, folder=tmp_path, smtp=smtp, http=http)


@contextmanager
def _fresh(world, walk):
    """Each walk starts from the same home."""
    with transaction.atomic(), pytest.MonkeyPatch.context() as monkeypatch:
        cache.clear()
        own = SimpleNamespace(**vars(world), monkeypatch=monkeypatch)
        own.rows = own.rows | (walk.given(own) or {})
        own.client = Client() if walk.who == "stranger" else own.client_of(getattr(own, walk.who))
        yield own
        transaction.set_rollback(True)
    for row in vars(world).values():
        if hasattr(row, "refresh_from_db"):
            row.refresh_from_db()


def _url(world, page):
    if callable(page):
        return page(world)
    name, *arguments = page.split()
    return reverse(name, args=[world.rows.get(argument, argument) for argument in arguments])


def _address_of(world, walk):
    if walk.after is None:
        return _url(world, walk.page)
    with world.django_commits():
        return _send(world, walk.after, _open(world, walk.after, _address_of(world, walk.after))).url


def _open(world, walk, url):
    return open_form(world.client, url, walk.to and _url(world, walk.to), walk.button)


def _fill(world, walk):
    return walk.fill(world) if callable(walk.fill) else walk.fill


def _send(world, walk, form, fill=None):
    button = walk.button or (walk.to and _url(world, walk.to)) or None
    return form.send(button, **(_fill(world, walk) if fill is None else fill))


def _tables():
    with connection.cursor() as cursor:
        names = [name for name in connection.introspection.table_names(cursor) if not name.startswith(_BOOKKEEPING)]
        return {name: sorted(map(repr, cursor.execute(f'SELECT * FROM "{name}"').fetchall())) for name in names}


def _shown_now(world, walk, url):
    """None if the form has gone, as after removing something."""
    page = world.client.get(url)
    target = _url(world, walk.to) if walk.to else url.partition("?")[0]
    found = [form for form in forms_in(world.client, url, page) if form.action.partition("?")[0] == target]
    return found[-1].shown if found else None


def _complaints(page):
    return re.findall(r'class="errorlist.*?</ul>', page.text)


def _walk(world, walk):
    """Returns the route that the form was sent to."""
    url = _address_of(world, walk)
    form, stale = _open(world, walk, url), _open(world, walk, url)
    fill, before, cookies = _fill(world, walk), _tables(), world.client.cookies.output()
    answer = _send(world, walk, form, fill)
    stored, is_same_session = _tables(), cookies == world.client.cookies.output()
    assert answer.status_code == 302, "A reload would send it again."
    assert stored != before or not walk.stores, _complaints(world.client.get(answer.url))

    repeat = _send(world, walk, form, fill)
    if is_same_session:
        assert (repeat.status_code, repeat.url) == (302, answer.url)
        assert _tables() == stored, "A double tap stored it twice."
    else:
        assert repeat.status_code < 500
    page = world.client.get(answer.url, follow=True)
    assert (page.status_code, _complaints(page)) == (200, [])

    newer = _shown_now(world, walk, url)
    assert _send(world, walk, stale, {}).status_code < 500
    if newer and fill and newer != stale.shown:
        assert _shown_now(world, walk, url) == newer, "A stale copy overwrote newer data."
    if stale.shown:
        unusable = dict.fromkeys([*stale.shown, "csrfmiddlewaretoken"], "A\0")
        assert _send(world, walk, stale, unusable).status_code < 500
    return resolve(_url(world, walk.to) if walk.to else form.action.partition("?")[0]).view_name


def _form_classes(base=forms.BaseForm):
    for subclass in base.__subclasses__():
        if subclass.__module__.split(".")[0] in _PACKAGES and getattr(subclass, "base_fields", None) is not None:
            yield subclass
        yield from _form_classes(subclass)


def _routes_that_pages_send_to(world):
    for allowed, arguments, names in PAGES:
        who = next((who for who in reversed(WHO) if who in allowed), "stranger")
        client = Client() if who == "stranger" else world.client_of(getattr(world, who))
        for url in (_url(world, f"{name} {arguments}") for name in names.split()):
            page = client.get(url)
            for form in forms_in(client, url, page) if "html" in page.get("Content-Type", "") else []:
                yield from (resolve(button.action.partition("?")[0]).view_name for button in form.buttons)


def _templates_with_forms():
    folder = settings.BASE_DIR / "templates"
    found = (path for path in folder.rglob("*.html") if re.search(r'<form[^>]*method="post"', path.read_text()))
    return {path.relative_to(folder).as_posix() for path in found}


def test_every_form_survives_a_double_submission_and_a_stale_copy(
    world, monkeypatch, django_capture_on_commit_callbacks
):
    world.django_commits = lambda: django_capture_on_commit_callbacks(execute=True)
    known, wrong, clean = set(NOT_WALKED), [], forms.BaseForm.full_clean

    def note_template(template, **_):
        known.add(template.name)

    def note_form(form):
        known.update(kind.__name__ for kind in type(form).__mro__ if form.is_bound)
        clean(form)

    monkeypatch.setattr(forms.BaseForm, "full_clean", note_form)
    template_rendered.connect(note_template)
    for walk in WALKS:
        with _fresh(world, walk) as own:
            try:
                known.add(_walk(own, walk))
            except AssertionError as error:
                wrong.append(f"{walk.page} {walk.to}: {error}")
    template_rendered.disconnect(note_template)
    assert not wrong, "\n".join(wrong)
    existing = {*_routes_that_pages_send_to(world), *_templates_with_forms(), *(c.__name__ for c in _form_classes())}
    assert sorted(existing - known) == [], f"Add these to walks.py: {existing - known}"
