"""A site's own strategy: any object with `__call__(model, trail, rules, count)`, and perhaps `fit(site)`."""

from typing import TYPE_CHECKING, Any

from recommender_app.engine.model import Model
from recommender_app.engine.strategies.base import Pick, Rules, Strategy, Trail

if TYPE_CHECKING:
    from recommender_app.engine.data.site import SiteData


class Own(Strategy):
    """Holds it to the rules, so that a mistake in it cannot show a withdrawn page."""

    may_say_more_later = True

    def __init__(self, name: str, given: Any) -> None:
        self.name, self.given = name, given

    def fit(self, site: "SiteData") -> Any:
        if not hasattr(self.given, "fit"):
            return None
        arrays = self.given.fit(site)
        return {} if arrays is None else arrays

    def is_ready(self, model: Model) -> bool:
        return not hasattr(self.given, "fit") or self.name in model.arrays

    def recommend(self, model: Model, trail: Trail, rules: Rules, count: int) -> list[Pick]:
        if not self.is_ready(model):
            return []
        if hasattr(self.given, "fit") and model is not model.built:  # its arrays know no newer page
            size = len(model.built.pages)
            if trail.current >= size:
                return []
            model, trail, rules = model.built, trail.before(size), rules.before(size)
        allowed = rules.allowed(model, trail.pages[-1])
        picks = {pick.page: pick for pick in self.given(model, trail, rules, count)}
        return [pick for page, pick in picks.items() if page >= 0 and allowed[page]][:count]
