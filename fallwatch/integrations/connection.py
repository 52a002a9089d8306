"""One connection to the MQTT broker, which keeps its retained messages equal to those that are wanted.

It has no thread of its own. If its owner stops calling `pump`, the broker soon sends the last will.
"""

import ssl
import time
from collections import deque
from contextlib import suppress
from typing import Any

from paho.mqtt import client as mqtt
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from core import deadline
from fallwatch.integrations import commands, discovery, phrases
from fallwatch.integrations.discovery import Messages
from fallwatch.integrations.models import Broker

_KEEPALIVE_S, _CONNECT_WITHIN_S, _FLUSH_WITHIN_S = 10, 6.0, 2.0
_LARGEST_PACKET_BYTES, _MOST_COMMANDS, _MOST_TOPICS = 16_000, 20, 20_000
_BAD_LOGIN = (0x86, 0x87)


class BrokerError(Exception):
    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.reason = phrases.failure(cause)


class Connection:
    def __init__(self, broker: Broker) -> None:
        self.broker = broker
        self.commands: deque[tuple[str, bytes]] = deque(maxlen=_MOST_COMMANDS)
        self._retained: Messages = {}
        """What the broker holds, as far as is known."""
        self._unconfirmed: set[int] = set()
        self._failure = ""
        client = self._client = mqtt.Client(
            CallbackAPIVersion.VERSION2, f"fallwatch-{broker.identity}", protocol=mqtt.MQTTv5
        )
        client.on_connect, client.on_subscribe = self._on_connect, self._on_subscribe
        client.on_message, client.on_publish = self._on_message, self._on_publish
        client.will_set(discovery.status_topic(broker), discovery.OFFLINE, qos=1, retain=True)
        if broker.username:
            client.username_pw_set(broker.username, broker.password)
        if broker.uses_tls:
            client.tls_set_context(ssl.create_default_context())

    def open(self) -> None:
        limits = Properties(PacketTypes.CONNECT)
        limits.MaximumPacketSize = _LARGEST_PACKET_BYTES
        cause = "unreachable"
        try:
            with deadline.within(_CONNECT_WITHIN_S):
                self._client.connect(
                    self.broker.host, self.broker.port, _KEEPALIVE_S, clean_start=True, properties=limits
                )
                cause = "silent"
                while not self._client.is_connected():
                    self.pump(0.1, lost="refused")
        except ssl.SSLError:
            raise BrokerError("untrusted") from None
        except (OSError, UnicodeError):
            raise BrokerError(cause) from None
        # As published, or a command that was sent to be retained would pass for a fresh one.
        options = SubscribeOptions(noLocal=True, retainAsPublished=True)
        topics = [*discovery.own_topics(self.broker), self._birth_topic]
        self._client.subscribe([(topic, options) for topic in topics])

    @property
    def _birth_topic(self) -> str:
        return f"{self.broker.discovery_prefix}/status"

    def pump(self, seconds: float, lost: str = "lost") -> None:
        """Sends and receives for this long, or until a command comes."""
        until_s = time.monotonic() + seconds
        while (left_s := until_s - time.monotonic()) > 0 and not self.commands:
            try:
                has_failed = self._client.loop(left_s) != mqtt.MQTT_ERR_SUCCESS
            except Exception:  # Paho raises all kinds of error at what is no broker.
                has_failed = True
            if has_failed or self._failure:
                raise BrokerError(self._failure or lost)

    def show(self, wanted: Messages) -> None:
        """An empty retained message removes a topic, and with it Home Assistant's entity."""
        for topic, payload in (dict.fromkeys(self._retained.keys() - wanted.keys(), "") | wanted).items():
            if self._retained.get(topic) != payload:
                self._publish(topic, payload)
        self._retained = dict(wanted)

    def close(self, *, erase: bool = False) -> None:
        """Without a goodbye, which would cancel the last will, unless all that was published is to be erased."""
        if erase:
            self.show({})
            until_s = time.monotonic() + _FLUSH_WITHIN_S
            with suppress(BrokerError):
                while self._unconfirmed and time.monotonic() < until_s:
                    self.commands.clear()
                    self.pump(0.05)
                self._client.disconnect()
        if socket := self._client.socket():
            socket.close()

    def _publish(self, topic: str, payload: str) -> None:
        self._unconfirmed.add(self._client.publish(topic, payload, qos=1, retain=True).mid)

    def _on_connect(self, _client: Any, _data: Any, _flags: Any, reason: ReasonCode, _properties: Any) -> None:
        if reason.is_failure:
            self._failure = "login" if reason.value in _BAD_LOGIN else "refused"

    def _on_subscribe(self, _client: Any, _data: Any, _mid: int, reasons: list[ReasonCode], _properties: Any) -> None:
        if any(reason.is_failure for reason in reasons):
            self._failure = "forbidden"

    def _on_publish(self, _client: Any, _data: Any, mid: int, reason: ReasonCode, _properties: Any) -> None:
        self._unconfirmed.discard(mid)
        if reason.is_failure:
            self._failure = "forbidden"

    def _on_message(self, _client: Any, _data: Any, message: mqtt.MQTTMessage) -> None:
        topic, payload = message.topic, message.payload.decode(errors="replace")
        if topic == self._birth_topic:
            if payload == discovery.ONLINE:
                # Home Assistant has started, so everything is said again.
                self._retained = dict.fromkeys(self._retained, "?")
        elif commands.pattern(self.broker).fullmatch(topic) and not message.retain:
            self.commands.append((topic, bytes(message.payload)))
        elif topic in self._retained or (payload and len(self._retained) < _MOST_TOPICS):
            # Left from an earlier run, or written by someone else. The next `show` corrects or removes it.
            self._retained[topic] = payload or "?"
