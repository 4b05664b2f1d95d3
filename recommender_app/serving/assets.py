"""The elements that load our stylesheet and script, also under a content security policy."""

from django.conf import settings
from django.http import HttpRequest
from django.templatetags.static import static
from django.urls import get_script_prefix, reverse
from django.utils.html import format_html

from recommender_app.conf import cached_per_settings

# Django's own, and django-csp's from version 4.
POLICIES = (
    "SECURE_CSP",
    "SECURE_CSP_REPORT_ONLY",
    "CONTENT_SECURITY_POLICY",
    "CONTENT_SECURITY_POLICY_REPORT_ONLY",
)


def stylesheet(request: HttpRequest | None) -> str:
    return f"{_stylesheet(get_script_prefix())}{_nonce_attribute(request)}>"


def script(request: HttpRequest | None) -> str:
    return f"{_script(get_script_prefix())}{_nonce_attribute(request)}></script>"


def make_nonce(request: HttpRequest | None) -> None:
    """Reading a nonce makes it, so only where the policy has one: the pages of other sites must not differ.

    This has to happen while the page is rendered, before the policy's header is written.
    """
    if _policy_has_nonce():
        str(getattr(request, "csp_nonce", getattr(request, "_csp_nonce", "")))  # django-csp's, or Django's


def _nonce_attribute(request: HttpRequest | None) -> str:
    nonce = getattr(request, "_csp_nonce", None)  # both keep it here, and it is false until it is made
    return format_html(' nonce="{}"', str(nonce)) if nonce else ""


@cached_per_settings()
def _policy_has_nonce() -> bool:
    policies = [getattr(settings, name, None) for name in POLICIES]
    return "nonce" in repr(policies).lower() or bool(getattr(settings, "CSP_INCLUDE_NONCE_IN", None))


@cached_per_settings(8)
def _stylesheet(script_prefix: str) -> str:
    """The address of a static file may depend on where the site is mounted."""
    return format_html('<link rel="stylesheet" href="{}"', static("recommender_app/tips.css"))


@cached_per_settings(8)
def _script(script_prefix: str) -> str:
    addresses = static("recommender_app/tips.js"), reverse("recommender_app:view")
    return format_html('<script src="{}" data-endpoint="{}" defer', *addresses)
