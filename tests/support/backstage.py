"""Runs beside a real server, on its database. Called through Server.do."""

from django.apps import apps
from django.conf import settings
from django.db import connection
from django.test import Client
from django.utils import timezone

from alerts import lifecycle, outbox
from alerts.models.incident import Kind
from residents.models import Room, User
from tests.support import home

# This process has no worker. The server's sweep finds what it writes.
outbox.dispatch = lambda now: None


def build_home():
    return {name: row.pk for name, row in vars(home.build()).items()}


def camera_token():
    return home.TOKEN


def password():
    return home.PASSWORD


def sign_in(username):
    client = Client()
    client.force_login(User.objects.get(username=username), settings.AUTHENTICATION_BACKENDS[-1])
    return {settings.SESSION_COOKIE_NAME: client.session.session_key, settings.CSRF_COOKIE_NAME: "t" * 32}


def rows(model, *fields, **filters):
    return list(apps.get_model(model).objects.filter(**filters).values(*fields))


def create(model, **fields):
    return apps.get_model(model).objects.create(**fields).pk


def update(model, filters, **fields):
    return apps.get_model(model).objects.filter(**filters).update(**fields)


def delete(model, **filters):
    return apps.get_model(model).objects.filter(**filters).delete()[0]


def refuse(table, operation, refusing=True):
    """Makes the database fail every INSERT or UPDATE on a table."""
    when = f"TRIGGER refuse BEFORE {operation} ON {table}"
    raises = "FUNCTION refuse() RETURNS trigger AS 'BEGIN RAISE ''refused''; END' LANGUAGE plpgsql"
    begin, end = {
        "sqlite": (f"CREATE {when} BEGIN SELECT RAISE(FAIL, 'refused'); END", "DROP TRIGGER refuse"),
        "postgresql": (f"CREATE {raises}; CREATE {when} EXECUTE FUNCTION refuse()", "DROP FUNCTION refuse CASCADE"),
    }[connection.vendor]
    with connection.cursor() as cursor:
        cursor.execute(begin if refusing else end)


def raise_incident(kind, room_pk, snapshot=None):
    return lifecycle.raise_incident(Kind(kind), Room.objects.get(pk=room_pk), timezone.now(), snapshot=snapshot).pk
