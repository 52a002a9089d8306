from types import SimpleNamespace

import pytest

from cameras.ingest import ip, readers
from vision.errors import VideoError


@pytest.mark.parametrize(
    ("error", "last_wait_s"),
    [(ip.LoginError("Mot de passe refusé."), 60), (VideoError("Password is a word here."), 5), (KeyError(), 5)],
)
def test_a_reader_tries_again_after_any_error_and_holds_off_only_for_a_refused_login(monkeypatch, error, last_wait_s):
    def fail(*_):
        raise error

    waits, worker = [], SimpleNamespace(camera_id=1, source_error="", newest=None, may_rest=None)
    monkeypatch.setattr(ip, "frames", fail)
    reader = readers.Reader("an address", worker)
    reader._stopped = SimpleNamespace(is_set=lambda: len(waits) == 6, wait=waits.append)
    reader.run()
    assert waits[-1] == last_wait_s
    assert worker.source_error
