"""Tells apart where requests come from, without keeping an address."""

import re
from functools import lru_cache
from hashlib import blake2b
from ipaddress import ip_address
from typing import NamedTuple

from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from recommender_app.conf import cached_per_settings

LONGEST_HEADER = 400  # of X-Forwarded-For, whose end is the part that our own proxies wrote
WITH_PORT = re.compile(r"\[(.*)\](?::\d+)?|([\d.]+):\d+")


class Network(NamedTuple):
    prefix: bytes
    is_public: bool


def client_of(request: HttpRequest) -> int:
    """A keyed hash, the same in every worker. It must never reach the database."""
    meta = request.META
    return _client(meta.get("HTTP_X_FORWARDED_FOR", "")[-LONGEST_HEADER:], meta.get("REMOTE_ADDR") or "")


@cached_per_settings(4096)
def _client(forwarded: str, peer: str) -> int:
    """The last public address on the way here. What stands before that, the client wrote itself.

    On an intranet there is none, and it is the address that the nearest proxy saw.
    """
    hops = list(filter(None, map(_network, reversed(forwarded.split(",")[-10:]))))
    nearest = list(filter(None, [_network(peer)]))
    public = [network for network in nearest + hops if network.is_public]
    prefix = next((network.prefix for network in public + hops + nearest), b"")
    return int.from_bytes(blake2b(prefix, digest_size=7, key=_key()).digest()) + 1


@lru_cache(256)  # for the proxies, which every request names
def _network(text: str) -> Network | None:
    if match := WITH_PORT.fullmatch(text := text.strip()):
        text = match[1] or match[2]
    try:
        address = ip_address(text or "")
    except ValueError:
        return None
    address = getattr(address, "ipv4_mapped", None) or address
    return Network(address.packed[:8], address.is_global)  # one subscriber has a whole IPv6 /64


@cached_per_settings()
def _key() -> bytes:
    return salted_hmac("recommender_app client", "", algorithm="sha256").digest()
