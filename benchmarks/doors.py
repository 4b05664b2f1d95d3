"""Calls Django's WSGI and ASGI handlers as a server would, and times only them."""

import asyncio
import json
import re
import secrets
import time
from io import BytesIO
from typing import Any, NamedTuple
from urllib.parse import unquote

from django.conf import settings
from django.core.handlers.asgi import ASGIHandler
from django.core.handlers.wsgi import WSGIHandler

BROWSER = (
    "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36"
)
HEADERS = {"host": "example.org", "user-agent": BROWSER, "sec-fetch-site": "same-origin"}


class Answer(NamedTuple):
    seconds: float
    cookie: str
    body: bytes


class Wsgi:
    def __init__(self, middleware: list[str]) -> None:
        settings.MIDDLEWARE = middleware
        self.handler = WSGIHandler()

    def __call__(self, path: str, headers: dict[str, str], body: bytes = b"") -> Answer:
        environ = {
            f"HTTP_{name.upper().replace('-', '_')}": value for name, value in (HEADERS | headers).items()
        }
        path, _, environ["QUERY_STRING"] = path.partition("?")
        stream = {"wsgi.input": BytesIO(body), "wsgi.url_scheme": "http"}
        environ |= {"REQUEST_METHOD": "POST" if body else "GET", "PATH_INFO": unquote(path, "latin-1")}
        environ |= {"CONTENT_LENGTH": str(len(body)), "CONTENT_TYPE": "application/json" if body else ""}
        request: dict[str, Any] = {**environ, **stream, "REMOTE_ADDR": "192.0.2.1"}
        sent: list[Any] = []
        start_response: Any = lambda *arguments: sent.extend(arguments)  # noqa: E731
        start = time.perf_counter()
        response: Any = self.handler(request, start_response)
        content = b"".join(response)
        response.close()
        seconds = time.perf_counter() - start
        assert sent[0] == "200 OK", sent
        return Answer(seconds, dict(sent[1]).get("Set-Cookie", "").split(";")[0], content)


class Asgi:
    def __init__(self, middleware: list[str]) -> None:
        settings.MIDDLEWARE = middleware
        self.handler, self.loop = ASGIHandler(), asyncio.new_event_loop()

    def __call__(self, path: str, headers: dict[str, str], body: bytes = b"") -> Answer:
        headers = HEADERS | headers | {"content-length": str(len(body)), "content-type": "application/json"}
        scope = {
            "type": "http",
            "method": "POST" if body else "GET",
            "path": unquote(path),
            "client": ("192.0.2.1", 50000),
            "headers": [(name.encode(), value.encode()) for name, value in headers.items()],
        }
        return self.loop.run_until_complete(self._answer(scope, body))

    async def _answer(self, scope: Any, body: bytes) -> Answer:
        incoming: asyncio.Queue[Any] = asyncio.Queue()
        outgoing: asyncio.Queue[Any] = asyncio.Queue()
        incoming.put_nowait({"type": "http.request", "body": body})
        start = time.perf_counter()
        await self.handler(scope, incoming.get, outgoing.put)
        seconds = time.perf_counter() - start
        head, content = outgoing.get_nowait(), outgoing.get_nowait()["body"]
        assert head["status"] == 200, head
        return Answer(seconds, dict(head["headers"]).get(b"Set-Cookie", b"").decode().split(";")[0], content)


def report_for(page: bytes, path: str, referrer: str, is_in_view: bool = True) -> bytes:
    """What the script would post for this HTML."""
    html = page.decode()
    report = {
        "id": secrets.token_hex(8),
        "url": path,
        "referrer": referrer,
        "link": True,
        "boxes": re.findall(r'data-box="([^"]*)"', html),
        "shown": re.findall(r'data-shown="([^"]*)"', html),
        "kept": False,
        "unseen": [] if is_in_view else [0],
        "handed": "".join(re.findall(r'data-handed="([^"]*)"', html)[:1]),
    }
    return json.dumps(report).encode()


def message_when_seen(first: bytes, answer: bytes) -> bytes:
    known = {name: value for name, value in json.loads(answer).items() if name != "boxes"}
    return json.dumps(json.loads(first) | known | {"kept": True, "unseen": []}).encode()
