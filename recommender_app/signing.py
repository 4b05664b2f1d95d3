"""Signs the small values that travel through a browser. Several times faster than django.core.signing."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from hashlib import blake2b
from hmac import compare_digest

from django.utils.crypto import salted_hmac

from recommender_app.conf import cached_per_settings

SIGNATURE_BYTES = 16


def seal(purpose: str, payload: bytes) -> str:
    return urlsafe_b64encode(_signature(purpose, payload) + payload).rstrip(b"=").decode()


def unseal(purpose: str, token: str) -> bytes | None:
    """The payload, or None if the token was not sealed for this purpose with the current SECRET_KEY."""
    try:
        data = urlsafe_b64decode(token + "==")
    except ValueError:
        return None
    signature, payload = data[:SIGNATURE_BYTES], data[SIGNATURE_BYTES:]
    return payload if compare_digest(signature, _signature(purpose, payload)) else None


def _signature(purpose: str, payload: bytes) -> bytes:
    signer = _signer(purpose).copy()
    signer.update(payload)
    return signer.digest()


@cached_per_settings(16)
def _signer(purpose: str) -> blake2b:
    key = salted_hmac("recommender_app", purpose, algorithm="sha256").digest()
    return blake2b(key=key, digest_size=SIGNATURE_BYTES)
