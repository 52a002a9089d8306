"""A real RTSP server on loopback, and a camera that publishes a file to it."""

import base64
import hashlib
import json
import signal
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import av

from tests.support.needs import free_port, gstreamer_python, is_listening, program, wait_for

# MediaMTX refuses any password with a colon in it, so that one is tried against GStreamer's server.
USER, PASSWORD = "viewer", "p@ss#w/rd%"


@contextmanager
def gstreamer_camera(method, password):
    port, script = free_port(), Path(__file__).with_name("gstreamer_camera.py")
    with subprocess.Popen([gstreamer_python(), script, str(port), method, USER, password]) as process:
        try:
            wait_for(lambda: is_listening(port))
            yield port
        finally:
            process.kill()


class RtspServer:
    def __init__(self, folder, certificate=None, host="127.0.0.1"):
        self.port, self.tls_port = free_port(), free_port()
        self._folder, self._stopped, self.process = folder, threading.Event(), None
        self.sending_since = {}
        hashed = "sha256:" + base64.b64encode(hashlib.sha256(PASSWORD.encode()).digest()).decode()
        config = dict.fromkeys(["rtmp", "hls", "webrtc", "srt", "api"], False) | {
            "logLevel": "error",
            "rtspAddress": f"{host}:{self.port}",
            "rtspTransports": ["tcp"],
            "authInternalUsers": [
                {"user": "any", "permissions": [{"action": "publish"}]},
                {"user": USER, "pass": hashed, "permissions": [{"action": "read"}]},
            ],
            "paths": {"all_others": {}},
        }
        if certificate:
            config |= {"rtspEncryption": "optional", "rtspsAddress": f"127.0.0.1:{self.tls_port}"}
            config |= {"rtspServerKey": str(certificate), "rtspServerCert": str(certificate)}
        (folder / "mediamtx.yml").write_text(json.dumps(config))

    def start(self):
        command = [program("mediamtx"), "mediamtx.yml"]
        self.process = subprocess.Popen(command, cwd=self._folder, stdout=subprocess.DEVNULL)
        wait_for(lambda: is_listening(self.port))
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def stop(self):
        self._stopped.set()
        if self.process:
            self.kill()

    def camera_fields(self, name):
        return {
            "kind": "ip",
            "host": "127.0.0.1",
            "port": self.port,
            "path": f"/{name}",
            "username": USER,
            "password": PASSWORD,
        }

    def publish(self, name, video):
        """Over and over, in real time, and reconnecting as a camera's own server would come back."""
        flowing = threading.Event()

        def run():
            while not self._stopped.wait(0.2):
                with suppress(av.FFmpegError, OSError):
                    self._send(name, video, flowing)

        threading.Thread(target=run, daemon=True).start()
        assert flowing.wait(20)

    def _send(self, name, video, flowing):
        url, options = f"rtsp://127.0.0.1:{self.port}/{name}", {"rtsp_transport": "tcp", "timeout": "3000000"}
        with av.open(str(video)) as source, av.open(url, "w", "rtsp", options) as target:
            stream, started = source.streams.video[0], time.monotonic()
            self.sending_since[name] = started
            copy, offset = target.add_stream_from_template(stream), 0
            while True:
                source.seek(0)
                for packet in source.demux(stream):
                    if packet.dts is None:
                        continue
                    packet.pts, packet.dts = packet.pts + offset, packet.dts + offset
                    if self._stopped.wait(max(started + packet.pts * stream.time_base - time.monotonic(), 0)):
                        return
                    packet.stream = copy
                    target.mux(packet)
                    flowing.set()
                offset += stream.duration
