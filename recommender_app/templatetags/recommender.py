from typing import Any

from django import template
from django.utils.safestring import SafeString

from recommender_app.serving.tag import tag_html

register = template.Library()


@register.simple_tag(takes_context=True)
def recommendation_box(context: template.Context, *arguments: Any, **options: Any) -> SafeString:
    """The see-also box, with the options of `Box.of`. With count=0 only the view is recorded."""
    return tag_html(getattr(context, "request", None) or context.get("request"), *arguments, **options)
