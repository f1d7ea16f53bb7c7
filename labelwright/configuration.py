"""The settings that take more than one line to work out."""

import os
import secrets
import ssl
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from filelock import FileLock

from labelwright import environment
from labelwright.errors import LabelwrightError

#: For libpq. Left alone, it takes minutes to give up on a silent server, and hours on a host that is gone.
POSTGRES_TIMEOUTS: dict[str, Any] = {
    "connect_timeout": 10,
    "keepalives_idle": 30,
    "keepalives_interval": 10,
    "keepalives_count": 3,
}


def secret_key(home: Path) -> str:
    if given := environment.text("LABELWRIGHT_SECRET_KEY"):
        return given
    path = home / "secret-key"
    with FileLock(home / "secret-key.lock"):
        if not path.exists() or not path.stat().st_size:
            with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "w") as file:
                file.write(secrets.token_urlsafe(50))
        return path.read_text("ascii").strip()


def database(home: Path) -> dict[str, Any]:
    url = environment.text("DATABASE_URL")
    if not url:
        return _sqlite(home / "labelwright.sqlite3")
    # These messages leave the URL out, since it may hold a password.
    if url.partition("://")[0] not in {"postgres", "postgresql", "sqlite"}:
        raise LabelwrightError("DATABASE_URL must start with postgresql:// or sqlite://.")
    try:
        config: dict[str, Any] = dict(dj_database_url.parse(url, conn_max_age=60, conn_health_checks=True))
    except ValueError as error:
        raise LabelwrightError(
            "DATABASE_URL is not a valid URL. Percent-encode any special characters in its password."
        ) from error
    if url.startswith("sqlite"):
        return _sqlite(Path(str(config["NAME"])))
    return config | {"OPTIONS": POSTGRES_TIMEOUTS | config.get("OPTIONS", {})}


def _sqlite(path: Path) -> dict[str, Any]:
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": environment.private_database(path),
        "CONN_MAX_AGE": 60,
        # A deferred transaction that starts to write fails at once when another writer is active;
        # an immediate one waits its turn.
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            "init_command": "PRAGMA journal_mode=WAL",
        },
    }


def broker_url(home: Path) -> str:
    url = environment.text("LABELWRIGHT_BROKER_URL")
    if not url:
        # Its own file: the broker takes the write lock at every poll.
        return f"sqla+sqlite:///{environment.private_database(home / 'broker.sqlite3')}"
    if url.partition("://")[0] not in {"redis", "rediss", "amqp", "amqps"}:
        raise LabelwrightError(
            "LABELWRIGHT_BROKER_URL must start with redis://, rediss://, amqp:// or amqps://."
        )
    return url


def broker_tls(url: str) -> dict[str, Any] | None:
    """Left alone, Celery takes any certificate from Redis, and one for any name from RabbitMQ."""
    if url.startswith("rediss:"):
        return {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
    if url.startswith("amqps:"):
        return {"cert_reqs": ssl.CERT_REQUIRED, "server_hostname": urlsplit(url).hostname}
    return None


def public_origin() -> str:
    """Where browsers reach the site, when that is not loopback; else the empty string."""
    url = environment.text("LABELWRIGHT_URL")
    if not url:
        return ""
    parts = urlsplit(url)
    if parts.scheme not in {"http", "https"} or not parts.hostname or parts.path.strip("/"):
        raise environment.BadSetting("LABELWRIGHT_URL", "an address such as https://labels.example.org")
    return f"{parts.scheme}://{parts.netloc}"


def bundled_folder(name: str) -> Path:
    """`templates` or `static`: inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).resolve().parent
    return package / name if (package / name).is_dir() else package.parent / name
