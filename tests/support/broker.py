"""Mosquitto, and a client that hears all that passes through it."""

import json
import os
import pwd

from paho.mqtt import client as mqtt

from tests.support.needs import program, wait_for
from tests.support.services import Service


class Mosquitto(Service):
    def start(self, *, is_open=True):
        """It keeps nothing over a restart."""
        settings, user = self.folder / "mosquitto.conf", pwd.getpwuid(os.getuid()).pw_name
        settings.write_text(f"user {user}\nlistener {self.port} 127.0.0.1\nallow_anonymous {str(is_open).lower()}\n")
        return self._run([program("mosquitto"), "-c", settings])


class Listener:
    def __init__(self, port):
        self.latest, subscribed = {}, []
        self.client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2, reconnect_on_failure=False)
        self.client.on_message = lambda _client, _data, message: self.latest.update(
            {message.topic: message.payload.decode(errors="replace")}
        )
        self.client.on_subscribe = lambda *_: subscribed.append(True)
        self.client.connect("127.0.0.1", port)
        self.client.subscribe("#")
        self.client.loop_start()
        wait_for(lambda: subscribed)

    def send(self, topic, payload, *, retain=False):
        self.client.publish(topic, payload, qos=1, retain=retain).wait_for_publish(10)

    @property
    def entities(self):
        """By the last part of the unique id, such as "3_fall"."""
        configs = [
            json.loads(payload) for topic, payload in dict(self.latest).items() if topic.endswith("/config") and payload
        ]
        return {config["unique_id"].split("_", 2)[2]: config for config in configs}

    def value(self, key):
        """As Home Assistant would show it."""
        if (config := self.entities.get(key)) is None:
            return None
        is_online = self.latest.get(config["availability"][0]["topic"]) == "online"
        return self.latest.get(config["state_topic"]) if is_online else "unavailable"

    def close(self):
        self.client.disconnect()
        self.client.loop_stop()
