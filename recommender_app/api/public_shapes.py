"""What the endpoints that need no account take and give."""

from typing import Any

from rest_framework import ISO_8601, serializers

from recommender_app.api.shapes import MaybeText, Shape, address, string
from recommender_app.engine.model import MOST_TIPS
from recommender_app.engine.strategies import BUILT_IN
from recommender_app.serving.box import LAYOUTS, LONGEST_NAME, MOST_BOXES, Box
from recommender_app.serving.query import LONGEST_PATTERN, MOST_PATTERNS, MOST_SEARCHES, Selection
from recommender_app.store.path_index import needs_search
from recommender_app.store.strategies import known_names, problem_with

LONGEST_TEXT = 500
MOST_DAYS = 100_000
OPTIONAL: dict[str, Any] = {"required": False, "allow_null": True}
TAG_OPTIONS = {
    "count",
    "heading",
    "name",
    "layout",
    "strategy",
    "only",
    "section",
    "max_age_days",
    "anywhere",
}


class Patterns(serializers.ListField):
    """A list of patterns, or text with spaces between them."""

    def to_internal_value(self, data: Any) -> list[str]:
        texts = super().to_internal_value([data] if isinstance(data, str) else data)
        return " ".join(texts).split()


def consent() -> serializers.BooleanField:
    return serializers.BooleanField(allow_null=True, default=None, help_text="Overrules the CONSENT setting")


class Options(Shape):
    """Those of the tag. What is left out or null gets the tag's default."""

    count = serializers.IntegerField(min_value=0, max_value=MOST_TIPS, help_text="By default 3", **OPTIONAL)
    heading = string(max_length=LONGEST_TEXT, help_text="Empty for none", **OPTIONAL)
    name = string(max_length=LONGEST_NAME, help_text="Boxes with different names share no tip", **OPTIONAL)
    layout = string(help_text=f"Of the HTML: {' or '.join(LAYOUTS)}", **OPTIONAL)
    strategy = string(help_text=f"{', '.join(BUILT_IN)}, or one that the settings name", **OPTIONAL)
    only = Patterns(
        child=string(max_length=MOST_PATTERNS * LONGEST_PATTERN),
        max_length=MOST_PATTERNS,
        required=False,
        allow_null=True,
        help_text="Patterns such as /blog/*, of which a tip must match one",
    )
    section = string(max_length=LONGEST_TEXT, help_text='A section\'s name, or "same"', **OPTIONAL)
    max_age_days = serializers.IntegerField(min_value=0, max_value=MOST_DAYS, **OPTIONAL)
    anywhere = serializers.BooleanField(help_text="Also give tips where the address is no page", **OPTIONAL)

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        if isinstance(data, dict) and "template" in data:
            raise serializers.ValidationError({"template": "Only the site's own tag can name a template."})
        given = super().to_internal_value(data)
        for name in TAG_OPTIONS.intersection(given):
            if given[name] is None:
                del given[name]
                continue
            try:
                Box.of(**{name: given[name]})
            except ValueError as error:
                raise serializers.ValidationError({name: str(error)}) from None
        return dict(given)

    def validate_strategy(self, name: str | None) -> str | None:
        """Any other name would import code, or set options, at a stranger's word."""
        if name and (name not in known_names() or problem_with(name)):
            raise serializers.ValidationError(
                f"Choose {', '.join(BUILT_IN)}, or a strategy that the settings name, without options."
            )
        return name


class ViewOptions(Options):
    seen = serializers.BooleanField(required=False, help_text="False if the box is not yet in view")


class TipsQuery(Options):
    url = address()
    language = MaybeText(35, help_text="Of the heading and the reasons. By default LANGUAGE_CODE")
    html = serializers.BooleanField(default=False, help_text="Also give each box as HTML")


class ViewReport(TipsQuery, ViewOptions):
    boxes = serializers.ListField(
        child=ViewOptions(),
        max_length=MOST_BOXES,
        required=False,
        help_text="Several boxes. Options outside this list hold for each box that does not set them",
    )
    trail = MaybeText(1000, help_text="From the previous answer. Empty at the start of a session")
    id = MaybeText(100, help_text="Random. Lets a session's first view count once if it is sent twice")
    referrer = MaybeText(help_text="The address of the previous page")
    link = serializers.BooleanField(default=True, help_text="False after a reload or the back button")
    error = serializers.BooleanField(default=False, help_text="True on an error page, whatever its address")
    consent = consent()

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        """Each search reads all paths of the site, so a request gets no more of them than one box."""
        searches: set[str] = set()
        for place, box in enumerate(given.get("boxes", ())):
            searches.update(filter(needs_search, Selection.of(only=(given | box).get("only")).only))
            if len(searches) > MOST_SEARCHES:
                cause = f"All boxes together take at most {MOST_SEARCHES} patterns with a * before their end."
                raise serializers.ValidationError({f"boxes.{place}.only": cause})
        return given


class ImpressionReport(Shape):
    view = serializers.CharField(help_text="From the answer of views/")
    seen = serializers.ListField(
        child=string(max_length=LONGEST_NAME),
        max_length=MOST_BOXES,
        default=list,
        help_text='The names of boxes that came into view. A box without a name is ""',
    )
    clicked = serializers.ListField(
        child=address(), max_length=MOST_BOXES * MOST_TIPS, default=list, help_text="The addresses of tips"
    )
    consent = consent()


class Tip(Shape):
    url = string(help_text="A path on the same site")
    title = string()
    reason = string()
    summary = string()
    image = string(help_text="A path on the same site, an address elsewhere, or empty")
    date = serializers.DateField(format=ISO_8601, allow_null=True)
    section = string()
    extra = serializers.DictField(child=string())


class OneBox(Shape):
    heading = string()
    tips = Tip(many=True)
    html = string(required=False, help_text="If it was asked for. Empty if there are no tips")


class NamedBox(OneBox):
    name = string()


class Recorded(Shape):
    recorded = serializers.BooleanField(help_text="False for a bot, and without consent")


class View(OneBox):
    boxes = NamedBox(many=True, required=False, help_text="If they were asked for, in the same order")
    trail = string(help_text="Send this with the session's next view")
    recorded = serializers.BooleanField(help_text="False for a bot, without consent, and for an unknown page")
    view = string(required=False, help_text="For impressions/. Only if tips were recorded")
