"""What the tag writes, in either template language."""

from django.http import HttpRequest
from django.utils.safestring import SafeString
from django.utils.translation import get_language

from recommender_app.conf import conf
from recommender_app.engine.model import MOST_TIPS
from recommender_app.runtime.worker import worker
from recommender_app.serving import inline, script
from recommender_app.serving.box import Box
from recommender_app.serving.handing_in import handed_token
from recommender_app.serving.requests import address_of


def tag_html(request: HttpRequest | None, count: int, heading: str | None, template: str) -> SafeString:
    with worker().faults.contained("writing the tag"):
        size = min(max(int(count), 0), MOST_TIPS)
        # Joining drops the "safe" mark of a literal, which the signed copy cannot carry.
        box = Box(
            size, None if heading is None else "".join([str(heading), ""]), str(template) + "", get_language()
        )
        if conf().DELIVERY == "inline":
            return SafeString(inline.marker(box))
        if not request:
            return SafeString(script.markup(box, None))
        return SafeString(script.markup(box, address_of(request), handed_token(request)))
    return SafeString()
