"""The host site as a real server. HOST_FOLDER holds its database and the settings that a test overrides."""

import json
import os
from pathlib import Path

from tests.settings import *  # noqa: F403

FOLDER = Path(os.environ["HOST_FOLDER"])
GONE = FOLDER / "gone"
DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": FOLDER / "db.sqlite3",
        "OPTIONS": {"transaction_mode": "IMMEDIATE"},
    }
}
globals().update(json.loads((FOLDER / "settings.json").read_text()))
