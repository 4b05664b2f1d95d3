"""The endpoints that need no account. They take no query."""

import secrets
from time import time
from typing import Any

from django.conf import settings
from django.utils import translation
from rest_framework import exceptions
from rest_framework.request import Request
from rest_framework.response import Response

from recommender_app.api import shapes
from recommender_app.api.base import Endpoint, Operation
from recommender_app.api.throttling import Throttle
from recommender_app.catalogue.addresses import Address, has_own_query, hash63, parse, sites
from recommender_app.conf import cached_per_settings, conf
from recommender_app.runtime.worker import worker
from recommender_app.serving.box import Box
from recommender_app.serving.recommend import describe
from recommender_app.serving.requests import is_same_origin
from recommender_app.serving.script import LARGEST_MESSAGE
from recommender_app.serving.visit import Outcome, Visit, Visitor, answer_visit, impersonal
from recommender_app.tracking import trail as trails
from recommender_app.tracking.visitors import is_person, may_follow

CACHE_SECONDS = 60


@cached_per_settings()
def origins() -> dict[str, str]:
    """The site at each origin that gets CORS."""
    return {site.origin: site.name for site in sites().values() if conf().SITES}


@cached_per_settings()
def throttle() -> Throttle:
    return Throttle()


class Public(Endpoint):
    largest_body = LARGEST_MESSAGE

    def get_authenticators(self) -> list[Any]:
        return []

    def perform_authentication(self, request: Request) -> None:
        pass

    def check_throttles(self, request: Request) -> None:
        if seconds := throttle().seconds_to_wait(request._request):
            raise exceptions.Throttled(seconds)

    def options(self, request: Any, *args: Any, **kwargs: Any) -> Response:
        allowed = {"Methods": ", ".join(self.allowed_methods), "Headers": "Content-Type"}
        headers = {f"Access-Control-Allow-{name}": value for name, value in allowed.items()}
        return Response(status=204, headers=headers | {"Access-Control-Max-Age": "7200"})

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        if (origin := request._request.META.get("HTTP_ORIGIN")) in origins():
            response["Access-Control-Allow-Origin"] = origin
        response["Vary"] = "Origin"
        response.headers.setdefault("Cache-Control", "no-store")
        return super().finalize_response(request, response, *args, **kwargs)

    def address(self, request: Request, url: str) -> Address | None:
        """A path lies on the site that asks, or else on the first."""
        return parse(url, origins().get(request._request.META.get("HTTP_ORIGIN", "")))

    def page_address(self, request: Request, url: str) -> Address:
        if address := self.address(request, url):
            return address
        raise exceptions.ValidationError(
            {"url": "Neither a path that starts with / nor an address on one of the SITES."}
        )


class Tips(Public):
    operations = {"get": Operation("A page's impersonal tips", shapes.TipsQuery(), shapes.Box())}

    def get(self, request: Request) -> Response:
        given, outcome = self.given(request), Outcome()
        address = self.page_address(request, given["url"])
        with worker().faults.contained("answering the API"):
            if worker().serve():
                outcome = _impersonal(address, given)
        lifetime = f"public, max-age={CACHE_SECONDS}" if outcome.tips and outcome.tips[0] else "no-store"
        return Response(_box(outcome, given["language"]), headers={"Cache-Control": lifetime})


class Views(Public):
    operations = {
        "post": Operation(
            "Report a view, and get the visitor's tips", shapes.ViewReport(), shapes.PersonalBox()
        )
    }

    def post(self, request: Request) -> Response:
        origin = request._request.META.get("HTTP_ORIGIN")
        if origin and origin not in origins() and not is_same_origin(request._request):
            raise exceptions.PermissionDenied("Only pages on the SITES may report a view.")
        given, outcome = self.given(request), Outcome()
        address = self.page_address(request, given["url"])
        with worker().faults.contained("answering the API"):
            if worker().serve():
                outcome = self._answer(request, address, given)
        trail = given["trail"] if outcome.trail is None else outcome.trail
        return Response(_box(outcome, given["language"]) | {"trail": trail, "recorded": bool(outcome.row)})

    def _answer(self, request: Request, address: Address, given: dict[str, Any]) -> Outcome:
        known = worker().live.latest()
        page_id = known.page_id(address) if known else None
        if not is_person(request._request):
            return _impersonal(address, given)
        # From what the token holds and not from its spelling, so that a replay is always the same view.
        before = trails.unpack(given["trail"], time()) or given["id"] or secrets.randbits(63)
        visit = Visit(
            site=address.site,
            address=address,
            referrer=self.address(request, given["referrer"]),
            key=hash63(f"{before} {page_id or address.key}"),
            boxes=[Box(given["count"])],
            by_link=given["link"] and not has_own_query(given["referrer"]),
        )
        return answer_visit(Visitor(given["trail"], may_follow(request._request, given["consent"])), visit)


def _impersonal(address: Address, given: dict[str, Any]) -> Outcome:
    if not (snapshot := worker().live.trusted()):
        return Outcome()
    return Outcome(impersonal(snapshot, address.site, snapshot.page_id(address) or 0, [Box(given["count"])]))


def _box(outcome: Outcome, language: str) -> dict[str, Any]:
    language, heading = _language_and_heading(language)
    tips = describe(outcome.tips[0], language) if outcome.tips else []
    return {"heading": heading, "tips": [tip._asdict() for tip in tips]}


@cached_per_settings(64)
def _language_and_heading(asked: str) -> tuple[str, str]:
    try:
        language = translation.get_supported_language_variant(asked.lower())
    except LookupError:
        language = settings.LANGUAGE_CODE
    with translation.override(language):
        return language, translation.gettext("Tip! See also")
