import random
from fnmatch import fnmatchcase

import pytest

from recommender_app.catalogue.patterns import matching
from recommender_app.engine.arrays import Strings


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("/caf\u00e9", [0]),
        ("/caf%C3%A9/*", [0, 1]),
        ("*.pdf", [2]),
        ("/p?id=1", [3]),
        ("/", [4]),
        ("/a.*", []),
    ],
)
def test_addresses_as_editors_type_them(pattern, expected):
    paths = Strings.of(["/caf%C3%A9/", "/caf%C3%A9/menu/", "/ab.pdf", "/p?id=1", "/"])
    assert matching(pattern, paths).nonzero()[0].tolist() == expected


def test_stars_match_as_in_a_shell():
    dice = random.Random(0)
    paths = ["/" + "".join(dice.choices("ab/", k=dice.randrange(7))) for _ in range(200)]
    for _ in range(200):
        pattern = "".join(dice.sample([*dice.choices("ab/*", k=4), "*"], 5))
        assert matching(pattern, Strings.of(paths)).tolist() == [fnmatchcase(path, pattern) for path in paths]
