"""Real storage servers on loopback: MinIO, Azurite, an SFTP server and two FTP servers."""

import base64
import hmac
import http.client
import importlib.util
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode
from xml.etree import ElementTree

import pytest

from cluster import Argument, run, tool_folder, wait_for

USER = "partner7"
PASSWORD = "open+sesame/é=42"


def require(found: object, what: str) -> None:
    if not found:
        pytest.skip(f'{what} is not installed: run "scripts/setup service"')


class Store:
    """A server that holds files, with what a connection needs to reach them."""

    settings: dict[str, Any]
    credentials: dict[str, str]
    wrong_credentials: dict[str, str]

    def __init__(self, folder: Path) -> None:
        require(shutil.which("rclone"), "rclone")
        self.folder = folder
        self.root = folder / "files"
        self.root.mkdir()
        self.env = {"PATH": os.environ["PATH"], "HOME": str(folder), "RCLONE_CONFIG": os.devnull}
        self.command: list[Argument] = []
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]

    def start(self) -> None:
        with open(self.folder / "log", "a") as log:
            self.process = subprocess.Popen(
                self.command, env=self.env, cwd=self.folder, stdout=log, stderr=log
            )
        wait_for(self._is_listening, type(self).__name__)

    def _is_listening(self) -> bool:
        assert self.process.poll() is None, (self.folder / "log").read_text()
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()

    def put(self, files: Mapping[str, bytes]) -> None:
        for name, contents in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(contents)


class Minio(Store):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        program = tool_folder("minio") / "bin/minio"
        require(program.exists(), "MinIO")
        secret = "minio+secret/42"
        self.settings = {"bucket_name": "drop", "endpoint": f"http://127.0.0.1:{self.port}"}
        self.credentials = {"access_key_id": USER, "secret_access_key": secret}
        self.wrong_credentials = {**self.credentials, "secret_access_key": "not-the-secret"}
        self.command = [program, "server", "--address", f"127.0.0.1:{self.port}", self.root]
        self.env.update(
            MINIO_ROOT_USER=USER, MINIO_ROOT_PASSWORD=secret, MINIO_UPDATE="off",
            MINIO_BROWSER="off", MINIO_CALLHOME_ENABLE="off", MINIO_DRIVE_SYNC="off",
            RCLONE_S3_PROVIDER="Minio", RCLONE_S3_ENDPOINT=self.settings["endpoint"],
            RCLONE_S3_ACCESS_KEY_ID=USER, RCLONE_S3_SECRET_ACCESS_KEY=secret,
        )

    def start(self) -> None:
        super().start()
        make = ("rclone", "mkdir", ":s3:drop")
        wait_for(lambda: run(*make, env=self.env, check=False).returncode == 0, "MinIO to be ready")

    def put(self, files: Mapping[str, bytes], *options: str) -> None:
        with tempfile.TemporaryDirectory(dir=self.folder) as staging:
            for name, contents in files.items():
                (Path(staging) / name).parent.mkdir(parents=True, exist_ok=True)
                (Path(staging) / name).write_bytes(contents)
            run("rclone", "copy", "--no-check-dest", "--s3-no-head", "--transfers=8", staging,
                ":s3:drop", "--ignore-checksum", *options, env=self.env)

    def session_that_cannot_read(self, pattern: str) -> dict[str, str]:
        """Temporary credentials, which may still list those keys."""
        policy = {"Version": "2012-10-17", "Statement": [
            {"Effect": "Allow", "Action": "s3:*", "Resource": "arn:aws:s3:::*"},
            {"Effect": "Deny", "Action": "s3:GetObject",
             "Resource": f"arn:aws:s3:::drop/{pattern}"},
        ]}
        form = {"Action": "AssumeRole", "Version": "2011-06-15", "Policy": json.dumps(policy)}
        reply = ElementTree.fromstring(run(
            "curl", "--fail", "--aws-sigv4", "aws:amz:us-east-1:sts", "--data", urlencode(form),
            "--user", ":".join(self.credentials.values()), self.settings["endpoint"] + "/",
        ).stdout)
        return {
            name: reply.findtext(".//{*}" + name.title().replace("_", ""), "")
            for name in [*self.credentials, "session_token"]
        }


class MinioWithKms(Minio):
    """It encrypts every object, as a bucket with SSE-KMS does."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.env.update(MINIO_KMS_SECRET_KEY="a-key:" + base64.b64encode(bytes(32)).decode(),
                        MINIO_KMS_AUTO_ENCRYPTION="on")


class Azurite(Store):
    ACCOUNT = "partners"

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        program = tool_folder("azurite") / "node_modules/.bin/azurite-blob"
        require(program.exists(), "Azurite")
        self.key = bytes(range(64))
        self.settings = {
            "account_name": self.ACCOUNT, "container": "drop",
            "endpoint": f"http://127.0.0.1:{self.port}/{self.ACCOUNT}",
        }
        self.credentials = {"account_key": base64.b64encode(self.key).decode()}
        self.wrong_credentials = {"account_key": base64.b64encode(bytes(64)).decode()}
        self.env["AZURITE_ACCOUNTS"] = f"{self.ACCOUNT}:{self.credentials['account_key']}"
        self.command = [
            program, "--blobHost", "127.0.0.1", "--blobPort", str(self.port), "--silent",
            "--inMemoryPersistence", "--disableTelemetry", "--skipApiVersionCheck",
        ]

    def sas(self, permissions: str) -> str:
        """An account SAS, such as the portal makes."""
        terms = {"sp": permissions, "ss": "b", "srt": "sco", "st": "", "se": "2999-01-01T00:00:00Z",
                 "sip": "", "spr": "", "sv": "2019-12-12"}
        signed = "\n".join([self.ACCOUNT, *terms.values(), ""]).encode()
        terms["sig"] = base64.b64encode(hmac.digest(self.key, signed, "sha256")).decode()
        return urlencode({name: value for name, value in terms.items() if value})

    def _send(self, path: str, query: str, body: bytes, headers: Mapping[str, str] = {}) -> None:
        client = http.client.HTTPConnection("127.0.0.1", self.port)
        client.request("PUT", f"/{self.ACCOUNT}/{quote(path)}?{query}{self.sas('rwc')}", body,
                       {"x-ms-blob-type": "BlockBlob", "Content-Type": "application/octet-stream",
                        **headers})
        response = client.getresponse()
        assert response.status in (200, 201), response.read()
        client.close()

    def start(self) -> None:
        super().start()
        self._send("drop", "restype=container&", b"")

    def put(self, files: Mapping[str, bytes], headers: Mapping[str, str] = {}) -> None:
        for name, contents in files.items():
            self._send(f"drop/{name}", "", contents, headers)

    def archive(self, name: str) -> None:
        self._send(f"drop/{name}", "comp=tier&", b"", {"x-ms-access-tier": "Archive"})


class FileServer(Store):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.settings = {"host": "127.0.0.1", "port": self.port}
        self.credentials = {"username": USER, "password": PASSWORD}
        self.wrong_credentials = {"username": USER, "password": "not-the-password"}


def make_ssh_key(path: Path, passphrase: str = "") -> str:
    """Returns the public key."""
    require(shutil.which("ssh-keygen"), "ssh-keygen")
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", passphrase, "-f", path)
    return path.with_suffix(".pub").read_text().strip()


class Sftp(FileServer):
    PASSPHRASE = "a passphrase"

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.user_key = folder / "user"
        make_ssh_key(self.user_key, self.PASSPHRASE)
        self.settings["host_key"] = make_ssh_key(folder / "host")
        self.command = [
            "rclone", "serve", "sftp", self.root, "--addr", f"127.0.0.1:{self.port}", "--read-only",
            "--key", folder / "host", "--authorized-keys", folder / "user.pub",
            "--dir-cache-time", "50ms",
        ]
        self.env.update(RCLONE_USER=USER, RCLONE_PASS=PASSWORD)


FTP_SERVER = """
import os
from pyftpdlib import authorizers, handlers, servers

handler = handlers.FTPHandler
if "CERTIFICATE" in os.environ:
    handler = handlers.TLS_FTPHandler
    handler.certfile = os.environ["CERTIFICATE"]
    handler.tls_control_required = handler.tls_data_required = True
if "ONLY_TLS_13" in os.environ:
    from OpenSSL import SSL
    handler.get_ssl_context().set_min_proto_version(SSL.TLS1_3_VERSION)
handler.auth_failed_timeout = 0
handler.authorizer = authorizers.DummyAuthorizer()
handler.authorizer.add_user(os.environ["FTP_USER"], os.environ["FTP_PASSWORD"], "files")
handler.authorizer.has_perm = lambda user, permission, path: "locked" not in path
servers.FTPServer(("127.0.0.1", int(os.environ["FTP_PORT"])), handler).serve_forever()
"""


class Ftp(FileServer):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        require(importlib.util.find_spec("pyftpdlib"), "pyftpdlib")
        self.command = [sys.executable, "-X", "utf8", "-c", FTP_SERVER]
        self.env.update(FTP_USER=USER, FTP_PASSWORD=PASSWORD, FTP_PORT=str(self.port))


class Vsftpd(FileServer):
    """Under TLS. Its user is anonymous, since any other would need an account on this machine."""

    def __init__(self, folder: Path, certificate: Path, *settings: str) -> None:
        super().__init__(folder)
        program = shutil.which("vsftpd", path="/usr/sbin:/usr/local/sbin")
        require(program, "vsftpd")
        self.credentials = {"username": "anonymous", "password": PASSWORD}
        (folder / "vsftpd.conf").write_text("\n".join([
            "listen=YES", "listen_address=127.0.0.1", f"listen_port={self.port}",
            "run_as_launching_user=YES", "anonymous_enable=YES", f"anon_root={self.root}",
            "ssl_enable=YES", f"rsa_cert_file={certificate}", "allow_anon_ssl=YES",
            "force_anon_logins_ssl=YES", "force_anon_data_ssl=YES", *settings, "",
        ]))
        self.command = [str(program), folder / "vsftpd.conf"]
