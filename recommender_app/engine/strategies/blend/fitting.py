"""The steps by which a rebuild fits `blend`."""

import numpy as np

from recommender_app.engine.arrays import Floats
from recommender_app.engine.data.site import SiteData
from recommender_app.engine.model import Pages
from recommender_app.engine.strategies.base import Rules
from recommender_app.engine.strategies.blend import features
from recommender_app.engine.strategies.blend.appeal import Appeal
from recommender_app.engine.strategies.blend.examples import examples
from recommender_app.engine.strategies.blend.ranker_training import train
from recommender_app.engine.strategies.blend.ranking import Ranking
from recommender_app.engine.strategies.blend.rates import Rates
from recommender_app.engine.strategies.blend.table_building import evidence_tables, overlap_lists
from recommender_app.engine.strategies.blend.tables import Columns, Lists

LANDING_TIPS = 4
VIEWS_FOR_HALF_TRUST = 1000


def fit_ranking(site: SiteData) -> Ranking:
    credited = site.recent.only(site.recent.is_evidence(len(site.pages)))
    ranker = train(examples(site, credited), _built_in_weights(int(site.counts.movement.views.sum())))
    site.checkpoint()
    rates = Rates(site.counts.movement.with_clicks_credited(), site.content)
    tables = evidence_tables(rates, credited, np.arange(len(site.pages)))
    return Ranking(tables, ranker, overlap_lists(rates), Appeal.of(site.counts.exposure))


def _built_in_weights(views: int) -> Floats:
    vector, trust = Columns.defined().vector, views / (views + VIEWS_FOR_HALF_TRUST)
    return (1 - trust) * vector(features.WEIGHTS_WITHOUT_VIEWS) + trust * vector(features.WEIGHTS_WITH_VIEWS)


def landing_boxes(ranking: Ranking, pages: Pages) -> Lists:
    """The box of a session's first view is the same for everyone, so it is made beforehand."""
    rules, boxes = Rules(np.zeros(len(pages), bool)), []
    for page in range(len(pages)):
        ranked = ranking.best(pages, [page], rules, LANDING_TIPS)
        boxes.append(ranked + [(page, 0)] * (LANDING_TIPS - len(ranked)))
    table = np.array(boxes, np.int32)
    return Lists(table[:, :, 0].copy(), table[:, :, 1].copy())
