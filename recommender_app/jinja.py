"""The tag for Jinja2: add this extension, and write {{ recommendation_box() }}."""

from typing import Any

from jinja2 import Environment, is_undefined, pass_context
from jinja2.ext import Extension
from jinja2.runtime import Context

from recommender_app.serving.tag import tag_html


@pass_context
def recommendation_box(context: Context, *arguments: Any, **options: Any) -> str:
    defined = {name: value for name, value in options.items() if not is_undefined(value)}
    return tag_html(context.get("request"), *arguments, **defined)


class RecommenderExtension(Extension):
    def __init__(self, environment: Environment) -> None:
        super().__init__(environment)
        environment.globals["recommendation_box"] = recommendation_box
