"""The pass that lets a webmaster's browser see the box while visitors do not."""

import time

from recommender_app.signing import seal, unseal

COOKIE = "kijkook_preview"
SECONDS = 7 * 86_400
PURPOSE = "preview 1"


def new_preview_pass() -> str:
    return seal(PURPOSE, b"%d" % (time.time() + SECONDS))


def is_preview_pass(token: str) -> bool:
    return bool(token) and int(unseal(PURPOSE, token) or 0) > time.time()
