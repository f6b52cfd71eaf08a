"""Django's settings, from LUSWEB_* variables. docs/deployment.md lists them."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url

from inference.errors import PlainError
from lusweb.core.data_folder import prepare_data_folder

PACKAGE = Path(__file__).parent
# A wheel carries templates/ and frontend/ inside the package; a checkout has them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").exists() else PACKAGE.parent


def env(name: str, default: str = "") -> str:
    return os.environ.get(f"LUSWEB_{name}") or default


def number(name: str, default: int) -> int:
    if not (text := env(name, str(default))).isdecimal() or not int(text):
        raise PlainError(f"LUSWEB_{name} must be a whole number above 0.")
    return int(text)


DATA = Path(env("DATA", "lusweb-data")).resolve()
_FOLDER_KEY = prepare_data_folder(DATA)
SECRET_KEY = env("SECRET_KEY", _FOLDER_KEY)
IS_DEMO = (DATA / "DEMO").exists() and not env("DATABASE_URL")
REDIS_URL, METRICS_TOKEN = env("REDIS_URL"), env("METRICS_TOKEN")

PUBLIC_URL = env("URL", "http://127.0.0.1:8000").rstrip("/")
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", urlsplit(PUBLIC_URL).hostname or ""]
ALLOWED_HOSTS += env("INTERNAL_HOSTS").split()
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
IS_HTTPS = PUBLIC_URL.startswith("https:")
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = IS_HTTPS
SECURE_HSTS_SECONDS = 365 * 86400 if IS_HTTPS else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
SECURE_REDIRECT_EXEMPT = ["^healthz$", "^metrics$"]  # These are asked from behind the proxy.
SESSION_COOKIE_AGE = 12 * 3600
# A phone locks its own screen, and must send its outbox and show urgent findings between visits.
IDLE_S, NURSE_IDLE_S = 60 * number("IDLE_MINUTES", 30), 60 * number("NURSE_IDLE_MINUTES", 240)

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "rest_framework",
    "drf_spectacular",
    "lusweb.core",
    "lusweb.audit",
    "lusweb.accounts",
    "lusweb.exams",
    "lusweb.analysis",
    "lusweb.reviews",
    "lusweb.datasets",
]
MIDDLEWARE = [
    "lusweb.core.requests.observed",
    "django.middleware.security.SecurityMiddleware",
    "lusweb.core.headers.PrivateHeaders",
    "lusweb.core.headers.CompressedJson",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "lusweb.accounts.logins.standing_logins_only",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
]
ROOT_URLCONF = "lusweb.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "lusweb.accounts.access.navigation",
            ]
        },
    }
]

SQLITE = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": DATA / "lusweb.sqlite3",
    "OPTIONS": {
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
    },
}
DATABASES: dict[str, Any] = {
    "default": dj_database_url.parse(url) if (url := env("DATABASE_URL")) else SQLITE
}
if url:
    DATABASES["default"]["CONN_HEALTH_CHECKS"] = True
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 5)
CACHES = {
    # Limits on signing in, and the codes just used, must hold across processes and restarts.
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "shared_cache",
        "OPTIONS": {"MAX_ENTRIES": 20_000},
    },
    "process": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 5000},
    },
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"


def _store(folder: str) -> dict[str, object]:
    if not env("S3_BUCKET"):
        return {"BACKEND": "lusweb.core.storage.Folder", "OPTIONS": {"location": DATA / folder}}
    names = {"bucket_name": "BUCKET", "endpoint_url": "URL", "region_name": "REGION"}
    names |= {"access_key": "KEY_ID", "secret_key": "SECRET"}
    given = {option: value for option, name in names.items() if (value := env(f"S3_{name}"))}
    return {"BACKEND": "lusweb.core.bucket.Bucket", "OPTIONS": given | {"location": folder}}


STORAGES = {
    "default": _store("files"),
    "originals": _store("originals"),
    "staticfiles": {"BACKEND": "servestatic.storage.CompressedStaticFilesStorage"},
}
FILE_UPLOAD_PERMISSIONS, FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o600, 0o700
SCRATCH = FILE_UPLOAD_TEMP_DIR = DATA / "scratch"

STATIC_URL = "/static/"
_PLOTLY = Path(getattr(find_spec("plotly"), "origin", "")).parent / "package_data"
STATICFILES_DIRS = [ASSETS / "frontend", ("plotly", _PLOTLY)]

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
_VALIDATORS = "django.contrib.auth.password_validation"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"{_VALIDATORS}.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": f"{_VALIDATORS}.CommonPasswordValidator"},
    {"NAME": f"{_VALIDATORS}.UserAttributeSimilarityValidator"},
]
LOGIN_URL, LOGIN_REDIRECT_URL = "account_login", "home"
ACCOUNT_ADAPTER = "lusweb.accounts.adapter.ByInvitation"
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_REAUTHENTICATION_METHODS = ["password"]
ACCOUNT_RATE_LIMITS = {"login": "120/m/ip", "reset_password": "10/m/ip,3/h/key"}
MFA_ALLOW_UNVERIFIED_EMAIL = MFA_RECOVERY_CODES_SHOW_ONCE = True
MFA_TOTP_ISSUER, MFA_TOTP_TOLERANCE = "lusweb", 1
ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"

EMAIL_HOST, EMAIL_PORT = env("SMTP_HOST"), number("SMTP_PORT", 587)
EMAIL_HOST_USER, EMAIL_HOST_PASSWORD = env("SMTP_USER"), env("SMTP_PASSWORD")
EMAIL_USE_TLS, EMAIL_TIMEOUT = env("SMTP_TLS", "yes") == "yes", 20
DEFAULT_FROM_EMAIL = env("MAIL_FROM", "lusweb@localhost")

LEASE_S = number("LEASE_S", 60)
CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "lusweb.accounts.authentication.Token",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_THROTTLE_CLASSES": ["lusweb.core.throttle.PerUser"],
    "NUM_PROXIES": 0,  # uvicorn has already taken the client's address from a proxy that it trusts.
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "lusweb.core.api.AlwaysJson",
    "DEFAULT_SCHEMA_CLASS": "lusweb.core.schema.SchemaWithErrors",
    "EXCEPTION_HANDLER": "lusweb.core.api.answer_error",
    "COERCE_DECIMAL_TO_STRING": False,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "lusweb",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.AllowAny"],
    "POSTPROCESSING_HOOKS": [],
}

TIME_ZONE, USE_TZ, USE_I18N = env("TIME_ZONE", "UTC"), True, False
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "lusweb.core.logs.JsonLines"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "libav": {"level": "CRITICAL"},
        "lusweb": {"level": env("LOG_LEVEL", "WARNING").upper()},
    },
}
