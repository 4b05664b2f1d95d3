"""A server that many browser tests share. Each test draws its own pages, and starts without views."""

import time
from contextlib import suppress

import numpy as np

from recommender_app.engine.impressions import VIEW_ROW, impressions_of, match_clicks
from tests.deployed.browser import box, reported
from tests.deployed.host import ROOT, Host, eventually
from tests.settings import TEMPLATES

TAG = "{% recommendation_box %}"
PAGE = """{%% load recommender %%}<!doctype html>
<html lang="en">
<head><meta charset="utf-8"><title>{{ title }}</title><link rel="icon" href="data:,">%s</head>
<body><h1>{{ title }}</h1>%s<footer>The end</footer></body>
</html>"""
CHAPTERS = [f"/preview/{number}/" for number in range(20)]
AFTER_A, AFTER_A_AND_B = ["/b/", "/c/", "/d/"], ["/c/", "/d/", "/e/"]


class SharedSite(Host):
    def __init__(self, folder, delivery):
        super().__init__(folder)
        self.delivery = delivery
        engine = TEMPLATES[0]
        loaders = [f"django.template.loaders.{name}.Loader" for name in ("filesystem", "app_directories")]
        uncached = {
            "DIRS": [str(folder), str(ROOT / "tests/host/templates")],
            "APP_DIRS": False,
            "OPTIONS": engine["OPTIONS"] | {"loaders": loaders},
        }
        (folder / "static").mkdir()
        settings = {"TEMPLATES": [engine | uncached], "STATICFILES_DIRS": [str(folder / "static")]}
        self.configure(settings, DELIVERY=delivery)
        self.draw()

    def serve(self):
        # With threads, since a browser opens connections that it may never use.
        super().serve("gunicorn", "--workers", "1", "--threads", "8")
        self.wait_for_box()
        self.forget_views()

    def draw(self, body=TAG, head=""):
        (self.folder / "page.html").write_text(PAGE % (head, body))

    def forget_views(self):
        """Also those that are still on their way to the database."""
        self.since = int(time.time() * 1000)

    def after(self, page, action):
        """Do something that opens a page, and return the box that the visitor ends up with."""
        if self.delivery == "script":
            return reported(page, action)
        with page.expect_event("load"):
            action()
        return box(page)

    def open(self, page, url):
        return self.after(page, lambda: page.goto(url))

    def stored(self):
        """The views as reports and rebuilds read them, with their clicks matched."""
        columns = ", ".join(VIEW_ROW.names).replace("page", "page_id")
        earlier = f"SELECT session FROM recommender_app_view WHERE imported OR time <= {self.since}"
        rows = self.sql(
            f"SELECT {columns} FROM recommender_app_view WHERE session NOT IN ({earlier}) ORDER BY time"
        )
        views, paths = np.array(rows, VIEW_ROW), dict(self.sql("SELECT id, path FROM recommender_app_page"))
        match_clicks(views)
        impressions = impressions_of(views)

        def described(view, tips):
            def pages(chosen):
                return [paths[page] for page in chosen["page"]]

            return {
                "page": paths.get(view["page"]),
                "session": view["session"],
                "tips": pages(tips),
                "boxes": list(tips["box"]),
                "seen": pages(tips[tips["seen"]]),
                "clicks": pages(tips[tips["clicked"]]),
            }

        return [described(view, impressions[impressions["view"] == row]) for row, view in enumerate(views)]

    def expect(self, **columns):
        """Waits until the stored views have these values, as in `page=["/h/", "/a/"]`."""

        def found():
            views = self.stored()
            return {name: [view[name] for view in views] for name in columns}

        with suppress(AssertionError):
            eventually(lambda: found() == columns)
        assert found() == columns, found()

    def sessions(self):
        return len({view["session"] for view in self.stored()})
