"""Keeping a site safe and running: backups, checks of an installation, and a computer that stays on."""


class KeepingError(Exception):
    """Its text is for the person at the command line."""
