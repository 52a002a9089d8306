from django.urls import path

from alerts.views import actions, answer, contacts, duty, incidents, policies

urlpatterns = [
    path("incidents/", incidents.incidents, name="incidents"),
    path("incidents/enter/", incidents.enter_fall, name="enter_fall"),
    path("incidents/<uuid:pk>/", incidents.incident, name="incident"),
    path("incidents/<uuid:pk>/snapshot.jpg", incidents.snapshot, name="snapshot"),
    path("incidents/<uuid:pk>/clip.mp4", incidents.clip, name="clip"),
    path("incidents/<uuid:pk>/record/", incidents.record, name="record"),
    path("incidents/<uuid:pk>/acknowledge/", actions.acknowledge, name="acknowledge"),
    path("incidents/<uuid:pk>/attend/", actions.attend, name="attend"),
    path("incidents/<uuid:pk>/help/", actions.ask_for_help, name="ask_for_help"),
    path("incidents/<uuid:pk>/on-my-way/", actions.on_my_way, name="on_my_way"),
    path("incidents/<uuid:pk>/name/", actions.name_resident, name="name_resident"),
    path("incidents/<uuid:pk>/hold/", actions.hold, name="hold"),
    path("incidents/<uuid:pk>/close/", actions.close, name="close"),
    path("a/<str:token>/", answer.answer, name="answer"),
    path("duty/on/", duty.go_on_duty, name="go_on_duty"),
    path("duty/off/", duty.go_off_duty, name="go_off_duty"),
    path("drills/", duty.drills, name="drills"),
    path("drills/<uuid:pk>/", duty.drill, name="drill"),
    path("push/state/", contacts.push_state, name="push_state"),
    path("push/subscribe/", contacts.subscribe, name="subscribe"),
    path("settings/channels/", contacts.channels, name="channels"),
    path("settings/channels/add/", contacts.edit_channel, name="add_channel"),
    path("settings/channels/<int:pk>/", contacts.edit_channel, name="edit_channel"),
    path("settings/channels/<int:pk>/remove/", contacts.remove_channel, name="remove_channel"),
    path("settings/policy/", policies.edit_policy, name="site_policy"),
    path("rooms/<int:room_pk>/policy/", policies.edit_policy, name="room_policy"),
    path("residents/<uuid:resident_pk>/policy/", policies.edit_policy, name="resident_policy"),
]
