"""The endpoints behind model permissions."""

import re
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from django.core.exceptions import ValidationError
from rest_framework import exceptions
from rest_framework.request import Request
from rest_framework.response import Response

from recommender_app.api import shapes
from recommender_app.api.base import Endpoint, Operation
from recommender_app.catalogue import pages_file, store
from recommender_app.catalogue.addresses import address_or_error
from recommender_app.catalogue.withdrawal import set_withdrawn_at
from recommender_app.jobs import rollup
from recommender_app.jobs.runner.launch import launch
from recommender_app.models import Job, Page, Push, Status, database
from recommender_app.reports.traffic import Traffic

T = TypeVar("T")


class Managing(Endpoint):
    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        response["Cache-Control"] = "private, no-store"
        return super().finalize_response(request, response, *args, **kwargs)


class Pages(Managing):
    operations = {
        "put": Operation(
            "Add or update pages, trusted to be public",
            shapes.Pages(),
            shapes.Changed(),
            ["add_page", "change_page"],
        )
    }

    def put(self, request: Request) -> Response:
        findings = _each(pages_file.finding, self.given(request)["pages"], "pages.{}.url")
        return Response({"changed": store.save_trusted(findings)})


class Withdrawals(Managing):
    operations = {
        "post": Operation("Keep pages out of every box", shapes.Addresses(), None, ["change_page"], 204)
    }
    withdraws = True

    def post(self, request: Request) -> Response:
        set_withdrawn_at(_each(address_or_error, self.given(request)["urls"], "urls.{}"), self.withdraws)
        return Response(status=204)


class Restorations(Withdrawals):
    operations = {"post": Withdrawals.operations["post"]._replace(summary="Undo a withdrawal")}
    withdraws = False


class Pushes(Managing):
    operations = {
        "get": Operation("All pushes", None, shapes.Pushes(), ["view_push"]),
        "put": Operation(
            "Push a page, or change its push", shapes.NewPush(), shapes.Push(), ["add_push", "change_push"]
        ),
    }

    def get(self, request: Request) -> Response:
        pushes = Push.objects.using(database()).select_related("page").defer("page__text").order_by("pk")
        return Response(shapes.Pushes({"pushes": pushes}).data)

    def put(self, request: Request) -> Response:
        given = self.given(request)
        [address] = _each(address_or_error, [given.pop("url")], "url")
        page = Page.objects.using(database()).filter(site=address.site, key=address.key).first()
        if not page or (page := page.alias_of or page).status != Status.PUBLIC:
            raise exceptions.ValidationError({"url": "This is not a public page in the catalogue."})
        try:
            Push(**given).clean()
        except ValidationError as error:
            raise exceptions.ValidationError(error.message_dict) from None
        push, _ = Push.objects.update_or_create(page=page, defaults=given | {"asked": None, "forecast": None})
        return Response(shapes.Push(push).data)


class OnePush(Managing):
    operations = {"delete": Operation("End a push", None, None, ["delete_push"], 204)}

    def delete(self, request: Request, id: str) -> Response:
        _row(Push, id).delete()
        return Response(status=204)


class Statistics(Managing):
    operations = {
        "get": Operation(
            "Traffic by day, and the top tips", shapes.Period(), shapes.Statistics(), ["view_overview"]
        )
    }

    def get(self, request: Request) -> Response:
        days = self.given(request)["days"]
        rollup.catch_up_latest(days)
        traffic = Traffic.latest(days)
        figures = {"complete": traffic.is_complete, "days": traffic.daily(), "top_tips": traffic.top_tips()}
        return Response(shapes.Statistics(figures | {"boxes": traffic.by_box()}).data)


class Jobs(Managing):
    operations = {"post": Operation("Start a job", shapes.NewJob(), shapes.JobState(), ["add_job"], 202)}

    def post(self, request: Request) -> Response:
        job = launch(self.given(request)["kind"])
        job.refresh_from_db()
        return Response(shapes.JobState(job).data, 202)


class OneJob(Managing):
    operations = {"get": Operation("A job's progress or result", None, shapes.JobState(), ["view_job"])}

    def get(self, request: Request, id: str) -> Response:
        return Response(shapes.JobState(_row(Job, id)).data)


def _row(model: Any, id: str) -> Any:
    if re.fullmatch(r"[0-9]{1,9}", id) and (found := model.objects.using(database()).filter(pk=id).first()):
        return found
    raise exceptions.NotFound


def _each(read: Callable[[Any], T], items: Iterable[Any], field: str) -> list[T]:
    """One bad item refuses the whole batch."""
    results, errors = [], {}
    for place, item in enumerate(items):
        try:
            results.append(read(item))
        except ValueError as error:
            errors[field.format(place)] = str(error)
    if errors:
        raise exceptions.ValidationError(errors)
    return results
