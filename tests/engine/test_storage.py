import random

import numpy as np
import pytest

from recommender_app.engine import storage
from recommender_app.engine.model import Model
from recommender_app.engine.storage import pack, unpack
from tests.engine.models import model_of, random_sessions


@pytest.fixture(scope="module")
def model():
    return model_of(9, random_sessions(random.Random(1), 9, 30), links={0: [1]})


def test_packing_keeps_every_array(model):
    data = b"".join(pack(model))
    assert b"".join(pack(unpack(data, Model))) == data
    assert unpack(data, Model).pages.paths[8] == "/8/"
    assert unpack(data, Model).usage.sessions.tolist() == model.usage.sessions.tolist()


@pytest.mark.parametrize("kept", [0, 5, 8, 100, -1000, -1])
def test_model_that_is_cut_short_is_refused(model, kept):
    with pytest.raises(ValueError, match="cut short"):
        unpack(b"".join(pack(model))[:kept], Model)


@pytest.mark.parametrize("data", [b"no model at all", bytes(64), b"\2" + bytes(7) + b"[]"])
def test_other_bytes_are_refused(data):
    with pytest.raises(ValueError, match="damaged"):
        unpack(data, Model)


def test_model_of_another_format_is_refused(model, monkeypatch):
    data = b"".join(pack(model))
    monkeypatch.setattr(storage, "FORMAT", storage.FORMAT + 1)
    with pytest.raises(ValueError, match="format"):
        unpack(data, Model)


def test_objects_cannot_be_stored(model):
    with pytest.raises(TypeError, match="numbers or text"):
        model.with_arrays({"mine": {"things": np.array([object()])}})
