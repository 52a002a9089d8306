import logging
import re

_TOKEN_IN_PATH = re.compile(r"(/a/|/pair/|/setup/|/login/password/)\S+")


class HideTokens(logging.Filter):
    """Django logs the path of a failed request, and some paths are keys."""

    def filter(self, record: logging.LogRecord) -> bool:
        if record.name.startswith("django"):
            record.msg, record.args = _TOKEN_IN_PATH.sub(r"\1...", record.getMessage()), ()
        # A monitor may ask every second, and the cause has a line of its own.
        return record.msg != "Service Unavailable: /healthz"
