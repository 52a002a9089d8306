import os

from channels.routing import ProtocolTypeRouter, URLRouter
from channels.sessions import CookieMiddleware
from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "fallwatch.settings")
_http = get_asgi_application()

from fallwatch.urls import socket_patterns  # noqa: E402  (It needs the apps that were just loaded.)

application = ProtocolTypeRouter({"http": _http, "websocket": CookieMiddleware(URLRouter(socket_patterns))})
