"""The endpoints that need no account. They take no query."""

import secrets
from collections.abc import Sequence
from time import time
from typing import Any

from rest_framework import exceptions
from rest_framework.request import Request
from rest_framework.response import Response

from recommender_app.api import public_shapes as shapes
from recommender_app.api.base import Endpoint, Operation
from recommender_app.api.boxes import Asked
from recommender_app.api.search_budget import SearchBudget
from recommender_app.api.throttling import Throttle
from recommender_app.api.view_tokens import ShownView
from recommender_app.catalogue.addresses import Address, has_own_query, hash63, parse, sites
from recommender_app.conf import cached_per_settings, conf
from recommender_app.runtime.worker import worker
from recommender_app.serving.box import Box
from recommender_app.serving.choosing import impersonal
from recommender_app.serving.requests import is_same_origin
from recommender_app.serving.script import LARGEST_MESSAGE
from recommender_app.serving.visit import Outcome, Visit, Visitor, answer_visit, page_ids_at, record
from recommender_app.tracking import trail as trails
from recommender_app.tracking.clients import client_of
from recommender_app.tracking.visitors import is_person, may_follow

CACHE_SECONDS = 60


@cached_per_settings()
def origins() -> dict[str, str]:
    """The site at each origin that gets CORS."""
    return {site.origin: site.name for site in sites().values() if conf().SITES}


@cached_per_settings()
def throttle() -> Throttle:
    return Throttle()


@cached_per_settings()
def search_budget() -> SearchBudget:
    return SearchBudget()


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

    def check_origin(self, request: Request) -> None:
        origin = request._request.META.get("HTTP_ORIGIN")
        if origin and origin not in origins() and not is_same_origin(request._request):
            raise exceptions.PermissionDenied("Only pages on the SITES may report a view.")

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
    operations = {"get": Operation("A page's impersonal tips", shapes.TipsQuery(), shapes.OneBox())}

    def get(self, request: Request) -> Response:
        given, outcome = self.given(request), Outcome()
        address, asked = self.page_address(request, given["url"]), Asked.of(given)
        with worker().faults.contained("answering the API"):
            if worker().serve():
                outcome = _impersonal(address.site, address, asked)
        lifetime = f"public, max-age={CACHE_SECONDS}" if outcome.tips and outcome.tips[0] else "no-store"
        return Response(asked.answer(outcome.tips), headers={"Cache-Control": lifetime})


class Views(Public):
    operations = {
        "post": Operation("Report a view, and get the visitor's tips", shapes.ViewReport(), shapes.View())
    }

    def post(self, request: Request) -> Response:
        self.check_origin(request)
        given, outcome = self.given(request), Outcome()
        address, asked = self.page_address(request, given["url"]), Asked.of(given)
        with worker().faults.contained("answering the API"):
            if worker().serve():
                outcome = self._answer(request, address, asked, given)
        trail = given["trail"] if outcome.trail is None else outcome.trail
        body = asked.answer(outcome.tips) | {"trail": trail, "recorded": bool(outcome.row)}
        if outcome.row and outcome.tips and any(outcome.tips):
            body["view"] = ShownView(address.site, outcome.row, asked.shown(outcome.tips)).token()
        return Response(body)

    def _answer(self, request: Request, address: Address, asked: Asked, given: dict[str, Any]) -> Outcome:
        page = None if given["error"] else address
        if not is_person(request._request):
            return _impersonal(address.site, page, asked)
        visit = Visit(
            site=address.site,
            address=page,
            referrer=self.address(request, given["referrer"]),
            key=_view_key(page, given),
            boxes=_affordable(asked),
            by_link=given["link"] and not has_own_query(given["referrer"]),
            unseen=asked.unseen,
        )
        consents = may_follow(request._request, given["consent"])
        return answer_visit(Visitor(given["trail"], consents, client_of(request._request)), visit)


class Impressions(Public):
    operations = {
        "post": Operation(
            "Report that a view's boxes came into view, or its tips were clicked",
            shapes.ImpressionReport(),
            shapes.Recorded(),
        )
    }

    def post(self, request: Request) -> Response:
        self.check_origin(request)
        given, is_recorded = self.given(request), False
        if not (view := ShownView.of(given["view"], time())):
            raise exceptions.ValidationError({"view": "Not a token from views/, or over a day old."})
        with worker().faults.contained("answering the API"):
            is_allowed = is_person(request._request) and may_follow(request._request, given["consent"])
            if is_allowed and worker().serve():
                clicked = page_ids_at(parse(url, view.site) for url in given["clicked"])
                record(
                    view.marked(given["seen"], clicked, time()),
                    client_of(request._request),
                    is_correction=True,
                )
                is_recorded = True
        return Response({"recorded": is_recorded})


def _view_key(address: Address | None, given: dict[str, Any]) -> int:
    """From what the trail holds and not from its spelling, so that a replay is always the same view."""
    before = trails.unpack(given["trail"], time()) or given["id"] or secrets.randbits(63)
    known = worker().live.latest()
    page_id = known.page_id(address) if known else None
    # The key is stored, so an address that is known to be no page stays out of it.
    in_doubt = address.key if address and not worker().live.trusted() else None
    return hash63(f"{before} {page_id or in_doubt or 'elsewhere ' + given['id']}")


def _affordable(asked: Asked) -> Sequence[Box]:
    if not (snapshot := worker().live.trusted()) or not snapshot.loaded:
        return asked.boxes
    return [search_budget().affordable(box, snapshot.loaded) for box in asked.boxes]


def _impersonal(site: str, address: Address | None, asked: Asked) -> Outcome:
    if not (snapshot := worker().live.trusted()):
        return Outcome()
    return Outcome(impersonal(snapshot, site, snapshot.page_id(address) or 0, _affordable(asked)))
