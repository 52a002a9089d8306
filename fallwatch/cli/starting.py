"""For commands that work on an installation's data."""

import os

import click


def start_django() -> None:
    import django
    from django.core.exceptions import ImproperlyConfigured

    os.umask(0o077)
    os.environ["DJANGO_SETTINGS_MODULE"] = "fallwatch.settings"
    try:
        django.setup()
    except OSError as error:
        raise click.ClickException(f"The data folder cannot be used: {error}") from error
    except ImproperlyConfigured as error:
        raise click.ClickException(str(error)) from error
