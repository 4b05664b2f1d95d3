import random

import pytest

from recommender_app.catalogue.addresses import parse


@pytest.mark.parametrize(
    "spelling",
    [
        "/café/?utm_source=a",
        "/café/?fbclid=b",
        "/café/#top",
        "/caf%C3%A9/",
        "/caf%c3%a9/",
        "http://any/café/",
    ],
)
def test_spellings_are_one_page(spelling):
    assert parse(spelling) == parse("/café/")


def test_decomposed_accent_is_the_same_page():
    assert parse("/cafe\u0301/").key == parse("/café/").key


def test_listed_parameters_name_a_page(configure):
    configure(PAGE_PARAMETERS=["id", "lang"])
    assert parse("/x?lang=nl&utm_source=a&id=3").path == "/x?id=3&lang=nl"
    assert parse("/x?id=3") != parse("/x?id=4")


@pytest.mark.parametrize(
    "url", ["", "x/", "/%00", "/" + "x" * 8000, "/%2Fother.example/", "mailto:a@b", "http://[", "/\ud800"]
)
def test_what_cannot_be_a_page(url):
    assert parse(url) is None


def test_path_means_the_first_site(configure):
    configure(SITES=["https://one.example", "https://two.example"])
    assert parse("/x/").site == "one.example"
    assert parse("https://TWO.example:443/x/").site == "two.example"
    assert parse("https://three.example/x/") is None


def test_any_text_gives_nothing_or_a_stable_path_that_is_safe_in_an_href(configure):
    configure(PAGE_PARAMETERS=["id"])
    dice = random.Random(1)
    pieces = [
        "/",
        "%",
        "2F",
        "%25",
        "é",
        "?",
        "id=",
        "&",
        "#",
        " ",
        "\\",
        '"',
        "<",
        "a",
        "\t",
        "%ff",
        ":",
        "+",
    ]
    for _ in range(3000):
        if address := parse("/" + "".join(dice.choices(pieces, k=dice.randint(0, 8)))):
            assert parse(address.path) == address
            assert not address.path.startswith("//")
            assert not set(address.path) & set('\\"< \t#')


def test_plain_path_gives_the_same_address_as_with_a_fragment():
    dice = random.Random(2)
    for _ in range(3000):
        path = "".join(dice.choices("////..aZ9_~-é%\n", k=dice.randint(1, 6)))
        assert parse(path) == parse(f"{path}#top")
    assert parse("/" + "a" * 2000) is None
    assert parse("/a/", "elsewhere.example") is None
