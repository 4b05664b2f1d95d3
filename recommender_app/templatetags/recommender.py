from django import template
from django.utils.safestring import SafeString

from recommender_app.serving.box import DEFAULT_TEMPLATE
from recommender_app.serving.tag import tag_html

register = template.Library()


@register.simple_tag(takes_context=True)
def recommendation_box(
    context: template.Context, count: int = 3, heading: str | None = None, template: str = DEFAULT_TEMPLATE
) -> SafeString:
    """The see-also box. With count=0 the view is recorded and nothing is shown."""
    return tag_html(getattr(context, "request", None) or context.get("request"), count, heading, template)
