"""Runs a function on the node that has a camera: in this process, or by one sealed HTTP request to another."""

import json
import uuid
from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec

import requests
from cryptography.fernet import InvalidToken
from django.http import HttpRequest, HttpResponse
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from cameras.live.rtc import OfferError
from cameras.models import CameraNode
from cameras.phrases import reason
from cameras.runtime.node import NotRunningError, get_node
from core import phrases, secrets
from vision.errors import VisionError

P = ParamSpec("P")
ANY_NODE = ""
_SEAL = "errands"
"""Part of the key, so every node must use the same word."""
_FRESH_FOR_S = 30
_TIMEOUT_S = (1, 35)
_REFUSALS: dict[int, type[Exception]] = {400: OfferError, 409: VisionError, 503: NotRunningError}
_procedures: dict[str, Callable[..., bytes]] = {}


def procedure(work: Callable[Concatenate[str, P], bytes]) -> Callable[Concatenate[str, P], bytes]:
    """Makes a function run on a camera's node. Its first argument is that camera's id or ANY_NODE; the rest is JSON."""
    _procedures[work.__name__] = work

    @wraps(work)
    def on_its_node(camera_id: str, /, *args: P.args, **kwargs: P.kwargs) -> bytes:
        if get_node().is_running:
            return work(camera_id, *args, **kwargs)
        return _ask(_url_for(camera_id), [work.__name__, [camera_id, *args], kwargs, translation.get_language()])

    return on_its_node


def _url_for(camera_id: str) -> str:
    nodes = CameraNode.objects.answering(timezone.now()).exclude(url="")
    chosen = (nodes.filter(leases__camera=uuid.UUID(camera_id)) if camera_id else nodes.order_by("fault", "?")).first()
    if chosen is None:
        raise NotRunningError
    return chosen.url


def _ask(url: str, message: object) -> bytes:
    seal = secrets.seal(_SEAL)
    try:
        with requests.Session() as session:
            session.trust_env = False  # A proxy for the internet has no business between nodes.
            reply = session.post(url, seal.encrypt(json.dumps(message).encode()), timeout=_TIMEOUT_S)
        content = seal.decrypt(reply.content, _FRESH_FOR_S)
    except (requests.RequestException, InvalidToken) as error:
        raise NotRunningError from error
    if refusal := _REFUSALS.get(reply.status_code):
        raise refusal(phrases.from_json(json.loads(content)))
    return content


def middleware(_get_response: object) -> Callable[[HttpRequest], HttpResponse]:
    """A camera node's only middleware, so that it serves no page. The pages' URLs stay loaded, for links in alerts."""
    return answer


def answer(request: HttpRequest) -> HttpResponse:
    """Runs the procedure that another node has asked for."""
    seal, status = secrets.seal(_SEAL), 200
    try:
        name, args, kwargs, language = json.loads(seal.decrypt(request.body, _FRESH_FOR_S))
    except InvalidToken:
        return HttpResponse(_("This port is for Fallwatch’s web nodes."), "text/plain; charset=utf-8", status=403)
    try:
        with translation.override(language):
            content = _procedures[name](*args, **kwargs)
    except tuple(_REFUSALS.values()) as error:
        status = next(code for code, refusal in _REFUSALS.items() if isinstance(error, refusal))
        content = json.dumps(phrases.to_json(reason(error))).encode()
    return HttpResponse(seal.encrypt(content), "application/octet-stream", status=status)
