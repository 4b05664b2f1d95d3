import pytest

from recommender_app import recommend
from recommender_app.catalogue.languages import Spoken, editions


def grouped(*pages):
    """Each page is "language path title". Gives the pages' places, by edition."""
    names = editions([Spoken(*page.replace("none ", " ").split(" ")) for page in pages])
    return [[place for place, name in enumerate(names) if name == one] for one in dict.fromkeys(names)]


@pytest.mark.parametrize(
    ("pages", "groups"),
    [
        (["en a/ A", "en-us b/ B", "none c/ C", "en-gb d/ D"], [[0, 1, 2, 3]]),
        (["none a/ A", "none b/ B"], [[0, 1]]),
        (["en blog/a/ A", "en-us shop/b/ B"], [[0, 1]]),
        (["en en/a/ A", "nl nl/a/ A", "nl-nl nl/b/ B", "none en/c/ C", "none d/ D"], [[0, 3], [1, 2, 4]]),
        (["en-us en-us/a/ A", "en-gb uk/b/ B", "en-us en-us/c/ C", "none uk/d/ D"], [[0, 2], [1, 3]]),
        (["pt a/ A", "pt-br br/b/ B"], [[0], [1]]),
        (["de a/ A", "de b/ B", "de-ch a-ch/ A", "de-ch b-ch/ B"], [[0, 1], [2, 3]]),
        (["zh a/ A", "zh-cn b/ B", "zh-tw c/ C", "zh-hant d/ D"], [[0, 1], [2, 3]]),
    ],
)
def test_editions(pages, groups):
    assert grouped(*pages) == groups


def test_variants_of_one_language_recommend_each_other(learn):
    learn(
        [
            {"url": "/tulips/", "language": "en", "text": "planting bulbs in autumn"},
            {"url": "/crocus/", "language": "en-US", "text": "planting bulbs in lawns"},
            {"url": "/soup/", "text": "simmering stock"},
            {"url": "/nl/soep/", "language": "nl", "text": "bouillon trekken"},
        ]
    )
    assert [tip.url for tip in recommend(["/tulips/"])] == ["/crocus/", "/soup/"]
