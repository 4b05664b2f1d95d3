"""Imports files. All are read in full before anything is stored, so a refused file leaves nothing behind."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from django.db import transaction

from recommender_app.catalogue import pages_file, store
from recommender_app.catalogue.addresses import site_of, sites
from recommender_app.catalogue.directory import Directory
from recommender_app.conf import conf
from recommender_app.jobs.prune import retention_cutoff
from recommender_app.jobs.rollup import count_again
from recommender_app.models import Page, database
from recommender_app.progress import JobError, Progress, silent
from recommender_app.words import either, joined
from recommender_app.words import words as _

DRY_RUN = _("This was a dry run: nothing was stored.")


def import_files(
    paths: Sequence[Path | str] = (), *, pages: bool = False, undo: int | None = None, **options: Any
) -> str:
    """With `undo`, takes back that `PastImport` instead. As an import, that waits its turn."""
    if undo is not None:
        from recommender_app.jobs.undoing import undo_import  # brings in Polars

        return undo_import(undo, **options)
    return import_pages(paths, **options) if pages else import_views(paths, **options)


def import_pages(paths: Sequence[Path | str], *, dry_run: bool = False, progress: Progress = silent) -> str:
    findings = {}
    for path in paths:
        for found in pages_file.read(Path(path)):
            findings[found.address] = found
            progress("Reading", len(findings), None)
    if dry_run:
        return joined("\n", [_("Read %(pages)s pages.", pages=len(findings)), DRY_RUN])
    changed = store.save_trusted(list(findings.values()), progress)
    return _("Read %(pages)s pages, of which %(new)s are new or changed.", pages=len(findings), new=changed)


def import_views(
    paths: Sequence[Path | str],
    *,
    log_format: str | None = None,
    date_order: str | None = None,
    site: str | None = None,
    add_pages: bool = False,
    dry_run: bool = False,
    needs_views: bool = False,
    progress: Progress = silent,
) -> str:
    """Import access logs and CSV files. The path `-` is standard input.

    `needs_views` refuses files with no views of this site. A nightly import has to bear a quiet log.
    """
    from recommender_app.importing.run import Import  # brings in Polars, which a web worker must do without

    if add_pages and conf().SITES:
        terminal = (
            "--add-pages is refused while SITES is set: logs name private pages too. Run recommender_crawl."
        )
        raise JobError(either(terminal, _("A log names private pages too, so only the crawl may add pages.")))
    directory = _directory_once_adopted()
    if not directory.pages and not add_pages:
        terminal = (
            "The catalogue is empty. Run recommender_crawl first, or import pages with --pages. "
            "To study a log without its site, add --add-pages."
        )
        raise JobError(either(terminal, _("The catalogue is empty. Crawl the site first.")))
    run = Import(
        directory,
        progress,
        date_order=date_order,
        log_format=log_format,
        site=_known(site),
        add_pages=add_pages,
    )
    for path in paths:
        run.read(Path(path))
    summary = run.finish(retention_cutoff(), dry_run, needs_views)
    if dry_run:
        return joined("\n", [summary.text(), DRY_RUN])
    store.adopt_unnamed_site()
    if summary.added:
        count_again(min(summary.times), max(summary.times))
    return summary.text()


def _directory_once_adopted() -> Directory:
    """As it is once the first site has the pages from before SITES was set, without storing that yet."""
    if not (conf().SITES and Page.objects.filter(site="").exists()):
        return Directory.read()
    with transaction.atomic(database()):
        store.adopt_unnamed_site()
        directory = Directory.read()
        transaction.set_rollback(True, database())
    return directory


def _known(site: str | None) -> str | None:
    if site is None:
        return None
    name = site_of(site).name if "://" in site else site.lower()
    if name not in sites():
        raise JobError(_("%(site)s is not one of the SITES.", site=either(f"--site {site}", site)))
    return name
