"""The parts of a page that the socket keeps up to date, rendered for one user."""

from datetime import datetime
from typing import Any

from django.template.loader import render_to_string
from django.utils import timezone

from fallwatch.portal import board, family, health
from residents.models import Site, User


def render(user: User, page: str, now: datetime) -> dict[str, str]:
    """Staff hear an alert on every page. The board shows it whole; the others lead there."""
    names = ["banners"]
    context: dict[str, Any] = {"user": user}
    with timezone.override(Site.get().zone):
        if user.is_carer:
            context |= board.context(user, now, with_rooms=page == "board")
            names += ["alerts", "rooms"] if page == "board" else ["ringing"]
        elif any(health.faults(now).values()):
            context |= {"faults": ["Fallwatch is not working properly, so you may not be told of a fall."]}
        if page == "family":
            context |= {"people": family.people(user, now)}
            names.append("family")
        return {name: render_to_string(f"live/{name}.html", context) for name in names}
