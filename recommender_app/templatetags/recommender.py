from django import template
from django.utils.safestring import SafeString
from django.utils.translation import get_language

from recommender_app.conf import conf
from recommender_app.serving import inline, script, visits
from recommender_app.serving.box import DEFAULT_TEMPLATE, Box
from recommender_app.serving.handing_in import handed_token
from recommender_app.serving.worker import worker
from recommender_app.tracking.trail import MOST_TIPS

register = template.Library()


@register.simple_tag(takes_context=True)
def recommendation_box(
    context: template.Context, count: int = 3, heading: str | None = None, template: str = DEFAULT_TEMPLATE
) -> SafeString:
    """The see-also box. With count=0 the view is recorded and nothing is shown."""
    with worker().faults.contained("writing the tag"):
        size = min(max(int(count), 0), MOST_TIPS)
        # Adding a plain string drops the "safe" mark of a literal, which the signed copy cannot carry.
        box = Box(size, None if heading is None else str(heading) + "", str(template) + "", get_language())
        if conf().DELIVERY == "inline":
            return SafeString(inline.marker(box))
        request = getattr(context, "request", None) or context.get("request")
        if not request:
            return SafeString(script.markup(box, None))
        return SafeString(script.markup(box, visits.address_of(request), handed_token(request)))
    return SafeString()
