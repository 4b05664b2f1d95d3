"""Secrets that are made on the first run, so that none is in the repository."""

import secrets
from pathlib import Path


def kept_secret(file: Path, size: int) -> str:
    if not file.exists():
        file.touch(mode=0o600)
        file.write_text(secrets.token_urlsafe(size))
    return file.read_text()
