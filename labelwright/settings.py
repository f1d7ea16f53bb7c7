"""Django's settings. Everything that an operator can change is listed in docs/settings.md."""

from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

from labelwright import configuration, environment

DATA_FOLDER = environment.data_folder()
PUBLIC_ORIGIN = configuration.public_origin()

SECRET_KEY = configuration.secret_key(DATA_FOLDER)
DEBUG = environment.flag("LABELWRIGHT_DEBUG")
DATABASES = {"default": configuration.database(DATA_FOLDER)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
BROKER_URL = configuration.broker_url(DATA_FOLDER)

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_htmx",
    "ninja",
    "template_partials",
    "labelwright.web",
    "labelwright.projects",
    "labelwright.accounts",
    "labelwright.jobs",
    "labelwright.relations",
    "labelwright.imports",
    "labelwright.linking",
    "labelwright.serving",
    "labeling",
    "annotation",
    "extraction",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "labelwright.web.middleware.content_security_policy",
    "labelwright.api.errors.unrouted",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "labelwright.accounts.middleware.SignInRequired",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "labelwright.web.middleware.Feedback",
    "labelwright.web.middleware.IdsInRange",
    "labelwright.web.repeats.RefuseRepeats",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "labelwright.urls"
WSGI_APPLICATION = "labelwright.wsgi.application"
FORM_RENDERER = "labelwright.web.forms.Renderer"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [configuration.bundled_folder("templates")],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.i18n",
                "django.templatetags.static",
                "template_partials.templatetags.partials",
                "labelwright.web.templatetags.components",
                "labelwright.jobs.templatetags.jobs",
            ],
        },
    }
]

# Served straight from the package, so that there is no collectstatic step. Browsers check each file
# by its ETag, so an upgrade shows at once.
STATIC_URL = "/static/"
STATICFILES_DIRS = [configuration.bundled_folder("static")]
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 0

LOGIN_URL = "accounts:sign_in"
LOGIN_REDIRECT_URL = "projects:home"
LOGOUT_REDIRECT_URL = "accounts:sign_in"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
PASSWORD_RESET_TIMEOUT = 2 * 24 * 3600

# By name alone: behind a proxy all users share one address.
AXES_LOCKOUT_PARAMETERS = ["username"]
SILENCED_SYSTEM_CHECKS = ["axes.W006"]
AXES_FAILURE_LIMIT = 8
AXES_COOLOFF_TIME = timedelta(minutes=5)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = True
AXES_DISABLE_ACCESS_LOG = True
AXES_LOCKOUT_CALLABLE = "labelwright.accounts.views.signing_in.locked_out"

NINJA_PAGINATION_CLASS = "labelwright.api.pages.Pages"

# Cookies ignore the port, so Django's default names would clash with other sites on localhost.
SESSION_COOKIE_NAME = "labelwright_session"
CSRF_COOKIE_NAME = "labelwright_csrf"
CSRF_FAILURE_VIEW = "labelwright.web.errors.stale_form"

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_ORIGIN:
    _host = str(urlsplit(PUBLIC_ORIGIN).hostname)
    ALLOWED_HOSTS.append(f"[{_host}]" if ":" in _host else _host)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_ORIGIN]
if PUBLIC_ORIGIN.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_HSTS_SECONDS = 30 * 24 * 3600
    # These ask for subdomains and preloading, which would bind sites that are not ours.
    SILENCED_SYSTEM_CHECKS += ["security.W005", "security.W021"]

# Pasted text arrives as a form field; a form about a wide table has several fields a column.
DATA_UPLOAD_MAX_MEMORY_SIZE = 50_000_000
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000
DATA_UPLOAD_MAX_NUMBER_FILES = 500

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("pt-br", "Português")]
LANGUAGE_COOKIE_NAME = "labelwright_language"
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
LOCALE_PATHS = [Path(__file__).parent / "locale"]
TIME_ZONE = "UTC"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "logging.Formatter" if DEBUG else "labelwright.logs.DiscreetFormatter",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "labelwright": {"level": "INFO"},
        "axes": {"level": "ERROR"},
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        # After a restore under another key, every old cookie would be logged at every request.
        "django.security.SuspiciousSession": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
    },
}
