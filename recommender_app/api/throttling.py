"""Counts requests in the worker's memory. A cache would store addresses, and could be slow or down."""

import time
from collections import Counter

from django.http import HttpRequest

from recommender_app.conf import conf
from recommender_app.tracking.clients import client_of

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
        requests, client = self._requests, client_of(request)
        requests[client] += 1
        return 60 - second if requests[client] > rate else 0
