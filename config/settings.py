"""Importing this starts nothing and writes nothing."""

import os
from functools import cache
from pathlib import Path
from typing import Any

import django_stubs_ext
from django.utils.functional import lazy

from config import api_settings, environment
from config.runtime import connections, places

# Lets Django's classes take type arguments at run time, as in ModelAdmin[Base].
django_stubs_ext.monkeypatch()

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

FACTLEDGER_HOME = places.home_folder()
FACTLEDGER_CACHE = places.cache_folder()
# "structured" or "questions". Empty chooses by the model.
FACTLEDGER_READER = os.environ.get("FACTLEDGER_READER", "")
FACTLEDGER_REQUESTS_IN_FLIGHT = environment.number("FACTLEDGER_REQUESTS_IN_FLIGHT", 16, most=256)
FACTLEDGER_QUESTIONS_A_MINUTE = environment.number("FACTLEDGER_QUESTIONS_A_MINUTE", 120, most=10**6)
FACTLEDGER_LEASE_SECONDS = environment.number("FACTLEDGER_LEASE_SECONDS", 20, most=3600)

# The wheel carries templates, static files and translations inside this package; a checkout has them beside it.
_PACKAGE = Path(__file__).resolve().parent
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

DEBUG = environment.switch("FACTLEDGER_DEBUG")
DEFAULT_EXCEPTION_REPORTER = "config.reports.TracebackOnly"
SECRET_KEY = environment.secret_key() or lazy(cache(places.secret_key), str)(FACTLEDGER_HOME)

_HOSTS = os.environ.get("FACTLEDGER_ALLOWED_HOSTS", "").replace(",", " ").split()
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *_HOSTS]
# Behind a proxy that ends TLS, forms come from https while we see http.
CSRF_TRUSTED_ORIGINS = [f"https://{host}" for host in _HOSTS if host != "*"]
# All ports of a host share their cookies, and other Django sites use the default name.
SESSION_COOKIE_NAME = "factledger_session"

if environment.switch("FACTLEDGER_TLS"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    SECURE_REDIRECT_EXEMPT = ["^healthz"]
    SECURE_HSTS_SECONDS = 180 * 24 * 3600
    # Whether browsers have a domain built in as HTTPS-only is for its owner to decide.
    SILENCED_SYSTEM_CHECKS = ["security.W021"]

INSTALLED_APPS = [
    "config",
    "kb",
    "governance",
    "errata",
    "bench",
    "unfold.apps.BasicAppConfig",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "django.contrib.postgres",
    "pgtrigger",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "config.middleware.content_security_policy",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "config.languages.PagesOnlyLocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "config.middleware.bounded_bodies",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]

ROOT_URLCONF = "config.urls"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "libraries": {"pages": "kb.admin.tags"},
        },
    }
]

DATABASES = {"default": connections.database_settings(FACTLEDGER_HOME)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

TIME_ZONE = "UTC"
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [_ASSETS / "locale"]
LANGUAGE_COOKIE_NAME = "factledger_language"
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600

STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
# Served from where they are installed, so there is no collectstatic step.
WHITENOISE_USE_FINDERS = True

MEDIA_ROOT = FACTLEDGER_HOME / "files"
STORAGES = {
    "default": environment.storage(),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700

DATA_UPLOAD_MAX_NUMBER_FILES = 500
# Of a form's fields, such as pasted text.
DATA_UPLOAD_MAX_MEMORY_SIZE = 20 * 2**20

UNFOLD = {
    "SITE_TITLE": "Factledger",
    "SITE_HEADER": "Factledger",
    "SITE_URL": None,
    "SITE_ICON": f"{STATIC_URL}factledger/icon.svg",
    "SITE_FAVICONS": [{"rel": "icon", "href": f"{STATIC_URL}factledger/icon.svg"}],
    "STYLES": [f"{STATIC_URL}factledger/colors.css", f"{STATIC_URL}factledger/pages.css"],
    "SCRIPTS": [f"{STATIC_URL}factledger/htmx-config.js", f"{STATIC_URL}factledger/keys.js"],
    "SHOW_HISTORY": False,
}
LOGIN_REDIRECT_URL = "admin:index"
LOGOUT_REDIRECT_URL = "admin:login"

REST_FRAMEWORK = api_settings.REST_FRAMEWORK
SPECTACULAR_SETTINGS = api_settings.SPECTACULAR_SETTINGS

CELERY_BROKER_URL = connections.broker_url(FACTLEDGER_HOME)
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
# By default a message waits for ever on a silent broker, and six seconds on one that is down. A request waits with it.
CELERY_BROKER_TRANSPORT_OPTIONS = {"max_retries": 0, "socket_connect_timeout": 2, "socket_timeout": 2}
CELERY_TASK_DEFAULT_QUEUE = "factledger"
CELERY_TASK_IGNORE_RESULT = True
# Reading mostly waits for a model.
CELERY_WORKER_POOL = "threads"
# Room for every reader and every job, so that sweeps and the pulse always find a thread.
CELERY_WORKER_CONCURRENCY = FACTLEDGER_REQUESTS_IN_FLIGHT + 20
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_REDIRECT_STDOUTS = False
# What is due is recorded in PostgreSQL, so beat keeps no file of its own.
CELERY_BEAT_SCHEDULER = "config.scheduler:Scheduler"
CELERY_BEAT_SCHEDULE: dict[str, Any] = {
    # Expiry compares two machines' clocks, so it leaves them room to differ.
    "sweep": {"task": "kb.sweep", "schedule": 5, "options": {"expires": 60}},
    "start_jobs": {"task": "kb.start_jobs", "schedule": 5, "options": {"expires": 60}},
    "pulse": {"task": "config.pulse", "schedule": 5, "options": {"expires": 60}},
    "tidy": {"task": "config.tidy", "schedule": 300},
    "rescan": {"task": "kb.rescan", "schedule": 3600},
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"format": "%(asctime)s %(levelname)s %(message)s", "datefmt": "%Y-%m-%d %H:%M:%SZ"},
        "json": {
            "()": "pythonjsonlogger.json.JsonFormatter",
            "format": "%(levelname)s %(name)s %(process)d %(message)s",
            "rename_fields": {"levelname": "level", "name": "logger"},
            "timestamp": True,
        },
    },
    "handlers": {
        "terminal": {
            "class": "config.reports.Terminal",
            "formatter": environment.choice("FACTLEDGER_LOG_FORMAT", ("plain", "json"), "plain"),
        }
    },
    "root": {"handlers": ["terminal"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        # The user is told the limit, and a traceback would add nothing.
        "django.security.RequestDataTooBig": {"level": "CRITICAL"},
        "django.security.TooManyFieldsSent": {"level": "CRITICAL"},
        "django.security.TooManyFilesSent": {"level": "CRITICAL"},
        **{app: {"level": "INFO"} for app in ("kb", "governance", "errata")},
    },
}
