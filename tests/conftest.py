import re
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest
from django.core.cache import cache
from django.test import Client
from hypothesis import settings as hypothesis_settings

from alerts.delivery.sender import Sender
from alerts.models import Delivery
from fallwatch.celery import app
from fallwatch.server import certificates
from residents.models import Site
from tests.support import family as sample_family
from tests.support import footage, needs
from tests.support import home as sample_home
from tests.support.messengers import Messengers
from tests.support.receivers import HttpReceiver, MailReceiver
from tests.support.rtsp import RtspServer
from tests.support.server import Server
from vision.models.detector import Detector

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
hypothesis_settings.load_profile("seeded")
app.conf.task_always_eager = True

# `scripts/test --fast` does not even import these. Other tests leave themselves out through tests/support/needs.py.
_NEED_A_BROWSER = ["journeys/*"]
_NEED_TORCH = [
    "learning/test_adapting.py",
    "training/test_experiments.py",
    "training/test_training.py",
    "vision/test_keypoints.py",
]
_PLAY_VIDEO_IN_REAL_TIME = ["cameras/ingest/test_streams.py", "cameras/ingest/test_whip.py", "fallwatch/test_bench.py"]
_BUILD_INSTALLATIONS_OR_FILMS = ["fallwatch/backup/*", "vision/test_cases.py"]
_SLOW = [*_NEED_A_BROWSER, *_NEED_TORCH, *_PLAY_VIDEO_IN_REAL_TIME, *_BUILD_INSTALLATIONS_OR_FILMS]
collect_ignore_glob = _SLOW if needs.FAST else []
# These take long, and their queries are made by other tests too. `scripts/test --postgresql` still runs them there.
_SLOW_AND_ALIKE_ON_BOTH = {
    "test_adapting.py",
    "test_every_form.py",
    "test_languages.py",
    "test_no_silence.py",
    "test_plugin.py",
    "test_privacy_property.py",
    "test_training.py",
    "test_translation.py",
}
# One kind of user opens every page there too.
_ALIKE_ON_BOTH = re.compile(r"test_each_page_admits_exactly_whom_it_should\[(?!admin)")


def pytest_configure(config):
    config.addinivalue_line("markers", "database: is run again on PostgreSQL, since it uses the database itself")


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    for item in items:
        uses_database = {"db", "transactional_db"} & set(item.fixturenames) or item.get_closest_marker("django_db")
        if uses_database and item.path.name not in _SLOW_AND_ALIKE_ON_BOTH and not _ALIKE_ON_BOTH.match(item.name):
            item.add_marker("database")
    yield
    # The longest test starts first, so that no worker is left running it alone at the end.
    items.sort(key=lambda item: item.path.name != "test_outages.py")


@pytest.fixture
def home(db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "media"
    cache.clear()
    return sample_home.build()


@pytest.fixture
def family(db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "media"
    cache.clear()
    return sample_family.build()


@pytest.fixture
def messengers(tmp_path, monkeypatch):
    """For this process, and for any server that it starts afterwards."""
    with closing(Messengers(tmp_path)) as stand_ins:
        for name, value in stand_ins.environment.items():
            monkeypatch.setenv(name, value)
        yield stand_ins


@pytest.fixture
def client_of(settings):
    def signed_in(user):
        client = Client()
        client.force_login(user, settings.AUTHENTICATION_BACKENDS[-1])
        return client

    return signed_in


@pytest.fixture
def send_due():
    """Runs the sender at a given time, on this thread, until nothing more is due."""

    def send(now):
        sender = Sender(lambda: now, launch=lambda send: send())
        while Delivery.objects.filter(due_at__lte=now).exists():
            sender.step()

    return send


@pytest.fixture
def http():
    with closing(HttpReceiver()) as receiver:
        yield receiver


@pytest.fixture
def smtp():
    with closing(MailReceiver()) as receiver:
        yield receiver


@pytest.fixture
def mail(home, smtp):
    Site.objects.update(**smtp.site_fields)
    return smtp


@pytest.fixture(scope="session")
def detector():
    return Detector()


@pytest.fixture(scope="session")
def fall_images():
    return footage.rendered("falling", seconds=9)


@pytest.fixture(scope="session")
def fall_clip(tmp_path_factory, fall_images):
    return footage.write(tmp_path_factory.mktemp("clips") / "fall.mp4", fall_images)


@pytest.fixture
def start_server(tmp_path):
    with ExitStack() as stack:

        def start(*arguments, healthy=True, is_first_start=True, **environment):
            server = Server(tmp_path, *arguments, **environment)
            if not is_first_start:
                server.skip_migrating()
            stack.callback(lambda: print(server.log))
            stack.callback(server.stop)
            return server.start(healthy=healthy)

        yield start


@pytest.fixture
def server(start_server):
    """With the sample home in it, whose rows' ids are in `server.ids`."""
    running = start_server(is_first_start=False)
    running.ids = SimpleNamespace(**running.do("build_home"))
    running.device_url = f"{running.url}/device/{running.ids.camera}/"
    return running


@pytest.fixture
def rtsp(tmp_path):
    rtsp_server = RtspServer(tmp_path, certificates.issue(["localhost"], ["127.0.0.1"]))
    try:
        yield rtsp_server.start()
    finally:
        rtsp_server.stop()
