"""What DEMO_SITE, DEMO_PORT and DEMO_DATA ask for. An empty variable counts as unset."""

import os
import sys
import zlib
from pathlib import Path

BASE_DIR = Path(__file__).resolve().parent.parent

_folder = os.environ.get("DEMO_SITE")
_port = os.environ.get("DEMO_PORT") or "8000"
if not (_port.isdecimal() and 0 < int(_port) < 65536):
    sys.exit(f"DEMO_PORT must be a number from 1 to 65535, not {_port!r}.")

PORT = int(_port)
ADDRESS = f"http://127.0.0.1:{PORT}"
FOLDER = Path(_folder).expanduser().resolve() if _folder else None
DATA = Path(os.environ.get("DEMO_DATA") or BASE_DIR / ".demo").resolve()

# The checksum keeps apart two folders of the same name.
_site = f"{FOLDER.name}-{zlib.crc32(bytes(FOLDER)):08x}" if FOLDER else "dutch"
# Pages belong to a site's address, so on another port they would be a second site without traffic.
DATABASE = DATA / f"{_site}-{PORT}.sqlite3"
