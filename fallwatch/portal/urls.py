from django.urls import include, path

from fallwatch.portal import api
from fallwatch.portal.guide import views as guide
from fallwatch.portal.tabs import days, night_rules, risk, settings
from fallwatch.portal.views import backups, network, pages, public, residents, rooms

urlpatterns = [
    path("", pages.home, name="home"),
    path("family/", pages.family, name="family"),
    path("account/", pages.account, name="account"),
    path("stay-signed-in/", pages.stay_signed_in, name="stay_signed_in"),
    path("settings/", pages.settings, name="settings"),
    path("settings/network/", network.network, name="network"),
    path("settings/network/test/", network.test_public_url, name="test_public_url"),
    path("settings/network/tailscale/", network.use_tailscale, name="use_tailscale"),
    path("settings/backups/", backups.backups, name="backups"),
    path("settings/backups/now/", backups.back_up_now, name="back_up_now"),
    path("settings/backups/key/", backups.recovery_key, name="recovery_key"),
    path("incidents/<uuid:pk>/ambulance/", pages.ambulance, name="ambulance"),
    path("start/", guide.overview, name="guide"),
    path("start/who/", guide.who, name="guide_who"),
    path("start/consent/", guide.consent, name="guide_consent"),
    path("start/camera/", guide.camera, name="guide_camera"),
    path("start/running/", guide.running, name="guide_running"),
    path("start/step/<slug:name>/", guide.step, name="guide_step"),
    path("rooms/", pages.rooms, name="rooms"),
    path("rooms/lacking/", rooms.lacking, name="readiness"),
    path("rooms/signs/", rooms.print_door_signs, name="print_door_signs"),
    path("rooms/<int:pk>/", pages.room, name="room"),
    path("residents/<uuid:pk>/days/", days.days, name="resident_days"),
    path("residents/<uuid:pk>/risk/", risk.risk, name="resident_risk"),
    path("residents/<uuid:pk>/night-rules/", night_rules.night_rules, name="resident_night_rules"),
    path("residents/<uuid:pk>/settings/", settings.settings, name="resident_settings"),
    path("residents/<uuid:pk>/export/", residents.export, name="export_resident"),
    path("residents/<uuid:pk>/erase/", residents.erase, name="erase_resident"),
    path("", include("fallwatch.portal.wall.urls")),
    path("api/v1/", api.urls),
    path("healthz", public.healthz, name="healthz"),
    path("unstored/<str:token>/", public.unstored_alert, name="unstored_alert"),
    path("setup/<slug:token>/", public.setup, name="setup"),
    path("trust/", public.trust, name="trust"),
    path("trust/fallwatch.crt", public.certificate, name="certificate"),
    path("service-worker.js", public.service_worker, name="service_worker"),
]
