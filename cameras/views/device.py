"""The page that makes a phone a camera, and the requests it sends. All need the camera's token, and no login."""

import hmac
import uuid
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST

from cameras import errands, rtc
from cameras.models import Camera
from cameras.voice import check, intercom, sound
from cameras.voice.listening import listener
from residents import secrets, snoozing
from residents.access import is_own_origin
from residents.models import Site
from residents.occupancy import Occupancy

_COOKIE = "fallwatch_camera"
_COOKIE_LASTS_S = 400 * 86400
_PAUSE_MIN = 15


def _paired(pk: uuid.UUID, token: str) -> Camera | None:
    camera = Camera.objects.with_context().select_related("lease").filter(pk=pk, kind=Camera.Kind.BROWSER).first()
    return camera if camera and hmac.compare_digest(camera.token_digest, secrets.digest(token)) else None


def _from_device(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def guarded(request: HttpRequest, pk: uuid.UUID, **kwargs: Any) -> HttpResponse:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            # Other sites must not be able to use the cookie.
            same_origin = request.method == "GET" or is_own_origin(
                request.headers.get("Origin", ""), request.get_host()
            )
            token = request.COOKIES.get(_COOKIE, "") if same_origin else ""
        if (camera := _paired(pk, token)) is None:
            if request.method == "GET":
                return render(request, "cameras/not_paired.html", status=403)
            return HttpResponse("The camera’s token is wrong, or was withdrawn.", "text/plain", status=401)
        return view(request, camera, **kwargs)

    return login_not_required(csrf_exempt(guarded))


def _remember(response: HttpResponse, camera: Camera, token: str) -> HttpResponse:
    """The cookie's path is this camera's alone, so one browser can be several cameras."""
    path = reverse("device", args=[camera.pk])
    response.set_cookie(_COOKIE, token, max_age=_COOKIE_LASTS_S, path=path, httponly=True, samesite="Lax")
    return response


def _occupancy(camera: Camera) -> Occupancy:
    return Occupancy(camera.room, timezone.localdate())


@login_not_required
def pair(request: HttpRequest, pk: uuid.UUID, token: str) -> HttpResponse:
    if (camera := _paired(pk, token)) is None:
        return render(request, "cameras/not_paired.html", status=403)
    return _remember(redirect("device", pk), camera, token)


@_from_device
def page(request: HttpRequest, camera: Camera) -> HttpResponse:
    response = render(request, "cameras/device.html", {"camera": camera})
    return _remember(response, camera, request.COOKIES[_COOKIE]) if _COOKIE in request.COOKIES else response


@_from_device
@require_POST
def whip(request: HttpRequest, camera: Camera) -> HttpResponse:
    if request.content_type != "application/sdp":
        return HttpResponse("Send the offer as application/sdp.", "text/plain", status=415)
    try:
        offer = rtc.checked(request.read(rtc.MAX_OFFER_BYTES + 1), ("sendonly", "sendrecv"))
        publication_id, answer = errands.publish(str(camera.pk), camera.token_digest, offer.sdp).decode().split(" ", 1)
    except rtc.OfferError as error:
        return HttpResponse(str(error), "text/plain", status=400)
    location = reverse("whip_session", args=[camera.pk, publication_id])
    return HttpResponse(answer, "application/sdp", status=201, headers={"Location": location})


@_from_device
@require_http_methods(["DELETE"])
def whip_session(request: HttpRequest, camera: Camera, publication_id: uuid.UUID) -> HttpResponse:
    errands.unpublish(str(camera.pk), str(publication_id))
    return HttpResponse()


@_from_device
@require_POST
def state(request: HttpRequest, camera: Camera) -> HttpResponse:
    """The device asks every second, and reports its battery as it does."""
    battery = request.POST.get("battery", "")
    percent = min(int(battery), 100) if battery.isdecimal() and len(battery) < 4 else None
    if percent != camera.battery_percent:
        Camera.objects.filter(pk=camera.pk).update(battery_percent=percent)
    now, occupancy = timezone.now(), _occupancy(camera)
    status = camera.status_at(now)
    data = {
        "status": status.value,
        "statusText": status.label,
        "paused": camera.room.is_snoozed(now) or not occupancy.permits.monitoring,
        "snoozed": camera.room.is_snoozed(now),
        "leasedAt": camera.lease.since if hasattr(camera, "lease") else None,
        "iceServers": rtc.Ice.of(Site.get()).servers,
        "messages": intercom.collect(camera.pk),
    }
    return JsonResponse(data | check.script(camera, occupancy))


@_from_device
@require_POST
def press(request: HttpRequest, camera: Camera) -> HttpResponse:
    button, now = request.POST.get("button", ""), timezone.now()
    if button in ("help", "fine"):
        check.pressed(camera, button, now)
    elif button == "resume":
        snoozing.resume(camera.room, None)
    elif button == "pause" and check.may_pause(_occupancy(camera)):
        snoozing.snooze(camera.room, _PAUSE_MIN, None, now)
    else:
        return HttpResponse("That button is not allowed here.", "text/plain", status=400)
    return HttpResponse(status=204)


@_from_device
@require_POST
def reply(request: HttpRequest, camera: Camera) -> HttpResponse:
    occupancy = _occupancy(camera)
    if not (occupancy.permits.audio and listener.is_ready and check.incident_in(camera)):
        return HttpResponse("Nobody is listening now.", "text/plain", status=409)
    try:
        samples = sound.decode(request.read(sound.MAX_BYTES + 1))
    except sound.SoundError as error:
        return HttpResponse(str(error), "text/plain", status=400)
    check.heard(camera, listener.transcribe(samples, check.language_of(occupancy)), timezone.now())
    return HttpResponse(status=204)
