"""Signs the small values that travel through a browser. SECRET_KEY_FALLBACKS are honoured."""

from django.core.signing import BadSignature, Signer

from recommender_app.conf import cached_per_settings


@cached_per_settings(16)
def signer(purpose: str) -> Signer:
    return Signer(salt=f"recommender_app {purpose}")


def verified(purpose: str, token: str) -> str:
    """The value that was signed for this purpose. Empty for any other token."""
    try:
        return signer(purpose).unsign(token) if token and token.isascii() else ""
    except BadSignature:
        return ""
