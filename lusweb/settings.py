"""Django's settings, from LUSWEB_* variables. docs/deployment.md lists them."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import dj_database_url

from lusweb.configuration import read_configuration
from lusweb.storage.data_folder import DataFolder

PACKAGE = Path(__file__).parent
# A wheel carries templates/ and frontend/ inside the package; a checkout has them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").exists() else PACKAGE.parent

given = read_configuration()
DATA = given.data.resolve()
DATA_FOLDER = DataFolder(DATA, holds_database=not given.database_url, may_create=given.create_data)
SECRET_KEY = given.secret_key or DATA_FOLDER.secret_key()
IS_DEMO = (DATA / "DEMO").exists() and not given.database_url
REDIS_URL, METRICS_TOKEN = str(given.redis_url or ""), given.metrics_token

PUBLIC_URL = str(given.url).rstrip("/")
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", given.url.host or ""]
ALLOWED_HOSTS += given.internal_hosts.split()
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
IS_HTTPS = PUBLIC_URL.startswith("https:")
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = IS_HTTPS
SECURE_HSTS_SECONDS = 365 * 86400 if IS_HTTPS else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
SECURE_REDIRECT_EXEMPT = ["^healthz$", "^metrics$"]  # These are asked from behind the proxy.
SESSION_COOKIE_AGE = 12 * 3600
# A phone locks its own screen, and must send its outbox and show urgent findings between visits.
IDLE_S, NURSE_IDLE_S = 60 * given.idle_minutes, 60 * given.nurse_idle_minutes

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "rest_framework",
    "drf_spectacular",
    "lusweb.storage",
    "lusweb.audit",
    "lusweb.accounts",
    "lusweb.exams",
    "lusweb.clips",
    "lusweb.analysis",
    "lusweb.reading",
    "lusweb.reports",
    "lusweb.care",
    "lusweb.care.conversation",
    "lusweb.care.alerts",
    "lusweb.research",
    "lusweb.hospital",
]
MIDDLEWARE = [
    "lusweb.web.requests.observed",
    "django.middleware.security.SecurityMiddleware",
    "lusweb.web.headers.PrivateHeaders",
    "lusweb.web.headers.CompressedJson",
    "lusweb.web.views.only_with_data_folder",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "lusweb.accounts.logins.valid_logins_only",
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
    "NAME": f"{DATA_FOLDER.database.as_uri()}?mode=rw",  # By default, SQLite would create it.
    "OPTIONS": {
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
    },
}
DATABASES: dict[str, Any] = {
    "default": dj_database_url.parse(given.database_url) if given.database_url else SQLITE
}
if "postgresql" in DATABASES["default"]["ENGINE"]:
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
    if not given.s3_bucket:
        return {"BACKEND": "lusweb.storage.stores.Folder", "OPTIONS": {"location": DATA / folder}}
    options = {
        "bucket_name": given.s3_bucket,
        "endpoint_url": str(given.s3_url or "").rstrip("/"),
        "region_name": given.s3_region,
        "access_key": given.s3_key_id,
        "secret_key": given.s3_secret,
        "location": folder,
    }
    chosen = {name: value for name, value in options.items() if value}
    return {"BACKEND": "lusweb.storage.bucket.Bucket", "OPTIONS": chosen}


STORAGES = {
    "default": _store("files"),
    "originals": _store("originals"),
    "staticfiles": {"BACKEND": "servestatic.storage.CompressedStaticFilesStorage"},
}
FILE_UPLOAD_PERMISSIONS, FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o600, 0o700
SCRATCH = FILE_UPLOAD_TEMP_DIR = DATA_FOLDER.scratch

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
SOCIALACCOUNT_ADAPTER = "lusweb.accounts.sso.protocol.SubjectOnly"
SSO_TRUSTED_ISSUERS = [issuer.rstrip("/") for issuer in given.sso_trusted_issuers.split()]

EMAIL_HOST, EMAIL_PORT, EMAIL_TIMEOUT = given.smtp_host, given.smtp_port, 20
EMAIL_HOST_USER, EMAIL_HOST_PASSWORD = given.smtp_user, given.smtp_password
EMAIL_USE_TLS = given.mail_encryption == "starttls"
EMAIL_USE_SSL = given.mail_encryption == "implicit"
DEFAULT_FROM_EMAIL = given.mail_from

OUTBOUND_HOSTS = given.outbound_hosts.split()
PUSH_SERVICES = given.push_services.split()
DICOM_HOST, DICOM_PORT, DICOM_AE_TITLE = given.dicom_host, given.dicom_port, given.dicom_ae_title
DICOM_CERTIFICATE, DICOM_KEY = given.dicom_certificate, given.dicom_key

LEASE_S, JOBS_LINGER_S = given.lease_s, given.jobs_linger_s
CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "lusweb.accounts.authentication.Token",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_THROTTLE_CLASSES": ["lusweb.web.throttle.PerUser"],
    "NUM_PROXIES": 0,  # uvicorn has already taken the client's address from a proxy that it trusts.
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "lusweb.web.api.AlwaysJson",
    "DEFAULT_SCHEMA_CLASS": "lusweb.web.schema.SchemaWithErrors",
    "EXCEPTION_HANDLER": "lusweb.web.api.answer_error",
    "COERCE_DECIMAL_TO_STRING": False,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "lusweb",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.AllowAny"],
    "POSTPROCESSING_HOOKS": [],
}

TIME_ZONE, USE_TZ, USE_I18N = given.time_zone.key, True, False
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "lusweb.web.logs.JsonLines"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "libav": {"level": "CRITICAL"},
        "lusweb": {"level": given.log_level},
    },
}
