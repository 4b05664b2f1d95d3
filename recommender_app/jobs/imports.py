"""Imports files. All are read in full before anything is stored, so a refused file leaves nothing behind."""

from collections.abc import Sequence
from pathlib import Path

from recommender_app.catalogue import pages_file, store
from recommender_app.catalogue.directory import Directory
from recommender_app.importing import csv_views, views
from recommender_app.importing.views import ImportReport
from recommender_app.reporting import JobError, Progress, silent


def import_pages(paths: Sequence[Path], progress: Progress = silent) -> str:
    findings = {}
    for path in paths:
        for found in pages_file.read(path):
            findings[found.address] = found
            progress("Reading", len(findings), None)
    store.adopt_unnamed_site()
    changed = 0
    for site in dict.fromkeys(address.site for address in findings):
        on_site = [found for address, found in findings.items() if address.site == site]
        changed += store.save(site, on_site, imported=True, progress=progress)
    return f"Read {len(findings):,} pages, of which {changed:,} are new or changed."


def import_views(paths: Sequence[Path], date_order: str | None = None, progress: Progress = silent) -> str:
    store.adopt_unnamed_site()
    directory = Directory.read()
    if not directory.pages:
        raise JobError("The catalogue is empty. Run recommender_crawl first, or import pages with --pages.")
    report = ImportReport()
    for found in [csv_views.read(path, directory, date_order, report, progress) for path in paths]:
        report.kept += len(found.times)
        report.added += views.store(found, progress)
    return _summary(report)


def _summary(report: ImportReport) -> str:
    lines = [
        f"Read {report.lines:,} lines and kept {report.kept:,} views, of which {report.added:,} are new."
    ]
    for reason, count in report.skipped.most_common():
        lines.append(f"  {count:,} skipped: {reason}, such as {report.examples[reason][:120]!r}")
    return "\n".join(lines)
