"""A site serves the model that it has until its next rebuild, so each release's models must keep working."""

import gzip
from pathlib import Path

import pytest

from recommender_app.engine.storage import pack, unpack
from recommender_app.engine.strategies import BUILT_IN, Model, Pick, Trail, choose
from recommender_app.engine.strategies.base import Why
from tests.engine.models import rules_of


@pytest.fixture(params=["0.1.0"])
def stored(request):
    """Forty pages. Amid random sessions, sixty went 1, 5, 20 and sixty went 2, 5, 30."""
    return gzip.decompress((Path(__file__).parent / "released" / f"{request.param}.model.gz").read_bytes())


def box(stored, strategy, trail):
    model = unpack(stored, Model)
    return choose(BUILT_IN[strategy](), model, Trail(trail), rules_of(model), 3)


def test_model_opens_whole(stored):
    assert b"".join(pack(unpack(stored, Model))) == stored


@pytest.mark.parametrize(("trail", "tip"), [([1], 5), ([1, 5], 20), ([2, 5], 30), ([9, 8, 7, 3, 2, 5], 30)])
def test_blend_still_finds_what_was_learned(stored, trail, tip):
    assert box(stored, "blend", trail)[0] == Pick(tip, Why.READ_AFTER, trail[-1])


@pytest.mark.parametrize("strategy", ["blend", "exploratory", "popular", "similar"])
def test_box_is_full(stored, strategy):
    assert len({pick.page for pick in box(stored, strategy, [1, 5])}) == 3
