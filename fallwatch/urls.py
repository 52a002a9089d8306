from django.urls import include, path, re_path

from fallwatch.integrations.views import home_assistant
from fallwatch.portal.live.consumers import LiveConsumer, RefuseConsumer

urlpatterns = [
    path("", include("fallwatch.portal.urls")),
    path("settings/home-assistant/", home_assistant, name="home_assistant"),
    path("", include("care.urls")),
    path("", include("risk.urls")),
    path("", include("cameras.learning.urls")),
    path("", include("cameras.rules.pages.urls")),
    path("", include("cameras.urls")),
    path("", include("alerts.urls")),
    path("", include("residents.urls")),
]
socket_patterns = [
    path("live", LiveConsumer.as_asgi(), name="live_socket"),
    re_path("", RefuseConsumer.as_asgi(), name="no_socket"),
]
