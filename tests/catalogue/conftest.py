import pytest


@pytest.fixture
def example_site(configure):
    configure(SITES=["https://example.com"])
