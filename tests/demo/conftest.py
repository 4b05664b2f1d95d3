import gzip
import json

import pytest

PAGES = [
    {
        "url": "/wiki/%C3%85land/",
        "title": "Åland",
        "text": "Islands in the <Baltic>.\n\nThey lie off Finland.",
        "links": ["/wiki/Finland/", "/wiki/Missing/"],
        "section": "Countries",
        "language": "en",
    },
    {"url": "/wiki/Finland/", "title": "Finland", "language": "en"},
    {"url": "/wiki/Sweden/", "title": "Sweden"},
    {"url": "/wiki/Ferry/", "title": "Ferry"},
    {"url": "/sv/Sverige/", "title": "Sverige", "language": "sv"},
]
ROUTE = ["/wiki/%C3%85land/", "/wiki/Ferry/", "/wiki/Sweden/"]


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "baltic"
    folder.mkdir()
    views = [
        f"{day},2024-05-{day:02}T12:0{step}:00Z,{url}"
        for day in range(1, 21)
        for step, url in enumerate(ROUTE)
    ]
    for name, lines in {
        "pages.jsonl.gz": map(json.dumps, PAGES),
        "train.csv.gz": ["session,time,url", *views],
    }.items():
        (folder / name).write_bytes(gzip.compress("".join(f"{line}\n" for line in lines).encode()))
    return folder
