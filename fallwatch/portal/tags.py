"""What every template may use."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

import segno
from django import template
from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.functional import SimpleLazyObject
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from alerts.models import Incident
from cameras.live import look_in
from fallwatch import uploads
from residents import languages
from residents.models import Resident, Site, User
from risk import latest

_ALSO_UNDER = {
    "residents": ("/night-rules/", "/rules/", "/consent/"),
    "rooms": ("/cameras/", "/wings/"),
    "settings": ("/people/", "/audit/"),
}
"""The pages that belong to a main link, besides those whose address starts with its own."""

register = template.Library()
register.simple_tag(uploads.ticket, name="upload_ticket")


def site_context(request: HttpRequest) -> dict[str, Any]:
    return {"home": SimpleLazyObject(Site.get), "is_demo": settings.DEMO}


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}icons.svg#{}"/></svg>', settings.STATIC_URL, name
    )


@register.simple_tag
def language_name() -> str:
    return dict(languages.choices()).get(get_language() or "", "")


@register.simple_tag
def qr_code(text: str) -> SafeString:
    # Choosing the best of the eight masks is most of the work, and gains little on a link that is largely random.
    picture = segno.make(text, micro=False, mask=2).svg_data_uri(scale=6, light="white")
    return format_html('<img class="qr" src="{}" alt="{}">', picture, _("QR code for the link"))


@register.simple_tag
def clock(since: datetime) -> SafeString:
    """The page's script keeps it running, by the server's time."""
    return format_html('<time class="clock" data-since="{}"></time>', round(since.timestamp() * 1000))


@register.filter
def duration(length: timedelta | float | None) -> str:
    if length is None:
        return "–"
    minutes, seconds = divmod(round(length.total_seconds() if isinstance(length, timedelta) else length), 60)
    if minutes >= 60:
        return _("%(hours)d h %(minutes)d min") % {"hours": minutes // 60, "minutes": minutes % 60}
    text = _("%(minutes)d min %(seconds)d s") if minutes else _("%(seconds)d s")
    return text % {"minutes": minutes, "seconds": seconds}


@register.filter
def after(moment: datetime | None, start: datetime) -> str:
    return duration(moment - start if moment else None)


@register.filter
def when(moment: datetime | None) -> str:
    """The date is left out only for today."""
    if moment is None:
        return "–"
    local = timezone.localtime(moment)
    return date_format(local, "H:i" if local.date() == timezone.localdate() else _("j M Y, H:i"))


@register.simple_tag
def today() -> str:
    # Translators: This and the messages like it are date formats. j is the day, D and l the weekday, M and F the month,
    # Y the year, and H:i the time. Put a backslash before any other letter.
    return date_format(timezone.localdate(), _("j F Y"))


@register.filter
def day_and_time(moment: datetime) -> str:
    """For the last few weeks, where the day of the week says more than the year."""
    return date_format(timezone.localtime(moment), _("D j M, H:i"))


@register.filter
def minutes(length: timedelta) -> str:
    """A duration of which the seconds do not matter."""
    count = max(round(length / timedelta(minutes=1)), 1)
    return duration(count * 60) if count >= 60 else _("%(minutes)d min") % {"minutes": count}


@register.inclusion_tag("parts/nav_link.html", takes_context=True)
def nav_link(context: template.RequestContext, name: str, text: str, symbol: str, css: str = "") -> dict[str, Any]:
    url, path = reverse(name), context.request.path
    is_current = path == url or (url != "/" and path.startswith((url, *_ALSO_UNDER.get(name, ()))))
    return {"url": url, "text": text, "symbol": symbol, "css": css, "is_current": is_current}


@register.simple_tag(takes_context=True)
def tab(context: template.RequestContext, name: str, text: str, *arguments: object) -> SafeString:
    url = reverse(name, args=arguments)
    return format_html(
        '<a href="{}" aria-current="{}">{}</a>', url, "page" if context.request.path == url else "false", text
    )


@register.inclusion_tag("risk/badge.html")
def risk_badge(resident: Resident) -> dict[str, Any]:
    return {"resident": resident, "scores": latest.scores([resident.pk], timezone.localdate())}


@register.simple_tag
def look_in_offer(incident: Incident, user: User) -> look_in.Offer | None:
    return look_in.offer(incident, user, timezone.localdate(), timezone.now())


@register.filter
def is_visible_to(resident: Resident, user: User) -> bool:
    return Resident.objects.visible_to(user).filter(pk=resident.pk).exists()


@register.filter
def entry(entries: Mapping[object, object], key: object) -> object:
    return entries.get(key)


@register.filter
def place_of(queue: list[object], item: object) -> int:
    return queue.index(item) + 1


@register.filter
def percent_of(part: float, whole: float) -> str:
    return f"{part / whole:.3%}"
