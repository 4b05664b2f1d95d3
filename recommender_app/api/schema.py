"""The OpenAPI document, made from the endpoints' own operations."""

from typing import Any

from django.conf import settings
from django.urls import get_resolver, reverse
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.schemas.openapi import AutoSchema

from recommender_app.api import shapes
from recommender_app.api.base import Operation
from recommender_app.api.public import Public
from recommender_app.api.public_shapes import Patterns

ERRORS = {
    400: "The input is not valid",
    401: "Credentials are needed",
    403: "Not allowed",
    404: "There is no such thing",
    413: "The body is too large",
    429: "Too many requests",
}


class Schema(Public):
    def get(self, request: Request) -> Response:
        return Response(document(reverse("recommender_app:api:schema").removesuffix("/schema/")))


def document(base: str) -> dict[str, Any]:
    paths = {}
    for pattern in get_resolver("recommender_app.api.urls").url_patterns:
        route, view = str(pattern.pattern), pattern.callback.cls  # type: ignore[union-attr]
        if view.operations:
            paths["/" + route.replace("<id>", "{id}")] = {
                method: _operation(f"{method}{view.__name__}", method, "<id>" in route, operation)
                for method, operation in view.operations.items()
            }
    return {
        "openapi": "3.0.3",
        "info": {"title": "Kijk ook", "version": "1"},
        "servers": [{"url": base}],
        "paths": paths,
        "components": {
            "schemas": {"Error": _schema(shapes.Error())},
            "securitySchemes": {
                "token": {"type": "apiKey", "in": "header", "name": "Authorization"},
                "session": {"type": "apiKey", "in": "cookie", "name": settings.SESSION_COOKIE_NAME},
            },
        },
    }


def _operation(name: str, method: str, has_id: bool, operation: Operation) -> dict[str, Any]:
    error = _json({"$ref": "#/components/schemas/Error"})
    success = {"description": "Done"} | (_json(_schema(operation.gives)) if operation.gives else {})
    parameters = [{"name": "id", "in": "path", "required": True, "schema": {"type": "integer", "minimum": 0}}]
    described: dict[str, Any] = {
        "operationId": name,
        "summary": operation.summary,
        "description": f"Permissions: {', '.join(operation.permissions) or 'none'}.",
        "security": [{"token": []}, {"session": []}] if operation.permissions else [],
        "parameters": parameters if has_id else [],
        "responses": {str(operation.status): success}
        | {str(status): {"description": meaning} | error for status, meaning in ERRORS.items()}
        | {"414": {"description": "The address is over the web server's own limit"}},
    }
    if operation.takes and method == "get":
        query = _schema(operation.takes)
        described["parameters"] += [
            {"name": field, "in": "query", "required": field in query.get("required", ()), "schema": schema}
            for field, schema in query["properties"].items()
        ]
    elif operation.takes:
        described["requestBody"] = {"required": True} | _json(_schema(operation.takes))
    return described


class Mapper(AutoSchema):
    def map_field(self, field: Any) -> Any:
        schema = super().map_field(field)
        if isinstance(field, Patterns):
            return {"anyOf": [schema, {"type": "string", "nullable": True}]}
        return schema


def _schema(serializer: Any) -> dict[str, Any]:
    return dict(Mapper().map_serializer(serializer))


def _json(schema: dict[str, Any]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": schema}}}
