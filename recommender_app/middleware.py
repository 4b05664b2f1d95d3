from collections.abc import Callable
from typing import Any

from asgiref.sync import iscoroutinefunction, markcoroutinefunction, sync_to_async
from django.http import HttpRequest, HttpResponse, HttpResponseBase

from recommender_app.conf import conf
from recommender_app.runtime.worker import worker
from recommender_app.serving import inline, script
from recommender_app.serving.requests import address_of
from recommender_app.tracking.visitors import is_bot

# A login demand is often a redirect, and so is a page that moved.
SUSPECT_STATUSES = {301, 302, 303, 307, 308, 401, 402, 403, 404, 410, 451}


class RecommenderMiddleware:
    """Answers the script ahead of the host's sessions and caches, and watches responses on their way out."""

    sync_capable = True
    async_capable = True

    def __init__(self, get_response: Callable[[HttpRequest], Any]) -> None:
        self.get_response = get_response
        self.is_async = iscoroutinefunction(get_response)
        if self.is_async:
            markcoroutinefunction(self)
        is_bot("compiles the list of bots now, and not in a request")

    def __call__(self, request: HttpRequest) -> Any:
        if self.is_async:
            return self._call_async(request)
        if _is_from_script(request):
            return script.answer(request)
        is_active = worker().serve()
        response = self.get_response(request)
        if is_active and (marked := _inspect(request, response)):
            _fill(request, response, marked)
        return response

    async def _call_async(self, request: HttpRequest) -> Any:
        # Our own code never blocks, but the host's CONSENT function and templates may use the database.
        is_active = worker().serve()
        if _is_from_script(request):
            message = script.read_message(request)
            if script.runs_sites_code(message):
                return await sync_to_async(script.answer_message)(request, message)
            return script.answer_message(request, message)
        response = await self.get_response(request)
        if is_active and (marked := _inspect(request, response)):
            if marked.runs_sites_code:
                await sync_to_async(_fill)(request, response, marked)
            else:
                _fill(request, response, marked)
        return response


def _is_from_script(request: HttpRequest) -> bool:
    return request.path_info == script.endpoint_path()


def _inspect(request: HttpRequest, response: HttpResponseBase) -> inline.Marked | None:
    with worker().faults.contained("inspecting a response"):
        if response.status_code in SUSPECT_STATUSES and request.method == "GET":
            snapshot, address = worker().live.latest(), address_of(request)
            if snapshot and address and snapshot.page_id(address):
                worker().rechecks.suspect(address)
        if conf().DELIVERY == "inline" and isinstance(response, HttpResponse):
            return inline.find_markers(response)
    return None


def _fill(request: HttpRequest, response: HttpResponse, marked: inline.Marked) -> None:
    with worker().faults.contained("filling in the box"):
        inline.fill(request, response, marked)
