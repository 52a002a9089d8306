"""Django's settings. What users can set is in docs/running.md; the rest they set in the product's pages."""

import os
import secrets
import warnings
from pathlib import Path

import django_stubs_ext
from cryptography.fernet import Fernet

from fallwatch import home

django_stubs_ext.monkeypatch()


def _listed(name: str) -> list[str]:
    return os.environ.get(name, "").replace(",", " ").split()


BASE_DIR = Path(__file__).resolve().parent.parent
HOME = home.folder()
DEMO = home.is_demo()
SECRET_KEY = home.key("secret", lambda: secrets.token_urlsafe(50))
ENCRYPTION_KEY = home.key("encryption", lambda: Fernet.generate_key().decode())
PUSH_KEY = home.key("push", lambda: secrets.token_urlsafe(32))

# `fallwatch serve` fills in this group from its ports, and from the public address.
TRUST_URL = ""
HTTP_PORT = 8000
LAN_HTTPS_PORT = 0
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *_listed("FALLWATCH_HOSTS")]
CSRF_TRUSTED_ORIGINS: list[str] = []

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
    "risk",
    "fallwatch.portal",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "fallwatch.middleware.protect",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "fallwatch.middleware.RequireHttpsOnLan",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "fallwatch.middleware.SiteTime",
    "fallwatch.middleware.CamerasNotRunning",
    "axes.middleware.AxesMiddleware",
]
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
            ],
        },
    }
]
FORM_RENDERER = "residents.forms.base.Renderer"

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": HOME / "fallwatch.sqlite3",
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
            # secure_delete: an erased resident must not linger in the file's free pages.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON",
        },
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}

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
SESSION_COOKIE_AGE = 30 * 86400
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

USE_TZ = True
TIME_ZONE = "UTC"
LANGUAGE_CODE = "en-gb"
MEDIA_ROOT = HOME / "media"
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
STATIC_URL = "/static/"
STATICFILES_DIRS = [BASE_DIR / "static"]
WHITENOISE_USE_FINDERS = True
warnings.filterwarnings("ignore", "StreamingHttpResponse must consume")  # WhiteNoise's small files, under ASGI.

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "filters": {"no_tokens": {"()": "fallwatch.logs.HideTokens"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain", "filters": ["no_tokens"]}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        # These quote addresses, keys or typed user names.
        "apprise": {"level": "CRITICAL"},
        "axes": {"level": "ERROR"},
        "urllib3": {"level": "ERROR"},
        "aiortc": {"level": "ERROR"},
    },
}
