"""What the settings give with nothing chosen: private files, checked certificates, and a modest HSTS."""

import os
import socket
import ssl
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest


def run(code, home, **settings):
    start = "from labelwright.serving.startup import *; start_django(); "
    environment = os.environ | {"LABELWRIGHT_HOME": str(home)} | settings
    command = [sys.executable, "-c", start + code]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, umask=0o022, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


_USE_EVERY_DATABASE = """
import io, os
from labeling.engine.counts import indexing
from labeling.engine.remote import cache
prepare_database()
prepare_broker()
cache.RequestCache("wiki").remember("question", "answer")
indexing.build_index([indexing.CorpusFile("notes.txt", lambda: io.BytesIO(b"Harbours such as Porto."))])
os._exit(0)  # Leaves the write-ahead log.
"""


def test_no_database_is_open_to_others_in_a_folder_that_is(tmp_path):
    def modes():
        run("pass" + _USE_EVERY_DATABASE, tmp_path)
        return {path.name: path.stat().st_mode & 0o777 for path in tmp_path.rglob("*.sqlite3*")}

    tmp_path.chmod(0o755)
    first = modes()
    assert {"labelwright.sqlite3", "labelwright.sqlite3-wal", "broker.sqlite3", "remote-1.sqlite3"} < {*first}
    assert set(first.values()) == {0o600}
    for path in [*tmp_path.glob("*.sqlite3*"), tmp_path / "indexes"]:  # As release 0.1.0 left them.
        path.chmod(0o755)
    assert set(modes().values()) == {0o600}
    assert ((tmp_path / "indexes").stat().st_mode & 0o777, tmp_path.stat().st_mode & 0o777) == (0o700, 0o755)


def test_https_is_required_of_our_host_alone(tmp_path):
    code = (
        "from django.test import Client; "
        "print(Client().get('/', secure=True, headers={'Host': 'example.org'})['Strict-Transport-Security'])"
    )
    assert run(code, tmp_path, LABELWRIGHT_URL="https://example.org") == "max-age=2592000\n"


def test_the_public_address_may_be_of_ipv6(tmp_path):
    code = (
        "from django.test import RequestFactory; "
        "print(RequestFactory().get('/', headers={'Host': '[2001:db8::1]:8000'}).get_host())"
    )
    assert run(code, tmp_path, LABELWRIGHT_URL="http://[2001:db8::1]:8000") == "[2001:db8::1]:8000\n"


def hears_a_request(listener, certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, certificate.with_suffix(".key"))
    with listener:
        connection, _address = listener.accept()
    try:
        with context.wrap_socket(connection, server_side=True) as secured:
            return bool(secured.recv(100))
    except OSError:
        return False


@pytest.mark.parametrize("scheme", ["rediss", "amqps"])
@pytest.mark.parametrize(
    ("name", "trusted", "accepted"),
    [("IP:127.0.0.1", True, True), ("IP:127.0.0.1", False, False), ("DNS:other.example.org", True, False)],
)
def test_a_broker_needs_a_trusted_certificate_for_its_name(tmp_path, scheme, name, trusted, accepted):
    certificate = tmp_path / "broker.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=broker -keyout broker.key -out broker.pem"
    arguments = [*command.split(), "-addext", f"subjectAltName={name}"]
    subprocess.run(arguments, cwd=tmp_path, capture_output=True, check=True)
    listener = socket.create_server(("127.0.0.1", 0))
    listener.settimeout(60)
    settings = {"LABELWRIGHT_BROKER_URL": f"{scheme}://127.0.0.1:{listener.getsockname()[1]}"}
    settings |= {"SSL_CERT_FILE": str(certificate)} if trusted else {}
    with ThreadPoolExecutor() as pool:
        heard = pool.submit(hears_a_request, listener, certificate)
        run("from labelwright.jobs import broker; broker.is_reachable()", tmp_path, **settings)
    assert heard.result() == accepted
