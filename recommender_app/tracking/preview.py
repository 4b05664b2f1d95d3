"""The pass that lets a webmaster's browser see the box while visitors do not."""

import time

from recommender_app.signing import signer, verified

COOKIE = "kijkook_preview"
SECONDS = 7 * 86_400
PURPOSE = "preview"


def new_preview_pass() -> str:
    return signer(PURPOSE).sign(str(int(time.time()) + SECONDS))


def is_preview_pass(token: str) -> bool:
    return int(verified(PURPOSE, token) or 0) > time.time()
