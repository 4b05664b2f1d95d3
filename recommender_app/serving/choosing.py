"""The tips for all boxes of one page."""

from collections.abc import Sequence

from recommender_app.engine.model import LONGEST_TRAIL
from recommender_app.models.comparisons import NO_BOX
from recommender_app.models.views import NO_PAGE
from recommender_app.runtime.snapshot import Snapshot
from recommender_app.serving.box import Box
from recommender_app.serving.query import Choice, Query, Selection, tips_for
from recommender_app.tracking import trail as trails
from recommender_app.tracking.impressions import Shown
from recommender_app.tracking.trail import Carried, Step

Tips = list[list[Choice]]  # for each box


def choose(snapshot: Snapshot, query: Query, boxes: Sequence[Box], strategy: str) -> Tips:
    """Boxes with one name are one box, and boxes with different names share no tip."""
    wanted = [box for box in boxes if strategy != NO_BOX and (query.is_on_page or box.anywhere)]
    found: dict[tuple[str, Selection], list[Choice]] = {}
    for box in wanted:
        if (box.name, box.selection) not in found:
            count = max(one.size for one in wanted if (one.name, one.selection) == (box.name, box.selection))
            taken = [tip.page_id for (name, _), tips in found.items() if name != box.name for tip in tips]
            selection = box.selection._replace(strategy=box.selection.strategy or strategy)
            left_out = [*query.left_out, *taken]
            own = query._replace(selection=selection, count=count, language=box.language, left_out=left_out)
            found[box.name, box.selection] = tips_for(snapshot, own)
    return [found[box.name, box.selection][: box.size] if box in wanted else [] for box in boxes]


def impersonal(
    snapshot: Snapshot, site: str, page_id: int, boxes: Sequence[Box], left_out: Sequence[int] = ()
) -> Tips:
    query = Query(Selection(), 0, [page_id] if page_id else [], bool(page_id), site, left_out=left_out)
    return choose(snapshot, query, boxes, snapshot.treatment()[1])


def shown_in(box: Box, tips: Sequence[Choice], is_seen: bool = True) -> Shown:
    return Shown(
        box.name, [tip.page_id for tip in tips], [tip.page_id for tip in tips if tip.is_exploring], is_seen
    )


def query_for(site: str | None, carried: Carried, steps: list[Step], is_guess: bool = False) -> Query:
    """Of guessed steps, it is not known what they showed, and their view is not recorded."""
    on_pages = [step for step in steps if step.page != NO_PAGE]
    recent = on_pages[-LONGEST_TRAIL:]
    return Query(
        Selection(),
        0,
        [step.page for step in recent],
        steps[-1].page != NO_PAGE,
        site or "",
        times=[step.time for step in recent],
        shown=lambda place: None if is_guess else trails.split_ids(recent[place].shown),
        handed=carried.handed,
        left_out=[*carried.older, *(step.page for step in on_pages[:-LONGEST_TRAIL])],
        may_explore=not is_guess,
    )
