"""With a real server process, and real local endpoints."""

from contextlib import closing

import requests
from django.utils import timezone

from tests.support.backends import ON_POSTGRESQL
from tests.support.home import TOKEN
from tests.support.needs import wait_for
from tests.support.receivers import HttpReceiver, Phone
from tests.support.server import Server
from tests.support.services import Redis


def _press_help(server):
    requests.post(
        f"{server.device_url}press", {"button": "help"}, headers={"Authorization": f"Bearer {TOKEN}"}
    ).raise_for_status()


def _reach_by_every_channel(server, http, name):
    user_id, phone = getattr(server.ids, name), Phone(http, name)
    server.do("create", "alerts.Contact", user_id=user_id, **phone.contact)
    server.do("create", "alerts.Contact", user_id=user_id, channel="webhook", address=f"{http.url}/{name}")
    server.do("create", "alerts.Contact", user_id=user_id, channel="email", address=f"{name}@example.org")
    return phone


def test_kill_9_before_sending_and_again_in_mid_escalation_loses_no_alert(server, http, smtp):
    server.do("update", "residents.Site", {}, **smtp.site_fields)
    phones = {name: _reach_by_every_channel(server, http, name) for name in ("carer", "other_carer", "admin")}

    def has_everything(name):
        return phones[name].pushes and http.at(f"/{name}") and smtp.to(f"{name}@example.org")

    def make_next_step_due():
        server.do("update", "alerts.Incident", {}, next_due_at=timezone.now())

    for name, trigger in (("carer", lambda: _press_help(server)), ("other_carer", make_next_step_due)):
        http.open.clear()
        http.waiting, smtp.refusing = 0, True
        trigger()
        wait_for(lambda: http.waiting >= 2)
        server.kill()
        assert not any([phones[name].pushes, http.at(f"/{name}"), smtp.to(f"{name}@example.org")])
        http.open.set()
        smtp.refusing = False
        server.start()
        wait_for(lambda name=name: has_everything(name))

    assert not phones["admin"].pushes
    make_next_step_due()
    wait_for(lambda: has_everything("admin"))
    assert server.do("rows", "alerts.Incident", "state") == [{"state": "open"}]


def test_dead_channels_delay_no_other(server, http):
    with closing(HttpReceiver()) as dead:
        dead.open.clear()
        for number in range(80):
            server.do("create", "alerts.Contact", user_id=server.ids.carer, **Phone(dead, f"dead{number}").contact)
        server.do("create", "alerts.Contact", channel="webhook", address=http.url)
        _press_help(server)
        wait_for(lambda: http.received and dead.waiting)
        # No dead delivery has timed out yet, so the live one did not wait for any.
        assert not server.do("rows", "alerts.Delivery", "pk", error__gt="")


def test_a_stalled_sender_turns_healthz_and_the_board_red(server):
    board = server.session("carer")
    server.do("refuse", "alerts_senderpulse", "UPDATE")
    wait_for(lambda: requests.get(f"{server.url}/healthz").status_code == 503, every_s=0.5)
    assert ("workers have stopped" if ON_POSTGRESQL else "The sender has stopped") in board.get(server.url).text
    server.do("refuse", "alerts_senderpulse", "UPDATE", refusing=False)
    wait_for(lambda: requests.get(f"{server.url}/healthz").ok)


def test_serve_with_redis_goes_on_calling_when_redis_dies(tmp_path, http):
    with Redis() as redis, Server(tmp_path, DATABASE_URL="", REDIS_URL=redis.new_url()) as server:
        server.device_url = f"{server.url}/device/{server.do('build_home')['camera']}/"
        server.do("create", "alerts.Contact", channel="webhook", address=http.url)
        redis.kill()
        _press_help(server)
        wait_for(lambda: http.received)
