"""Buckets and servers that need more than rclone's defaults, on two versions of it."""

import gzip
import http.client
import os
import re
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import pytest

from cluster import run, tool_folder
from serving import CLEAN, DRIFTING, LOOPBACK, Service
from storage import Minio, Vsftpd, require

pytestmark = pytest.mark.one_version

ARCHIVED = (b'<?xml version="1.0"?><Error><Code>InvalidObjectState</Code>'
            b"<Message>Not for this storage class</Message></Error>")


@pytest.fixture(params=["the system's", "1.69"])
def rclone(request: pytest.FixtureRequest, service: Service) -> tuple[int, ...]:
    """Chooses the program's rclone, and gives its version."""
    path = os.environ["PATH"]
    if request.param == "1.69":
        require((folder := tool_folder("rclone169") / "bin").exists(), "rclone 1.69")
        path = service.env["PATH"] = f"{folder}:{path}"
    version = re.findall(r"v(\d+)\.(\d+)", run("rclone", "version", env={"PATH": path}).stdout)
    return tuple(map(int, version[0]))


class Front(ThreadingHTTPServer):
    """Before MinIO, it adds what MinIO lacks: Glacier, and Google's change to a header."""

    def __init__(self, minio: Minio) -> None:
        super().__init__(("127.0.0.1", 0), FrontHandler)
        self.minio = minio
        self.is_google = False
        self.settings = {**minio.settings, "endpoint": f"http://127.0.0.1:{self.server_port}"}


class FrontHandler(BaseHTTPRequestHandler):
    server: Front

    def do_GET(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        if self.server.is_google:
            headers["accept-encoding"] = f"{headers.get('accept-encoding', '')},gzip(gfe)"
        client = http.client.HTTPConnection("127.0.0.1", self.server.minio.port)
        client.request(self.command, self.path, headers=headers)
        reply = client.getresponse()
        status, body, kept = reply.status, reply.read(), reply.getheaders()
        client.close()
        if self.command == "GET" and "glacier" in self.path.split("?")[0]:
            status, body, kept = 403, ARCHIVED, []
        self.send_response_only(status)
        for name, value in kept:
            if name != "Transfer-Encoding":
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *arguments: Any) -> None:
        pass


@pytest.fixture
def front(minio: Minio) -> Iterator[Front]:
    with Front(minio) as made:
        threading.Thread(target=made.serve_forever, args=(0.02,)).start()
        yield made
        made.shutdown()


def test_a_bucket_with_kms(service, kms_minio, rclone):
    kms_minio.put({"a.json": DRIFTING, "b.json": CLEAN})
    service.add_connection("in", "minio", kms_minio.settings, kms_minio.credentials)
    assert service.poll("in") == "in: 2 new files, 1 with drift, 0 unreadable"


def test_google_needs_a_recent_rclone(service, minio, front, rclone):
    minio.put({"google/a.json": DRIFTING})
    front.is_google = True
    service.add_connection("in", "gcs", {**front.settings, "prefix": "google/"}, minio.credentials)
    if rclone >= (1, 63):
        assert service.poll("in") == "in: 1 new file, 1 with drift, 0 unreadable"
        return
    advice = "needs rclone 1.63 or later, and this is {}.{}".format(*rclone)
    assert advice in service.poll("in", code=2)
    front.is_google = False
    assert advice in service.run("connection", "test", "in", *LOOPBACK).stderr


def test_archived_objects_are_noted_once(service, minio, azurite, front, rclone):
    cold = f"cold {service.db.name}/"
    files = {**{f"{cold}glacier {n}.json": CLEAN for n in range(4)}, f"{cold}warm.json": CLEAN}
    minio.put(files)
    azurite.put(files)
    for name in list(files)[:-1]:
        azurite.archive(name)
    places = [("s3", front.settings, minio), ("azure", azurite.settings, azurite)]
    for kind, settings, store in places:
        service.add_connection(kind, kind, {**settings, "prefix": cold}, store.credentials)
        assert service.poll(kind) == f"{kind}: 5 new files, 0 with drift, 4 unreadable"
        assert service.poll(kind) == f"{kind}: 0 new files, 0 with drift, 0 unreadable"
    assert {error for _, _, error in service.files()} == {
        None, "the object is archived, and cannot be fetched"
    }
    assert service.db.value("SELECT sum(failures) FROM driftguard.connections") == 0


def test_objects_with_a_content_encoding(service, minio, azurite, rclone):
    files = {"encoded/a.json": gzip.compress(DRIFTING)}
    minio.put(files, "--header-upload", "Content-Encoding: gzip")
    azurite.put(files, {"x-ms-blob-content-encoding": "gzip"})
    for kind, store in [("s3", minio), ("minio", minio), ("gcs", minio), ("azure", azurite)]:
        settings = {**store.settings, "prefix": "encoded/"}
        service.add_connection(kind, kind, settings, store.credentials)
        assert service.poll(kind) == f"{kind}: 1 new file, 1 with drift, 0 unreadable"


@pytest.mark.parametrize("tls, settings", [
    ("explicit", []),
    ("implicit", ["implicit_ssl=YES"]),
], ids=["explicit", "implicit"])
def test_ftps_to_vsftpd(service, certificate, tmp_path, rclone, tls, settings):
    server = Vsftpd(tmp_path, certificate, *settings)
    server.put({"a.json": DRIFTING, "b.json": CLEAN.ljust(2**20), "deep/c.json": CLEAN})
    service.env["SSL_CERT_FILE"] = str(certificate)
    service.add_connection("in", "ftp", {**server.settings, "tls": tls}, server.credentials)
    server.start()
    try:
        assert service.poll("in") == "in: 3 new files, 1 with drift, 0 unreadable"
    finally:
        server.stop()


def test_ftps_to_a_server_that_has_only_tls_13(service, ftp, certificate):
    ftp.stop()
    ftp.env.update(CERTIFICATE=str(certificate), ONLY_TLS_13="yes")
    ftp.start()
    ftp.put({"a.json": CLEAN})
    service.env["SSL_CERT_FILE"] = str(certificate)
    service.add_connection("in", "ftp", {**ftp.settings, "tls": "explicit"}, ftp.credentials)
    assert service.poll("in") == "in: 1 new file, 0 with drift, 0 unreadable"
