"""Serves the script for sites that are not Django, with the settings that it needs."""

import json
from pathlib import Path

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.templatetags.static import static
from django.urls import reverse
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from recommender_app.conf import conf
from recommender_app.engine.model import MOST_TIPS, SESSION_GAP
from recommender_app.serving.box import MOST_BOXES
from recommender_app.tracking.visitors import REFUSALS

SCRIPT, TRAIL = map(Path(__file__).with_name, ["embed.js", "trail.js"])


@login_not_required
@require_safe
@cache_control(public=True, max_age=3600)
def embed(request: HttpRequest) -> HttpResponse:
    options = {
        "endpoints": {name: reverse(f"recommender_app:api:{name}") for name in ("views", "impressions")},
        "stylesheet": static("recommender_app/tips.css"),
        "consentCookie": conf().CONSENT if isinstance(conf().CONSENT, str) else None,
        "pageParameters": list(conf().PAGE_PARAMETERS),
        "mostTips": MOST_TIPS,
        "mostBoxes": MOST_BOXES,
        "sessionSeconds": SESSION_GAP,
        "refusals": sorted(REFUSALS),
    }
    source = f"({SCRIPT.read_text()})({json.dumps(options)}, {TRAIL.read_text()});"
    return HttpResponse(source, "text/javascript; charset=utf-8")
