"""Every role as a real process. They share keys, PostgreSQL and Redis, and no disk."""

import os
import subprocess
from pathlib import Path

import requests

from tests.support.needs import free_port, wait_for
from tests.support.server import COMMAND, Server


class Role:
    def __init__(self, folder, environment, *arguments):
        self.home, self.metrics_port, self.process = Path(folder), free_port(), None
        self._log, self._arguments = self.home.with_suffix(".log"), arguments
        own = {"FALLWATCH_HOME": str(folder), "FALLWATCH_METRICS": f"127.0.0.1:{self.metrics_port}"}
        self._environment = os.environ | environment | own

    @property
    def log(self):
        return self._log.read_text() if self._log.exists() else ""

    def launch(self):
        self._starts = self.log.count("is running")
        with self._log.open("a") as log:
            self.process = subprocess.Popen([COMMAND, *self._arguments], stdout=log, stderr=log, env=self._environment)
        return self

    def wait(self):
        wait_for(lambda: self.log.count("is running") > self._starts or self.process.poll() is not None, 280)
        assert self.process.poll() is None, self.log
        return self

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def metrics(self):
        return requests.get(f"http://127.0.0.1:{self.metrics_port}/metrics", timeout=20).text


class Cluster(Server):
    """`url` is its first web node's."""

    def __init__(self, folder, *, webs=1, camera_nodes=("a", "b"), **environment):
        super().__init__(folder, FALLWATCH_KEYS=str(Path(folder, "keys")), **environment)
        ports = [self.port, *(free_port() for _ in range(webs - 1))]
        self.urls = [f"http://localhost:{port}" for port in ports]
        self.environment["FALLWATCH_URL"] = self.url
        commands = {f"web{number}": ["web", "--port", str(port)] for number, port in enumerate(ports)}
        commands |= {n: ["cameras", "--name", n, "--cores", "1", "--port", str(free_port())] for n in camera_nodes}
        commands |= {"worker": ["worker"], "beat": ["beat"]}
        self.roles = {name: Role(Path(folder, name), self.environment, *words) for name, words in commands.items()}

    @property
    def log(self):
        return "".join(role.log for role in self.roles.values())

    def command(self, *arguments, **environment):
        environment = os.environ | self.environment | environment
        return subprocess.run([COMMAND, *arguments], env=environment, capture_output=True, text=True, timeout=180)

    def start(self, *, healthy=True):
        self.migration = self.command("migrate")
        assert self.migration.returncode == 0, self.migration.stderr
        for role in [role.launch() for role in self.roles.values()]:
            role.wait()
        if healthy:
            wait_for(lambda: requests.get(f"{self.url}/healthz", timeout=20).ok, 60, every_s=0.5)
        return self

    def stop(self):
        super().stop()
        for role in self.roles.values():
            role.kill()

    def node_of(self, camera_id):
        return next((row["node"] for row in self.do("rows", "cameras.Lease", "node", camera=camera_id)), None)
