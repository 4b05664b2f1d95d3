"""The host site under a strict policy from the package django-csp."""

from csp.constants import NONCE, SELF, STRICT_DYNAMIC

from tests.host.settings import *  # noqa: F403
from tests.host.settings import MIDDLEWARE

MIDDLEWARE = [*MIDDLEWARE, "csp.middleware.CSPMiddleware"]
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {"script-src": [NONCE, STRICT_DYNAMIC], "style-src": [NONCE], "connect-src": [SELF]}
}
