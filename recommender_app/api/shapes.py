"""The fields that all endpoints share, and what those with permissions take and give."""

from datetime import UTC, datetime
from typing import Any

from rest_framework import ISO_8601, serializers
from rest_framework.fields import empty

from recommender_app.catalogue.addresses import LONGEST_ADDRESS
from recommender_app.models import Job
from recommender_app.models.rules import STRONGEST_PUSH, WEAKEST_PUSH

MOST_PAGES = 500
MOST_LINKS = 5000
Shape = serializers.Serializer[Any]


def string(**options: Any) -> serializers.CharField:
    return serializers.CharField(allow_blank=True, trim_whitespace=False, **options)


class MaybeText(serializers.CharField):
    """Text for which null, or nothing, means empty."""

    def __init__(self, longest: int | None = None, **options: Any) -> None:
        super().__init__(
            max_length=longest,
            allow_blank=True,
            allow_null=True,
            trim_whitespace=False,
            default="",
            **options,
        )

    def run_validation(self, data: Any = empty) -> Any:
        return super().run_validation(data) or ""


def address() -> serializers.RegexField:
    return serializers.RegexField(
        r"^(/|https?://)",
        max_length=2 * LONGEST_ADDRESS,
        help_text="A path, or an address on one of the SITES",
        error_messages={"invalid": "Start with / or with https://."},
    )


class Moment(serializers.DateTimeField):
    input_formats = [ISO_8601]

    def to_representation(self, value: datetime) -> str:
        return value.astimezone(UTC).isoformat()


class Strength(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        if (value := super().to_internal_value(data)) != value:  # NaN is neither too small nor too large
            self.fail("invalid")
        return value


class Page(Shape):
    url = address()
    title = string()
    text = MaybeText()
    links = serializers.ListField(child=string(), max_length=MOST_LINKS, required=False, allow_null=True)
    section = MaybeText()
    language = MaybeText()
    summary = MaybeText()
    image = MaybeText()
    date = serializers.DateField(input_formats=[ISO_8601], allow_null=True, default=None)
    tip = serializers.BooleanField(allow_null=True, default=None, help_text="False keeps it out of boxes")
    extra = serializers.DictField(child=string(), required=False, allow_null=True)


class Pages(Shape):
    pages = serializers.ListField(child=Page(), max_length=MOST_PAGES)


class Addresses(Shape):
    urls = serializers.ListField(child=address(), max_length=MOST_PAGES)


class Changed(Shape):
    changed = serializers.IntegerField()


class NewPush(Shape):
    url = address()
    strength = Strength(min_value=WEAKEST_PUSH, max_value=STRONGEST_PUSH, default=3)
    starts = Moment(allow_null=True, default=None)
    ends = Moment(allow_null=True, default=None)


class Push(Shape):
    id = serializers.IntegerField()
    site = string(source="page.site")
    url = string(source="page.path")
    strength = serializers.FloatField()
    starts = Moment(allow_null=True)
    ends = Moment(allow_null=True)


class Pushes(Shape):
    pushes = Push(many=True)


class Period(Shape):
    days = serializers.IntegerField(min_value=1, max_value=365, default=30, help_text="Up to the newest view")


class Day(Shape):
    date = serializers.DateField(format=ISO_8601)
    views = serializers.IntegerField()
    sessions = serializers.IntegerField()
    boxes = serializers.IntegerField()
    clicks = serializers.IntegerField()


class TopTip(Shape):
    site = string(source="page.site")
    url = string(source="page.path")
    shown = serializers.IntegerField()
    clicks = serializers.IntegerField()


class BoxFigures(Shape):
    name = string()
    shown = serializers.IntegerField()
    seen = serializers.IntegerField(help_text="How often it came into view")
    clicks = serializers.IntegerField()


class Statistics(Shape):
    complete = serializers.BooleanField(help_text="False while some views wait for the count job")
    days = Day(many=True)
    boxes = BoxFigures(many=True)
    top_tips = TopTip(many=True)


class NewJob(Shape):
    kind = serializers.ChoiceField([kind for kind in Job.Kind.values if kind != Job.Kind.IMPORT])


class JobState(Shape):
    id = serializers.IntegerField()
    kind = string()
    status = serializers.ChoiceField(Job.Status.values)
    stage = string()
    done = serializers.IntegerField()
    total = serializers.IntegerField(allow_null=True)
    summary = string()


class Error(Shape):
    detail = string()
    invalid = serializers.DictField(child=string(), required=False)
