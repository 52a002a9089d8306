from django.urls import path

from risk.views import bedside, imports, morning, rules

urlpatterns = [
    path("risk/", morning.fall_risk, name="fall_risk"),
    path("risk/round/", morning.vitals_round, name="vitals_round"),
    path("risk/rules/", rules.risk_rules, name="risk_rules"),
    path("risk/import/", imports.import_readings, name="import_readings"),
    path("risk/readings/<uuid:pk>/", imports.batch, name="batch"),
    path("risk/readings/<uuid:pk>/pieces/", imports.upload_piece, name="upload_piece"),
    path("risk/readings/<uuid:pk>/undo/", imports.discard_batch, name="discard_batch"),
    path("settings/risk/", rules.risk_settings, name="risk_settings"),
    path("residents/<uuid:pk>/vitals/", bedside.enter_vitals, name="enter_vitals"),
    path("residents/<uuid:pk>/morse/", bedside.assess, name="assess"),
    path("residents/<uuid:pk>/readings/", imports.resident_readings, name="resident_readings"),
    path("residents/<uuid:pk>/limits/", rules.risk_rules, name="resident_rules"),
    path("residents/<uuid:pk>/limits/edit/", rules.resident_limits, name="resident_limits"),
]
