"""The host site under a strict policy from Django itself, which has one from version 6."""

from django.utils.csp import CSP

from tests.host.settings import *  # noqa: F403
from tests.host.settings import MIDDLEWARE

MIDDLEWARE = [*MIDDLEWARE, "django.middleware.csp.ContentSecurityPolicyMiddleware"]
SECURE_CSP = {
    "script-src": [CSP.NONCE, CSP.STRICT_DYNAMIC],
    "style-src": [CSP.NONCE],
    "connect-src": [CSP.SELF],
}
