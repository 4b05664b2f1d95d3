"""Kijk ook: a see-also box that learns from how visitors move through a site."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from recommender_app.catalogue.withdrawal import restore, withdraw
    from recommender_app.serving.handing_in import suggest
    from recommender_app.serving.publishing import forget, refresh
    from recommender_app.serving.recommend import Tip, recommend

__all__ = ["Tip", "forget", "recommend", "refresh", "restore", "suggest", "withdraw"]

_HOMES = {
    "Tip": "serving.recommend",
    "recommend": "serving.recommend",
    "forget": "serving.publishing",
    "refresh": "serving.publishing",
    "restore": "catalogue.withdrawal",
    "suggest": "serving.handing_in",
    "withdraw": "catalogue.withdrawal",
}


def __getattr__(name: str) -> Any:
    # Django imports this package before models may be defined.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return globals()[name]
