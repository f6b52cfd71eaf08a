"""Django's settings, from LUSWEB_* variables. docs/deployment.md lists them."""

import os
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

import dj_database_url

from lusweb.core.data_folder import prepare_data_folder

PACKAGE = Path(__file__).parent
# A wheel carries templates/ and frontend/ inside the package; a checkout has them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").exists() else PACKAGE.parent


def env(name: str, default: str = "") -> str:
    return os.environ.get(f"LUSWEB_{name}") or default


DATA = Path(env("DATA", "lusweb-data")).resolve()
SECRET_KEY = prepare_data_folder(DATA)
IS_DEMO = (DATA / "DEMO").exists()

PUBLIC_URL = env("URL", "http://127.0.0.1:8000").rstrip("/")
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", urlsplit(PUBLIC_URL).hostname or ""]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https:")
SESSION_COOKIE_AGE = 12 * 3600
SECURE_HSTS_SECONDS = 365 * 86400 if SESSION_COOKIE_SECURE else 0

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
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
    "django.middleware.security.SecurityMiddleware",
    "lusweb.core.headers.PrivateHeaders",
    "lusweb.core.headers.CompressedJson",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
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
DATABASES = {"default": dj_database_url.parse(url) if (url := env("DATABASE_URL")) else SQLITE}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

_FILES = "django.core.files.storage.FileSystemStorage"
STORAGES = {
    "default": {"BACKEND": _FILES, "OPTIONS": {"location": DATA / "files"}},
    "originals": {"BACKEND": _FILES, "OPTIONS": {"location": DATA / "originals"}},
    "staticfiles": {"BACKEND": "servestatic.storage.CompressedStaticFilesStorage"},
}
FILE_UPLOAD_PERMISSIONS, FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o600, 0o700
SCRATCH = FILE_UPLOAD_TEMP_DIR = DATA / "scratch"
UPLOADS = DATA / "uploads"

STATIC_URL, STATIC_ROOT = "/static/", DATA / "static"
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
ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"

EMAIL_HOST, EMAIL_PORT = env("SMTP_HOST"), int(env("SMTP_PORT", "587"))
EMAIL_HOST_USER, EMAIL_HOST_PASSWORD = env("SMTP_USER"), env("SMTP_PASSWORD")
EMAIL_USE_TLS, EMAIL_TIMEOUT = env("SMTP_TLS", "yes") == "yes", 20
DEFAULT_FROM_EMAIL = env("MAIL_FROM", "lusweb@localhost")

LEASE_S = int(env("LEASE_S", "60"))
CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["lusweb.accounts.authentication.Session"],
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
    "formatters": {"plain": {"()": "lusweb.core.logs.WithoutValues"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}, "libav": {"level": "CRITICAL"}},
}
