"""What the tag writes, in either template language."""

from typing import Any

from django.http import HttpRequest
from django.utils.safestring import SafeString
from django.utils.translation import get_language

from recommender_app.conf import cached_per_settings, conf
from recommender_app.runtime.worker import worker
from recommender_app.serving import assets, inline, slots
from recommender_app.serving.box import Box

_box = cached_per_settings(256)(Box.of)


def tag_html(request: HttpRequest | None, *arguments: Any, **options: Any) -> SafeString:
    """Takes the arguments of `Box.of`."""
    with worker().faults.contained("writing the tag"):
        if not isinstance(options.get("only") or "", str):
            options["only"] = tuple(options["only"])
        is_plain = all(isinstance(one, str | int | tuple | None) for one in (*arguments, *options.values()))
        box = (_box if is_plain else Box.of)(*arguments, language=get_language(), **options)
        assets.make_nonce(request)
        return SafeString(inline.marker(box) if conf().DELIVERY == "inline" else slots.markup(request, box))
    return SafeString()
