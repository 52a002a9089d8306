"""Django's settings. Users set what is in docs/running.md and docs/scaling.md; the rest is in the product's pages."""

import os
import re
import secrets
import warnings
from ipaddress import ip_network
from pathlib import Path
from typing import Any

import django_stubs_ext
from cryptography.fernet import Fernet
from django.conf.locale import LANG_INFO
from django.core.exceptions import ImproperlyConfigured

from core.translation import ENGLISH, LOCALE_FOLDER
from core.translation import gettext as _
from fallwatch import home, services
from fallwatch.server.launch import Launch

django_stubs_ext.monkeypatch()


def _listed(name: str) -> list[str]:
    return os.environ.get(name, "").replace(",", " ").split()


def _own_name(language: str) -> str:
    known: Any = LANG_INFO.get(language, {})
    return str(known.get("name_local", language)).capitalize()


def _shared(name: str) -> str:
    """The sample home must never touch a real one's database, queue or pictures."""
    return "" if home.is_demo() else os.environ.get(name, "").strip()


BASE_DIR = home.pages()
HOME = home.folder()
DEMO = home.is_demo()
SECRET_KEY = home.key("secret", lambda: secrets.token_urlsafe(50))
ENCRYPTION_KEY = home.key("encryption", lambda: Fernet.generate_key().decode())
PUSH_KEY = home.key("push", lambda: secrets.token_urlsafe(32))

LAUNCH = Launch.read()
OWN_HOSTS = ["localhost", "127.0.0.1", "[::1]", *LAUNCH.lan_hosts, *_listed("FALLWATCH_HOSTS")]
# An administrator can add a public address at any time, so `middleware.known_addresses` checks hosts instead of Django.
ALLOWED_HOSTS = ["*"]
try:
    PROXIES = [ip_network(network, strict=False) for network in ("127.0.0.0/8", "::1", *_listed("FALLWATCH_PROXIES"))]
except ValueError:
    raise ImproperlyConfigured(_("FALLWATCH_PROXIES must list addresses or networks, such as 10.0.0.0/24.")) from None

PUBLIC_URL = _shared("FALLWATCH_URL").lower().rstrip("/")
if PUBLIC_URL:
    # Every link in an alert starts with it.
    if not (_address := re.fullmatch(r"https?://([a-z0-9_.-]+|\[[0-9a-f:]+\])(:\d+)?", PUBLIC_URL)):
        raise ImproperlyConfigured(_("FALLWATCH_URL must look like https://care.example.org, with no path."))
    OWN_HOSTS.append(_address[1])
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = PUBLIC_URL.removeprefix("https://")
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 180 * 86400
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
elif os.environ.get("FALLWATCH_LAN") == "1":
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    # Django's redirect and HSTS would shut phones out of the plain page that gives them the certificate.
    # RequireHttpsOnLan redirects everything else.
    SILENCED_SYSTEM_CHECKS = ["security.W004", "security.W008"]

WEBRTC_ADDRESSES = _listed("FALLWATCH_WEBRTC_ADDRESSES")
PUSH_SERVICES = [
    "https://fcm.googleapis.com",
    "https://*.google.com",
    "https://*.push.apple.com",
    "https://*.push.services.mozilla.com",
    "https://*.notify.windows.com",
    *_listed("FALLWATCH_PUSH_SERVICES"),
]
MAX_VIDEO_BYTES = 200_000_000
DATA_UPLOAD_MAX_MEMORY_SIZE = 8_000_000
DATA_UPLOAD_MAX_NUMBER_FILES = 2

DEBUG = False
ROOT_URLCONF = "fallwatch.urls"
INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_otp",
    "django_otp.plugins.otp_totp",
    "residents",
    "alerts",
    "cameras",
    "cameras.learning",
    "cameras.rules",
    "risk",
    "care",
    "fallwatch.portal",
    "fallwatch.integrations",
    "fallwatch.submissions",
]
MIDDLEWARE = [
    "fallwatch.metrics.time_requests",
    "fallwatch.middleware.protect",
    "fallwatch.middleware.browser_language",
    "fallwatch.middleware.DatabaseTrouble",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "fallwatch.middleware.known_addresses",
    "fallwatch.middleware.RequireHttpsOnLan",
    "fallwatch.submissions.queries.refuse_nul",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "fallwatch.middleware.LocalWays",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "residents.accounts.access.InspectorLimits",
    "fallwatch.middleware.CamerasNotRunning",
    "fallwatch.submissions.middleware.SubmitOnce",
    "axes.middleware.AxesMiddleware",
]
if LAUNCH.is_camera_node:
    MIDDLEWARE = ["cameras.cluster.rpc.middleware"]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["django.templatetags.static", "fallwatch.portal.tags"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "fallwatch.portal.tags.site_context",
                "fallwatch.submissions.drafts.context",
            ],
        },
    }
]
FORM_RENDERER = "residents.forms.base.Renderer"

DATABASE_URL = _shared("DATABASE_URL")
REDIS_URL = _shared("REDIS_URL")
S3_BUCKET = _shared("FALLWATCH_S3_BUCKET")
DATABASES: dict[str, dict[str, Any]] = {"default": services.database(DATABASE_URL, HOME)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
CHANNEL_LAYERS = {"default": services.channel_layer(REDIS_URL)}
CACHES = {"default": services.cache(REDIS_URL)}
STORAGES = {
    "default": services.media_storage(S3_BUCKET),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

AUTH_USER_MODEL = "residents.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "login"
PASSWORD_RESET_TIMEOUT = 2 * 86400
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = 0.25
# By name and address together, so that a stranger cannot lock the night carer out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_CLIENT_IP_CALLABLE = "fallwatch.middleware.client_address"
AXES_USERNAME_CALLABLE = "residents.forms.people.attempted_username"
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_LOCKOUT_TEMPLATE = "residents/locked_out.html"
OTP_TOTP_ISSUER = "Fallwatch"

# Cookies ignore ports, so a demo on the same computer would otherwise sign the real board out.
SESSION_COOKIE_NAME = "fallwatch_demo_session" if DEMO else "fallwatch_session"
CSRF_COOKIE_NAME = "fallwatch_demo_csrf" if DEMO else "fallwatch_csrf"
SESSION_ENGINE = "core.sessions"
SESSION_COOKIE_AGE = 30 * 86400
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

USE_TZ = True
TIME_ZONE = "UTC"
LANGUAGE_CODE = ENGLISH
_TRANSLATED = sorted(path.parents[1].name.lower().replace("_", "-") for path in LOCALE_FOLDER.glob("*/*/django.mo"))
LANGUAGES = [(ENGLISH, _own_name("en")), *((code, _own_name(code)) for code in _TRANSLATED)]
LOCALE_PATHS = [LOCALE_FOLDER]
MEDIA_ROOT = Path(_shared("FALLWATCH_MEDIA") or HOME / "media").expanduser()
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
STATIC_URL = "/static/"
STATICFILES_DIRS = [BASE_DIR / "static"]
WHITENOISE_USE_FINDERS = True
warnings.filterwarnings("ignore", "StreamingHttpResponse must consume")  # WhiteNoise's small files, under ASGI.

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"},
        "json": {"()": "fallwatch.logs.Structured"},
    },
    "filters": {"no_tokens": {"()": "fallwatch.logs.HideTokens"}},
    "handlers": {
        "console": {
            "class": "logging.StreamHandler",
            "formatter": "json" if os.environ.get("FALLWATCH_LOGS") == "json" else "plain",
            "filters": ["no_tokens"],
        }
    },
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        # These quote addresses, keys or typed user names.
        "apprise": {"level": "CRITICAL"},
        "axes": {"level": "ERROR"},
        "urllib3": {"level": "ERROR"},
        "zeep": {"level": "CRITICAL"},
        "aiortc": {"level": "ERROR"},
        # These report every try while the database or Redis is away, which has lines of its own.
        "celery.beat": {"level": "CRITICAL"},
        "psycopg.pool": {"level": "ERROR"},
    },
}
