import html
import json
import re
import secrets
from datetime import UTC, datetime, timedelta
from io import StringIO

from django.core.management import call_command
from django.test import Client

from recommender_app.models import View
from tests.host.urls import LETTERS

BROWSER = (
    "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36"
)
GOOGLEBOT = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"
ENDPOINT = "/recommender/view/"
# /a/ is in eight sessions, /b/ in seven, and so on.
RANKED_SESSIONS = [LETTERS[:length] for length in range(1, len(LETTERS) + 1)]


def run(*command):
    output = StringIO()
    call_command(*map(str, command), stdout=output)
    return output.getvalue()


def write_pages(path, pages):
    pages = [{"url": page} if isinstance(page, str) else page for page in pages]
    path.write_text("".join(json.dumps({"title": f"Title {page['url']}"} | page) + "\n" for page in pages))
    return path


def write_sessions(path, sessions, start=datetime(2026, 6, 1, tzinfo=UTC)):
    rows = [
        f"{number},{(start + timedelta(minutes=number, seconds=30 * step)).isoformat()},{url}\n"
        for number, urls in enumerate(sessions)
        for step, url in enumerate(urls)
    ]
    path.write_text("session,time,url\n" + "".join(rows))
    return path


def boxes_in(page):
    boxes = re.findall(r'class="recommender-box[" ].*?</nav>', page, re.DOTALL)
    return [list(map(html.unescape, re.findall(r'href="([^"]*)"', box))) for box in boxes]


def tips_in(page):
    """Those of the first box."""
    return next(iter(boxes_in(page)), [])


def report_for(page, url, **changes):
    """What the script would post for this HTML."""
    return {
        "id": secrets.token_hex(8),
        "url": url,
        "referrer": "",
        "link": True,
        "boxes": re.findall(r'data-box="([^"]*)"', page),
        "shown": re.findall(r'data-shown="([^"]*)"', page),
        "kept": False,
        "handed": "".join(re.findall(r'data-handed="([^"]*)"', page)[:1]),
    } | changes


def live_views():
    return list(View.objects.filter(imported=False).order_by("time").select_related("page"))


class Visitor(Client):
    """Opens pages under either delivery. The browser tests run the real script."""

    def __init__(self, agent=BROWSER, **headers):
        super().__init__(headers={"User-Agent": agent, **headers})

    def open(self, url, referrer="", **changes):
        return next(iter(self.boxes_at(url, referrer, **changes)), [])

    def boxes_at(self, url, referrer="", **changes):
        self.response = self.get(url, headers={"Referer": f"http://testserver{referrer}"} if referrer else {})
        page = self.response.text
        if "data-endpoint" not in page:
            return boxes_in(page)
        error = self.response.status_code >= 400
        self.last_report = report_for(page, url, referrer=referrer, error=error, **changes)
        self.answer = self.report(self.last_report).json()
        return boxes_in("".join(self.answer.get("boxes", [page])))

    def later_message(self, **changes):
        """What the script would post about the last view, once a box is seen or clicked."""
        known = {name: self.answer[name] for name in ("session", "shown") if name in self.answer}
        return self.last_report | known | {"kept": True} | changes

    def report(self, report, **headers):
        return self.post(
            ENDPOINT, report, "application/json", headers={"Origin": "http://testserver"} | headers
        )
