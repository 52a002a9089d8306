"""Starts the database, the detector, the cameras, the queue and the web server."""

import logging
import os
import socket
import sys
from collections.abc import Sequence
from pathlib import Path

import click
from cryptography.fernet import InvalidToken
from daphne.server import Server, twisted_loop
from django.conf import settings
from django.core.management import call_command
from django.utils import timezone
from twisted.internet.endpoints import quoteStringArgument
from twisted.logger import STDLibLogObserver, globalLogPublisher

from alerts import media, outbox
from alerts.models import Contact
from cameras import trying
from cameras.models import Camera
from cameras.node import node
from fallwatch.asgi import application
from fallwatch.portal import demo, first_run, stand_ins
from fallwatch.server import addresses, certificates, limits, memory, workers
from residents import live
from residents.models import Site, User


def _must_be_free(interface: str, port: int) -> None:
    try:
        socket.create_server((interface, port)).close()
    except OSError as error:
        raise click.ClickException(f"Port {port} cannot be used: {os.strerror(error.errno or 0)}.") from error


def _listen(port: int, https_port: int) -> tuple[list[str], str]:
    """Twisted's descriptions of the endpoints, and the address to put in links."""
    interface = "0.0.0.0" if https_port else "127.0.0.1"
    _must_be_free(interface, port)
    plain, settings.HTTP_PORT = f"tcp:port={port}:interface={interface}", port
    if not https_port:
        return [plain], f"http://localhost:{port}"
    _must_be_free(interface, https_port)
    lan, name = addresses.on_lan(), addresses.local_name()
    pem = quoteStringArgument(str(certificates.issue(["localhost", name], [*lan, "127.0.0.1"])))
    host = lan[0] if lan else name
    settings.ALLOWED_HOSTS.extend([name, *lan])
    settings.LAN_HTTPS_PORT, settings.TRUST_URL = https_port, f"http://{host}:{port}/trust/"
    return [plain, f"ssl:port={https_port}:privateKey={pem}:certKey={pem}"], f"https://{host}:{https_port}"


def _must_have_own_keys() -> None:
    try:
        for model in (Site, Contact, Camera):
            list(model._default_manager.all())
    except InvalidToken:
        keys = settings.HOME / "keys"
        raise click.ClickException(f"The keys in {keys} are not this database's. Restore them with it.") from None


def _greet(port: int, own_url: str) -> None:
    here = f"http://localhost:{port}"
    click.echo(f"\nFallwatch is running at {here}, with its data in {settings.HOME}")
    if settings.LAN_HTTPS_PORT:
        click.echo(f"On other devices, first open {settings.TRUST_URL} and then {own_url}")
    if settings.DEMO:
        click.echo(f"Enter the sample home with this one-time link:\n\n    {here}{first_run.new_link()}\n")
    elif not User.objects.exists():
        click.echo(f"Create the first administrator with this one-time link:\n\n    {here}{first_run.new_link()}\n")


def serve(port: int, https_port: int, videos: Sequence[Path]) -> None:
    memory.keep_flat()
    endpoints, own_url = _listen(port, https_port)
    media.mind_reserve()
    call_command("migrate", verbosity=0)
    call_command("clearsessions")
    _must_have_own_keys()
    addresses.allow(Site.get().public_url)
    Site.objects.update(own_url=own_url)
    node.scheduler.start()
    if settings.DEMO:
        demo.furnish()
    stand_ins.register(videos)
    outbox.release_leases(timezone.now())
    workers.start()
    trying.resume()

    def on_ready() -> None:
        # Daphne would discard Twisted's errors.
        globalLogPublisher.addObserver(STDLibLogObserver("twisted"))  # type: ignore[arg-type]
        limits.apply(server.http_factory)
        live.attach(twisted_loop)
        twisted_loop.create_task(node.run())
        _greet(port, own_url)

    server = Server(application, endpoints, ready_callable=on_ready, websocket_timeout=-1, server_name="fallwatch")
    server.run()
    # Threads may be deep in a dead camera or channel. All that matters is in the database already.
    logging.shutdown()
    sys.stdout.flush()
    os._exit(1 if server.abort_start else 0)
