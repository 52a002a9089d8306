"""A real server and Mosquitto, from discovery to the last will."""

from contextlib import closing

from tests.support import footage
from tests.support.broker import Listener, Mosquitto
from tests.support.needs import wait_for


def test_home_assistant_follows_a_fall_through_restarts(server, tmp_path):
    room, admin = server.ids.room, server.session("admin")
    fall, covered = f"{room}_fall", f"{room}_covered"

    def set_up(**more):
        form = {"host": "127.0.0.1", "port": broker.port, "discovery_prefix": "homeassistant"}
        assert admin.post(f"{server.url}/settings/home-assistant/", form | more).ok

    with Mosquitto() as broker:
        with closing(Listener(broker.port)) as ha:
            set_up()
            # Its camera has never connected, which must not read as "no fall".
            wait_for(lambda: (ha.value(fall), ha.value(covered)) == ("unavailable", "OFF"))
            assert set(ha.entities) == {fall, covered}
            assert "Alder" not in str(ha.latest)

            video = footage.write(
                tmp_path / "room.mp4", footage.as_filmed(footage.rendered("walking", seconds=0.1), hold_s=3)
            )
            server.do("update", "cameras.Camera", {}, kind="file", video_path=str(video))
            wait_for(lambda: (ha.value(fall), ha.value(covered)) == ("OFF", "ON"))
            incident = server.do("raise_incident", "fall", room)
            wait_for(lambda: ha.value(fall) == "ON")

            set_up(takes_commands="on")
            wait_for(lambda: f"{room}_acknowledge" in ha.entities)
            button = ha.entities[f"{room}_acknowledge"]
            ha.send(button["command_topic"], button["payload_press"])
            wait_for(
                lambda: server.do("rows", "alerts.Incident", "pk", acknowledged_by="Home Assistant", calling=False)
            )
            assert server.do("rows", "residents.AuditEntry", "pk", action="Took a command from Home Assistant")
            assert ha.value(fall) == "ON"
            closing_it = {"outcome": "false_alarm", "even_if_down": "on"}
            assert admin.post(f"{server.url}/incidents/{incident}/close/", closing_it).ok
            wait_for(lambda: ha.value(fall) == "OFF")

        broker.kill()
        wait_for(lambda: "Home Assistant is not being told" in admin.get(server.url).text)
        assert "Not working" in admin.get(f"{server.url}/settings/channels/").text
        with closing(Listener(broker.start().port)) as ha:
            wait_for(lambda: ha.value(fall) == "OFF")
            wait_for(lambda: "Home Assistant is not being told" not in admin.get(server.url).text)
            server.kill()
            wait_for(lambda: (ha.value(fall), ha.value(covered)) == ("unavailable", "unavailable"))
