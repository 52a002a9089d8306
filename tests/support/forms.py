"""Reads the forms on a page and sends them as a browser would, through Django's test client."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import urljoin


@dataclass
class Button:
    name: str | None
    value: str
    action: str


@dataclass
class PageForm:
    """One copy of a form, as one tab holds it."""

    client: object
    action: str
    values: dict = field(default_factory=dict)
    buttons: list = field(default_factory=list)

    @property
    def shown(self):
        """What differs from one copy to the next is left out."""
        return {n: v for n, v in self.values.items() if n not in ("csrfmiddlewaretoken", "ticket") and ":" not in n}

    def send(self, button=None, headers=None, **changes):
        """`button` is "name", "name=value", a button's own address or "last". The first is pressed otherwise."""
        assert set(changes) <= set(self.values), f"The page has no field {set(changes) - set(self.values)}."
        named = [b for b in self.buttons if button in (None, b.name, f"{b.name}={b.value}", b.action)]
        assert named or button == "last", f"The form has no button {button}."
        pressed = named[0] if named else self.buttons[-1]
        data = self.values | changes | ({pressed.name: pressed.value} if pressed.name else {})
        for value in changes.values():
            if hasattr(value, "seek"):
                value.seek(0)
        return self.client.post(pressed.action, data, headers=headers)


class _Reader(HTMLParser):
    def __init__(self, client, url):
        super().__init__()
        self.forms, self._client, self._url = [], client, url
        self._form = self._select = self._textarea = None

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        if tag == "form" and attrs.get("method") == "post":
            self._form = PageForm(self._client, urljoin(self._url, attrs.get("action") or ""))
            self.forms.append(self._form)
        elif self._form and "disabled" not in attrs:
            getattr(self, f"_{tag}_opens", lambda _: None)(attrs)

    def _button_opens(self, attrs):
        if attrs.get("type", "submit") == "submit":
            action = urljoin(self._url, attrs["formaction"]) if "formaction" in attrs else self._form.action
            self._form.buttons.append(Button(attrs.get("name"), attrs.get("value") or "", action))

    def _input_opens(self, attrs):
        values = self._form.values.setdefault(attrs["name"], []) if "name" in attrs else []
        if attrs.get("type") not in ("checkbox", "radio", "file"):
            values.append(attrs.get("value") or "")
        elif "checked" in attrs:
            values.append(attrs.get("value") or "on")

    def _select_opens(self, attrs):
        self._select = self._form.values.setdefault(attrs["name"], [])

    def _option_opens(self, attrs):
        if "selected" in attrs or not self._select:
            self._select[:] = [attrs.get("value") or ""]

    def _textarea_opens(self, attrs):
        self._textarea = self._form.values[attrs["name"]] = [""]

    def handle_data(self, data):
        if self._textarea:
            self._textarea[0] += re.sub(r"\r?\n", "\r\n", data.removeprefix("\n"))

    def handle_endtag(self, tag):
        self._textarea = None
        if tag == "form":
            self._form = None


def forms_in(client, url, response):
    reader = _Reader(client, url)
    reader.feed(response.content.decode())
    return reader.forms


def open_form(client, url, sent_to=None, button=None):
    """The page's last form that is sent to `sent_to`, or else to its own path. One with `button` comes first."""
    response = client.get(url)
    assert response.status_code == 200, (url, response.status_code)
    target = sent_to or url.partition("?")[0]
    found = [f for f in forms_in(client, url, response) if any(b.action.partition("?")[0] == target for b in f.buttons)]
    assert found, f"{url} has no form that is sent to {target}."
    return ([f for f in found if button and any(b.name == button for b in f.buttons)] or found)[-1]
