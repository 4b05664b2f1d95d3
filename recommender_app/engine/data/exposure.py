"""How often each page was seen as a tip, where, and what came of it."""

import zlib
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from recommender_app.engine.arrays import Bools, Ints
from recommender_app.engine.data.matrices import summed
from recommender_app.engine.data.summable import Summable
from recommender_app.engine.impressions import Table, Tips
from recommender_app.engine.model import MOST_TIPS, NOWHERE

BOX_NUMBERS = 1024  # a box's number is a hash of its name, so that all shards agree on it
SLOTS = BOX_NUMBERS * MOST_TIPS


@dataclass(frozen=True)
class Exposure(Summable):
    """Each matrix has a row for every page, and a column for every slot: a position in one box."""

    seen: csr_array
    opened: csr_array  # those of `seen` whose page the visitor went on to, by a click or in another way
    clicked: csr_array

    @classmethod
    def of(cls, views: Table, index_by_id: Ints) -> Self:
        """Takes whole sessions whose clicks are matched."""
        tips = Tips(views)
        names, boxes, positions = tips.boxes()
        numbers = np.array([zlib.crc32(name.encode()) % BOX_NUMBERS for name in names], np.int32)
        slots = numbers[boxes] * MOST_TIPS + np.minimum(positions, MOST_TIPS - 1)
        pages, is_clicked = index_by_id.take(tips.pages, mode="clip"), tips.have_bit("clicks")
        is_seen = is_clicked | ~(tips.have_bit("unseen") | _is_below_clicks(positions, is_clicked))

        def total(counted: Bools) -> csr_array:
            counted = counted & (pages != NOWHERE)
            ones = np.ones(np.count_nonzero(counted), np.int64)
            return summed(pages[counted], slots[counted], ones, (index_by_id.max() + 1, SLOTS))

        is_opened = is_clicked | is_seen & _is_opened_later(tips, views)
        return cls(total(is_seen), total(is_opened), total(is_clicked))


def _is_below_clicks(positions: Ints, is_clicked: Bools) -> Bools:
    """A visitor who clicks a tip has probably not weighed those after it in that box."""
    boxes = np.cumsum(positions == 0)
    last_clicks = np.full(len(boxes) + 1, -1, np.int32)
    np.maximum.at(last_clicks, boxes[is_clicked], positions[is_clicked])
    last_click = last_clicks[boxes]
    is_below: Bools = (last_click >= 0) & (positions > last_click)
    return is_below


def _is_opened_later(tips: Tips, views: Table) -> Bools:
    if not len(tips.pages):
        return np.zeros(0, bool)
    sessions = np.unique(views["session"], return_inverse=True)[1] << 32  # leaves room for a page's id
    pairs, numbers = np.unique(sessions + views["page"], return_inverse=True)
    last_opened = np.zeros(len(pairs), np.int64)
    np.maximum.at(last_opened, numbers, views["time"])
    sought = sessions[tips.views] + tips.pages
    places = np.minimum(pairs.searchsorted(sought), len(pairs) - 1)
    is_opened: Bools = (pairs[places] == sought) & (last_opened[places] > views["time"][tips.views])
    return is_opened
