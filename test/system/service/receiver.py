"""A stand-in for Slack's incoming webhooks, and a receiver of signed webhooks.

Paths under /services/ act as Slack documents it: "ok" for a valid message, and 400 for one that is
past the limits of Block Kit. Other refusals are queued by the tests.
"""

import base64
import hmac
import json
import ssl
import threading
import time
from collections import defaultdict
from contextlib import suppress
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, NamedTuple

SLACK_PATH = "/services/T0/B0/s3cr3tSlackPath"

Refusal = tuple[int, str, dict[str, str]]
RATE_LIMITED: Refusal = (429, "rate_limited", {"Retry-After": "3"})
ARCHIVED: Refusal = (410, "channel_is_archived", {})
INVALID: Refusal = (400, "invalid_payload", {})
BROKEN: Refusal = (500, "rollup_error", {})


class Delivery(NamedTuple):
    path: str
    headers: Message
    body: bytes
    status: int
    at: float

    @property
    def message(self) -> dict[str, Any]:
        return json.loads(self.body)

    def is_signed_with(self, secret: str) -> bool:
        """Follows the Standard Webhooks specification."""
        prefix = f"{self.headers['webhook-id']}.{self.headers['webhook-timestamp']}."
        key = base64.b64decode(secret.removeprefix("whsec_"))
        digest = hmac.digest(key, prefix.encode() + self.body, "sha256")
        return self.headers["webhook-signature"] == "v1," + base64.b64encode(digest).decode()


def texts_of(payload: dict[str, Any]) -> list[tuple[dict[str, Any], int]]:
    """Each text object of a Slack message, with the most characters that it may have."""
    found = []
    for block in payload["blocks"]:
        if "text" in block:
            found.append((block["text"], {"header": 150, "section": 3000}[block["type"]]))
        found += [(field, 2000) for field in block.get("fields", [])]
    return found


def suits_slack(body: bytes) -> bool:
    try:
        payload = json.loads(body.decode())
        return (
            bool(payload["text"])
            and len(payload["blocks"]) <= 50
            and all("text" in b or 0 < len(b["fields"]) <= 10 for b in payload["blocks"])
            and all(0 < len(text["text"]) <= limit for text, limit in texts_of(payload))
        )
    except (ValueError, KeyError):
        return False


class Handler(BaseHTTPRequestHandler):
    server: "Receiver"

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        refusals = self.server.refusals[self.path] or self.server.refusals["*"]
        status, text, headers = refusals.pop(0) if refusals else (200, "ok", {})
        if self.path.startswith("/services/") and not suits_slack(body):
            status, text, headers = INVALID
        self.server.seen.append(Delivery(self.path, self.headers, body, status, time.monotonic()))
        if self.path == "/held":
            self.server.release.wait()
        with suppress(OSError):
            self.send_response(status)
            for name, value in {**headers, "Content-Length": str(len(text))}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(text.encode())

    do_GET = do_POST

    def log_message(self, *arguments: Any) -> None:
        pass


class Receiver(ThreadingHTTPServer):
    """Keeps every request. One to /held gets no reply until release is set."""

    def __init__(self, certificate: Path | None = None) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.scheme = "https" if certificate else "http"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        self.seen: list[Delivery] = []
        self.refusals: dict[str, list[Refusal]] = defaultdict(list)
        self.release = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,)).start()

    def url(self, path: str = "") -> str:
        return f"{self.scheme}://127.0.0.1:{self.server_port}{path}"

    def accepted(self, path: str) -> list[Delivery]:
        return [each for each in self.seen if each.path == path and each.status == 200]

    def close(self) -> None:
        self.release.set()
        self.shutdown()
        self.server_close()
