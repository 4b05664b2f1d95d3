"""One call through each door that visitors use, on the smallest and the largest site."""

import json
import time
from collections import defaultdict
from statistics import median
from urllib.parse import urlencode

from django.conf import settings

import recommender_app
from benchmarks.doors import Wsgi, report_for
from benchmarks.projects import Projects
from benchmarks.servers import remove_views
from benchmarks.table import row
from benchmarks.trails import live_model, walks

VISITORS = 400
STEPS = 5
API = "/recommender/api/v1/"
PEERS = {
    "A page with the tag": "a page without",
    "The script's report": "a page without",
    "recommend()": "a page without",
    "API, tips": "an empty DRF view",
    "API, report a view": "an empty DRF view",
}


def run(projects: Projects) -> None:
    for site, project in projects.both().items():
        with project.process() as call:
            medians = call(_measure)
        for door, peer in PEERS.items():
            row(f"{door}, {site}", medians[door], peer, medians[peer], "µs")


def _measure() -> dict[str, float]:
    from recommender_app.testing import recommender_enabled

    started = time.time()
    with recommender_enabled() as sync:
        medians = _time_doors()
        sync()
    remove_views(started)
    return medians


def _time_doors() -> dict[str, float]:
    get, times = Wsgi(settings.MIDDLEWARE), defaultdict[str, list[float]](list)
    for walk in walks(0, VISITORS):
        paths, cookie, trail = [live_model().pages.paths[page] for page in walk[:STEPS]], "", ""
        for length, path in enumerate(paths, 1):
            answers = {
                "a page without": get(path, {"x-template": "plain"}),
                "A page with the tag": (page := get(path, {})),
            }
            answers["The script's report"] = report = get(
                "/recommender/view/", {"cookie": cookie}, report_for(page.body, path, "")
            )
            answers["an empty DRF view"] = get("/empty/", {})
            answers["API, tips"] = get(f"{API}tips/?{urlencode({'url': path})}", {})
            answers["API, report a view"] = view = get(
                f"{API}views/", {}, json.dumps({"url": path, "trail": trail}).encode()
            )
            cookie, trail = report.cookie, json.loads(view.body)["trail"]
            assert cookie and trail and json.loads(answers["API, tips"].body)["tips"]
            for door, answer in answers.items():
                times[door].append(answer.seconds)
            start = time.perf_counter()
            recommender_app.recommend(paths[:length])
            times["recommend()"].append(time.perf_counter() - start)
    return {door: median(seconds) * 1e6 for door, seconds in times.items()}
