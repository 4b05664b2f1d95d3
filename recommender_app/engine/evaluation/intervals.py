"""95% intervals that take the session as the unit, since its steps are not independent."""

from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from recommender_app.engine.arrays import Ints

Z = 1.96


class Estimate(TypedDict):
    value: float
    low: float
    high: float


def ratio(amounts: NDArray[Any], units: NDArray[Any], sessions: Ints) -> Estimate | None:
    """The sum of `amounts` for each of `units`. All three have an entry for each step. None without units."""
    if not units.any():
        return None
    value, variance, _ = _ratio(amounts, units, sessions)
    return _estimate(value, value, Z * variance**0.5)


def share(amounts: NDArray[Any], units: NDArray[Any], sessions: Ints) -> Estimate | None:
    """The same for a ratio from 0 to 1, by Wilson's interval, which also holds at the ends."""
    if not units.any():
        return None
    value, variance, count = _ratio(amounts, units, sessions)
    spread = max(value * (1 - value), 0)
    pull = Z**2 * (variance / spread if variance > 0 and spread else 1 / count)
    return _estimate(
        value, (value + pull / 2) / (1 + pull), (pull * spread + pull**2 / 4) ** 0.5 / (1 + pull)
    )


def distinct_share(items: Ints, sessions: Ints, total: int) -> Estimate:
    """The share of `total` items that occur. The jackknife: a session left out takes along its own items."""
    session, item = np.divmod(np.unique(sessions * total + items), total)
    holders = np.bincount(item, minlength=total)
    own = np.bincount(session, holders[item] == 1, 1)
    value = np.count_nonzero(holders) / total
    found = _estimate(value, value, Z * (own.var() * (len(own) - 1)) ** 0.5 / total)
    return Estimate(value=found["value"], low=max(found["low"], 0), high=min(found["high"], 1))


def _ratio(amounts: NDArray[Any], units: NDArray[Any], sessions: Ints) -> tuple[float, float, int]:
    amount, unit = np.bincount(sessions, amounts), np.bincount(sessions, units)
    value, count = amount.sum() / unit.sum(), int(np.count_nonzero(unit))
    return value, ((amount - value * unit) ** 2).sum() / unit.sum() ** 2 * count / max(count - 1, 1), count


def _estimate(value: float, centre: float, margin: float) -> Estimate:
    value, low, high = (round(float(number), 5) + 0.0 for number in (value, centre - margin, centre + margin))
    return Estimate(value=value, low=low, high=high)
