import sys
from collections.abc import Callable
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import Any

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.core.signals import got_request_exception
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.http.request import split_domain_port, validate_host
from django.template.loader import render_to_string
from django.utils import timezone, translation
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from cameras.runtime.node import NotRunningError
from core import database
from fallwatch.portal import health
from fallwatch.server import addresses
from residents import languages
from residents.accounts import sign_ins
from residents.models import Site, User

Handler = Callable[[HttpRequest], HttpResponse]
_CONTENT_POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; media-src 'self' blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_OPEN_OVER_HTTP = {"trust", "certificate", "healthz"}
_TROUBLE = "fallwatch.database_trouble"
_WORK_WITHOUT_DATABASE = {"device_press", "healthz", "unstored_alert"}


def _peer(request: HttpRequest) -> IPv4Address | IPv6Address:
    return ip_address(request.META.get("REMOTE_ADDR") or "0.0.0.0")


def _is_from_this_computer(request: HttpRequest) -> bool:
    return _peer(request).is_loopback


def _is_from_proxy(request: HttpRequest) -> bool:
    return any(_peer(request) in network for network in settings.PROXIES)


def client_address(request: HttpRequest) -> str:
    """Only a known reverse proxy is believed, and only for the hop that it added."""
    forwarded = request.headers.get("X-Forwarded-For", "").rpartition(",")[2].strip()
    if _is_from_proxy(request):
        with suppress(ValueError):
            return str(ip_address(forwarded))
    return str(request.META.get("REMOTE_ADDR", ""))


def protect(get_response: Handler) -> Handler:
    """Believes only known proxies, and sets the headers and cookie flags that every response needs."""

    def middleware(request: HttpRequest) -> HttpResponse:
        says_https = request.META.get("HTTP_X_FORWARDED_PROTO") == "https"
        if not _is_from_proxy(request):
            request.META.pop("HTTP_X_FORWARDED_PROTO", None)
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", _CONTENT_POLICY)
        # Pages and pictures must not stay in a shared tablet's cache. Static files set their own.
        response.headers.setdefault("Cache-Control", "no-store")
        for cookie in response.cookies.values():
            if request.is_secure() or says_https:
                cookie["secure"] = True
            elif _is_from_this_computer(request):
                # Safari drops a secure cookie from http://localhost.
                cookie["secure"] = False
        return response

    return middleware


def known_addresses(get_response: Handler) -> Handler:
    """Refuses unknown hosts. The public address counts as this server's own, whether or not a proxy passes it on."""

    def middleware(request: HttpRequest) -> HttpResponse:
        host = request.get_host()
        if not validate_host(split_domain_port(host)[0], [*settings.OWN_HOSTS, *addresses.public_hosts()]):
            raise DisallowedHost(host)
        if addresses.is_public(request.META.get("HTTP_ORIGIN", "")):
            # The checks against cross-site requests compare the origin with the host.
            request.META["HTTP_ORIGIN"] = f"{request.scheme}://{host}"
            vars(request).pop("headers", None)  # Django keeps a copy of the headers once they have been read.
        return get_response(request)

    return middleware


class RequireHttpsOnLan(MiddlewareMixin):
    """Other devices get only the certificate, and the page about trusting it, without encryption."""

    def process_view(self, request: HttpRequest, *_args: Any) -> HttpResponse | None:
        if not settings.LAUNCH.https_port or request.is_secure() or _is_from_this_computer(request):
            return None
        if request.resolver_match and request.resolver_match.url_name in _OPEN_OVER_HTTP:
            return None
        host, _port = split_domain_port(request.get_host())
        return HttpResponseRedirect(f"https://{host}:{settings.LAUNCH.https_port}{request.get_full_path()}")


def browser_language(get_response: Handler) -> Handler:
    """For the pages that must work without the database, which holds everyone's own choice."""

    def middleware(request: HttpRequest) -> HttpResponse:
        with translation.override(languages.offered(_wanted_languages(request)) or settings.LANGUAGE_CODE):
            return get_response(request)

    return middleware


def _wanted_languages(request: HttpRequest) -> str:
    return request.headers.get("Accept-Language", "")


class LocalWays(MiddlewareMixin):
    """Shows times in the home's time zone, and words in the reader's language."""

    def process_view(self, request: HttpRequest, *_args: Any) -> None:
        if not request.resolver_match or request.resolver_match.url_name in _WORK_WITHOUT_DATABASE:
            return
        site, user = Site.get(), request.user if isinstance(request.user, User) else None
        timezone.activate(site.zone)
        translation.activate(languages.of_page(user, _wanted_languages(request), site))
        if user and not user.browser_language:
            sign_ins.note_language(request, user)


class CamerasNotRunning(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if isinstance(exception, NotRunningError):
            text = _("The camera has not started yet. Try again in a moment.")
            return HttpResponse(text, "text/plain; charset=utf-8", status=503)
        return None


class DatabaseTrouble:
    """Names the cause when the database has failed a request, wherever in the stack that happened."""

    def __init__(self, get_response: Handler) -> None:
        self._get_response = get_response
        got_request_exception.connect(_note_trouble)

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self._get_response(request)
        if not (trouble := request.META.get(_TROUBLE)):
            return response
        cause = health.cause_of(trouble)
        if "text/html" not in request.headers.get("Accept", ""):
            return HttpResponse(cause, "text/plain; charset=utf-8", status=503)
        # A wall display that starts before its database has nobody to reload it.
        again = {"Refresh": "15"} if request.method == "GET" else {}
        return HttpResponse(render_to_string("database_trouble.html", {"cause": cause}), status=503, headers=again)


def _note_trouble(request: HttpRequest | None, **_args: Any) -> None:
    if request:
        request.META[_TROUBLE] = database.trouble_behind(sys.exception())
