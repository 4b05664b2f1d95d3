"""Django's development server, in a thread, so that the same process can crawl it."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
from django.core.wsgi import get_wsgi_application


class Handler(WSGIRequestHandler):
    # Headers and body are sent apart, which otherwise stalls each kept-alive request for 40 ms.
    disable_nagle_algorithm = True


def listen(port: int) -> ThreadedWSGIServer:
    """Claim the port without answering yet. Raises OSError if it is taken."""
    return ThreadedWSGIServer(("127.0.0.1", port), Handler)


@contextmanager
def serving(server: ThreadedWSGIServer) -> Iterator[None]:
    server.set_app(get_wsgi_application())
    Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield
    finally:
        server.shutdown()
