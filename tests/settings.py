import atexit
import os
import shutil
import tempfile

os.environ["FALLWATCH_HOME"] = tempfile.mkdtemp(prefix="fallwatch-tests-")
os.environ["FALLWATCH_WEBRTC_ADDRESSES"] = "127.0.0.1"
os.environ["FALLWATCH_PUSH_SERVICES"] = "http://127.0.0.1:*"
atexit.register(shutil.rmtree, os.environ["FALLWATCH_HOME"], ignore_errors=True)

from fallwatch.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# In a file, so that tests of two people acting at once meet SQLite's real locking.
DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}  # noqa: F405
DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"  # noqa: F405
