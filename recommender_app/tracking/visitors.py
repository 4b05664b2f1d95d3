"""Who counts as a visitor, and who may be followed."""

import re
from functools import lru_cache

from crawlerdetect import CrawlerDetect
from django.http import HttpRequest

from recommender_app.conf import conf

LONGEST_AGENT = 500
# Assistants that fetch pages for someone, and that crawlerdetect does not know.
AI_AGENTS = (
    r"(?i)\b(?:(?:Perplexity|ChatGPT|Claude|MistralAI|Amzn|Manus|Kimi)-User|Claude-Code|anthropic-ai|cohere-ai"
    r"|meta-external(?:agent|fetcher)|Google-?Agent|Google-NotebookLM|Gemini-Deep-Research"
    r"|NovaAct|AmazonBuyForMe|Devin/)"
)
REFUSALS = {"", "0", "false", "no", "denied", "deny", "declined", "rejected"}
PURPOSE_HEADERS = ("HTTP_SEC_PURPOSE", "HTTP_X_SEC_PURPOSE", "HTTP_PURPOSE", "HTTP_X_PURPOSE", "HTTP_X_MOZ")
SCRIPT_HEADERS = ("HTTP_HX_REQUEST", "HTTP_TURBO_FRAME", "HTTP_X_TURBO_REQUEST_ID")


def is_bot(agent: str) -> bool:
    return _is_bot(agent[:LONGEST_AGENT].strip())


@lru_cache(4096)
def _is_bot(agent: str) -> bool:
    return not agent or bool(re.search(AI_AGENTS, agent) or CrawlerDetect().is_crawler(agent))


def is_prefetch(request: HttpRequest) -> bool:
    purposes = filter(None, map(request.META.get, PURPOSE_HEADERS))
    return any(purpose.startswith(("prefetch", "preview")) for purpose in purposes)


def is_person(request: HttpRequest) -> bool:
    return not is_bot(request.META.get("HTTP_USER_AGENT", "")) and not is_prefetch(request)


def is_fetched_for_later(request: HttpRequest) -> bool:
    """Whether a browser or script asks for HTML that it may show later, in part, or never."""
    meta = request.META
    return (
        is_prefetch(request)
        or any(header in meta for header in SCRIPT_HEADERS)
        or meta.get("HTTP_X_REQUESTED_WITH") == "XMLHttpRequest"
        or (meta.get("HTTP_SEC_FETCH_DEST") == "empty" and meta.get("HTTP_SEC_FETCH_MODE") != "navigate")
    )


def opens_a_page(request: HttpRequest) -> bool:
    """False for HEAD, a posted form, an editor's preview, a frame and what a script asks for."""
    if request.method != "GET" or getattr(request, "is_dummy", False):  # Wagtail's, at the page's own address
        return False
    # A service worker that passes a navigation on leaves its destination empty.
    is_document = request.META.get("HTTP_SEC_FETCH_DEST", "document") in ("document", "empty")
    return is_document and not is_fetched_for_later(request)


def may_follow(request: HttpRequest, said: bool | None = None) -> bool:
    """Another origin sends us no cookies, so its script may have `said` whether there is consent."""
    if request.META.get("HTTP_SEC_GPC") == "1" or request.META.get("HTTP_DNT") == "1":
        return False
    consent = conf().CONSENT
    if said is not None:
        return said
    if isinstance(consent, str):
        return request.COOKIES.get(consent, "").lower() not in REFUSALS
    return consent is None or bool(consent(request))
