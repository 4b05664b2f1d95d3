import pytest
from django.test import RequestFactory

from recommender_app.tracking.clients import client_of


def client(peer, forwarded=""):
    return client_of(RequestFactory().get("/", REMOTE_ADDR=peer, HTTP_X_FORWARDED_FOR=forwarded))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (("11.0.0.1", "12.0.0.1"), ("11.0.0.1", "12.0.0.2")),
        (("10.0.0.1", "12.0.0.1, 11.0.0.1"), ("10.0.0.2", "12.0.0.2," * 900 + "11.0.0.1, 10.0.0.3")),
        (("10.0.0.1", "12.0.0.1, 11.0.0.1:4711"), ("::ffff:11.0.0.1",)),
        (("2a00:1:2:3::1",), ("", "[2a00:1:2:3:ffff::2]:443")),
        (("fd00::1",), ("fd00::2",)),
        (("10.0.0.1", "nonsense"), ("10.0.0.1", "[]")),
    ],
)
def test_one_client_cannot_pass_for_two(one, other):
    assert client(*one) == client(*other)


def test_clients_are_told_apart_behind_a_proxy_and_on_an_intranet():
    addresses = ["11.0.0.1", "11.0.0.2", "10.0.0.5", "10.0.0.6", "2a00:1:2:3::1", "2a00:1:2:4::1"]
    assert len({client("127.0.0.1", address) for address in addresses}) == len(addresses)


def test_hash_depends_on_the_secret_key(settings):
    before = client("11.0.0.1")
    settings.SECRET_KEY = "another"
    assert client("11.0.0.1") != before
