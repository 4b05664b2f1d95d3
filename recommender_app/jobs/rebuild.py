from recommender_app.catalogue.store import adopt_unnamed_site
from recommender_app.engine.building.assembly import STAGES, build_model
from recommender_app.jobs.gate import objection_to
from recommender_app.jobs.reading import read_catalogue, read_texts
from recommender_app.jobs.shards import Plan, tally
from recommender_app.models import State
from recommender_app.reporting import JobError, Progress, silent
from recommender_app.serving import model_store


def rebuild(progress: Progress = silent, force: bool = False) -> str:
    """Build a model and put it live. Until that last step, the live model stays as it is."""
    adopt_unnamed_site()
    version = State.read().version
    catalogue = read_catalogue()
    if catalogue is None:
        raise JobError("The catalogue is empty. Run recommender_crawl first, or import pages with --pages.")
    pages, plan = catalogue.pages, Plan.make()
    total = tally(plan, 0, pages.index_by_id)
    for shard in range(1, plan.shards):
        progress("Counting", shard, plan.shards)
        total += tally(plan, shard, pages.index_by_id)
    model = build_model(
        catalogue,
        read_texts(pages),
        total.counts,
        total.recent,
        plan.period,
        lambda stage: progress("Learning", stage, STAGES),
    )
    objection = "" if force else objection_to(model, total.recent)
    build = model_store.save(model, version, plan.views, objection)
    if not objection:
        model_store.put_live(build)
    model_store.remove_old_builds()
    if objection:
        raise JobError(
            f"Model {build.pk} is kept but not live: {objection}. "
            "If that is as it should be, run recommender_rebuild --force."
        )
    return f"Model {build.pk} is live: {len(pages):,} pages and {plan.views:,} views."
