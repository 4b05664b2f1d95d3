"""A view that takes nothing from the project's REST_FRAMEWORK setting."""

import json
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from django.apps import apps
from django.http import UnreadablePostError
from django.utils.module_loading import import_string
from rest_framework import exceptions, status
from rest_framework.authentication import BaseAuthentication
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer, ListField
from rest_framework.settings import APISettings
from rest_framework.views import APIView, exception_handler

from recommender_app.conf import conf

LARGEST_BODY = 5 * 2**20


class Operation(NamedTuple):
    """What one method takes and gives. Validation and the OpenAPI schema both read this."""

    summary: str
    takes: "BaseSerializer[Any] | None"  # the query of a GET, and otherwise the body
    gives: "BaseSerializer[Any] | None"
    permissions: Sequence[str] = ()
    status: int = 200


class TooLarge(exceptions.APIException):
    status_code = status.HTTP_413_REQUEST_ENTITY_TOO_LARGE


class Renderer(JSONRenderer):
    ensure_ascii = compact = strict = True


class Parser(BaseParser):
    """Reads any content type as JSON: a browser sends text/plain to another origin without a preflight."""

    media_type = "*/*"

    def parse(self, stream: Any, media_type: str | None = None, parser_context: Any = None) -> Any:
        limit = parser_context["view"].largest_body
        try:
            if len(body := stream.read(limit + 1)) > limit:
                raise TooLarge(f"The body is over the limit of {limit:,} bytes.")
            return json.loads(body)
        except (ValueError, RecursionError, UnreadablePostError) as error:
            raise exceptions.ParseError(f"The body is not JSON: {error}") from None


class AlwaysJson(BaseContentNegotiation):
    def select_parser(self, request: Request, parsers: Any) -> Any:
        return parsers[0]

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


class Endpoint(APIView):
    operations: dict[str, Operation] = {}
    largest_body = LARGEST_BODY
    renderer_classes = [Renderer]
    parser_classes = [Parser]
    permission_classes = throttle_classes = ()
    content_negotiation_class: Any = AlwaysJson
    metadata_class = versioning_class = None
    schema = None  # which keeps us out of the project's own schema
    settings = APISettings({"EXCEPTION_HANDLER": "recommender_app.api.base.answer_error"})

    def get_authenticators(self) -> list[BaseAuthentication]:
        return [import_string(path)() for path in authentication_classes()]

    def check_permissions(self, request: Request) -> None:
        operation = self.operations.get("get" if request.method == "HEAD" else str(request.method).lower())
        needed = [f"recommender_app.{name}" for name in operation.permissions] if operation else []
        if needed and not (request.successful_authenticator and request.user.has_perms(needed)):
            self.permission_denied(request, f"This takes the permission {' and '.join(needed)}.")

    def given(self, request: Request) -> Any:
        """The valid input. Each serializer is made once, which takes longer than using it."""
        is_query = request.method in ("GET", "HEAD")
        serializer = self.operations["get" if is_query else str(request.method).lower()].takes
        data = _query_of(request, serializer) if is_query else request.data
        if not is_query and not data and "HTTP_TRANSFER_ENCODING" in request.META:
            raise exceptions.ParseError("Send the body with a Content-Length, and not in chunks.")
        if not serializer or not isinstance(data, dict):
            raise exceptions.ParseError("The body must be a JSON object.")
        return serializer.run_validation(dict(data))


def _query_of(request: Request, serializer: Any) -> dict[str, Any]:
    """A parameter that is a list may be repeated. Of any other, the last one holds."""
    return {
        name: values if isinstance(serializer.fields.get(name), ListField) else values[-1]
        for name, values in request.query_params.lists()
    }


def authentication_classes() -> Sequence[str]:
    """Passwords are not among the defaults: they would bypass a project's second factor and lockouts."""
    if (chosen := conf().API_AUTHENTICATION) is not None:
        return chosen
    kinds = ["Token", "Session"] if apps.is_installed("rest_framework.authtoken") else ["Session"]
    return [f"rest_framework.authentication.{kind}Authentication" for kind in kinds]


def answer_error(error: Exception, context: Any) -> Response | None:
    """Every error has a `detail`. Bad input also has `invalid`: the messages by the path of each field."""
    response = exception_handler(error, context)
    if response is not None and isinstance(error, exceptions.ValidationError):
        fields = dict(_flattened(error.detail))
        response.data = {
            "detail": " ".join(f"{name}: {text}" for name, text in islice(fields.items(), 3)),
            "invalid": fields,
        }
    return response


def _flattened(detail: Any, *path: object) -> Iterator[tuple[str, str]]:
    if isinstance(detail, list) and detail and all(isinstance(one, str) for one in detail):
        yield ".".join(map(str, path)), " ".join(detail)
    elif isinstance(detail, str):
        yield ".".join(map(str, path)), detail
    else:
        for key, part in detail.items() if isinstance(detail, dict) else enumerate(detail):
            yield from _flattened(part, *path, key)
