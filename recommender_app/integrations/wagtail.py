"""Tells the catalogue what Wagtail's editors do. The app imports this if Wagtail is installed."""

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from functools import wraps
from typing import Any

from django.db import router, transaction
from django.db.models.signals import post_delete, post_save
from wagtail import signals
from wagtail.models import Page, PageViewRestriction, Site

from recommender_app.catalogue.addresses import parse, sites
from recommender_app.conf import under_test_runner
from recommender_app.runtime.worker import worker
from recommender_app.serving.publishing import forget, refresh

ACTIVITY = "following Wagtail"
Handler = Callable[..., None]


def on(*events: Any, sender: Any = None) -> Callable[[Handler], Handler]:
    """A receiver that never fails the editor's action, and keeps out of the site's own tests."""

    def connect(handler: Handler) -> Handler:
        @wraps(handler)
        def receive(**arguments: Any) -> None:
            if worker().is_manual or not under_test_runner():
                with worker().faults.contained(ACTIVITY):
                    handler(**arguments)

        for event in events:
            event.connect(receive, sender=sender)
        return receive

    return connect


@on(signals.page_published)
def published(instance: Any, **kwargs: Any) -> None:
    _after_commit(lambda: refresh(urls_of(Page.objects.filter(pk=instance.pk).public())))


@on(signals.page_unpublished)
def unpublished(instance: Any, **kwargs: Any) -> None:
    """Wagtail also sends this for each live page that is deleted."""
    urls = urls_of([instance])
    _after_commit(lambda: forget(urls))


@on(signals.post_page_move)
def moved(instance: Any, url_path_before: str, url_path_after: str, **kwargs: Any) -> None:
    if url_path_before != url_path_after:
        _relocate(instance.pk, url_path_before)


@on(signals.page_slug_changed)
def renamed(instance: Any, instance_before: Any, **kwargs: Any) -> None:
    _relocate(instance.pk, instance_before.url_path)


@on(post_save, post_delete, sender=PageViewRestriction)
def restriction_changed(instance: Any, **kwargs: Any) -> None:
    page_id = instance.page_id

    def follow() -> None:
        for top in [*Page.objects.filter(pk=page_id), *Page.objects.filter(alias_of=page_id)]:
            branch = top.get_descendants(inclusive=True)
            if top.get_view_restrictions().exists():
                forget(urls_of(branch), below=True)
            else:
                refresh(urls_of(branch.live().public()))

    _after_commit(follow)


def _relocate(page_id: int, url_path_before: str) -> None:
    def follow() -> None:
        top = Page.objects.get(pk=page_id)
        branch = top.get_descendants(inclusive=True).live()

        def as_they_were(pages: Iterable[Any]) -> Iterator[Any]:
            for page in (copy(one.specific_deferred) for one in pages):
                page.url_path = url_path_before + page.url_path.removeprefix(top.url_path)
                yield page

        forget(urls_of(as_they_were(branch)), below=True)
        # Where Wagtail redirects the old address, the page keeps its history. Its rules follow only
        # to a page that is new by then, so the old addresses go first.
        refresh([*urls_of(as_they_were(branch.public())), *urls_of(branch.public())])

    _after_commit(follow)


def _after_commit(work: Callable[[], None]) -> None:
    def contained() -> None:
        with worker().faults.contained(ACTIVITY):
            work()

    transaction.on_commit(contained, router.db_for_write(Page))


def urls_of(pages: Iterable[Any]) -> list[str]:
    # The host name of a lone Wagtail site is often left at "localhost".
    is_lone = len(sites()) == 1 and Site.objects.count() == 1
    parts = filter(None, (page.specific_deferred.get_url_parts() for page in pages))
    urls = [path if is_lone else root + path for _, root, path in parts if path]
    return [url for url in urls if parse(url)]
