"""Counts requests in the worker's memory. A cache would store addresses, and could be slow or down."""

import time
from collections import Counter
from functools import lru_cache
from ipaddress import ip_address

from django.http import HttpRequest

from recommender_app.conf import conf

MOST_CLIENTS = 100_000  # in one minute


class Throttle:
    def __init__(self) -> None:
        self._minute = 0
        self._requests: Counter[int] = Counter()

    def seconds_to_wait(self, request: HttpRequest) -> float:
        if (rate := conf().API_RATE) is None:
            return 0
        minute, second = divmod(time.monotonic(), 60)
        if minute != self._minute or len(self._requests) > MOST_CLIENTS:
            self._minute, self._requests = int(minute), Counter()
        requests, client = self._requests, _client(request)
        requests[client] += 1
        return 60 - second if requests[client] > rate else 0


def _client(request: HttpRequest) -> int:
    """The last public address on the way here. What stands before that, the client wrote itself."""
    hops = [
        *request.META.get("HTTP_X_FORWARDED_FOR", "").split(",")[-10:],
        request.META.get("REMOTE_ADDR") or "",
    ]
    return next(filter(None, map(_public, reversed(hops))), None) or hash(tuple(hops[-2:]))


@lru_cache(4096)
def _public(text: str) -> int | None:
    try:
        address = ip_address(text.strip())
    except ValueError:
        return None
    address = getattr(address, "ipv4_mapped", None) or address
    # One subscriber has a whole IPv6 network.
    return hash(int(address) >> (64 if address.version == 6 else 0)) if address.is_global else None
