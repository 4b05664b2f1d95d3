"""A rebuild under Celery, before and after the workers count its shards."""

from recommender_app.jobs.rebuild import fan_out
from recommender_app.jobs.rebuild.build import Start
from recommender_app.jobs.runner.lock import Run


def next_step(running: Run, may_fan_out: bool) -> str:
    """Hand the job on with the number of shards as its `total`, or finish it."""
    job = running.job
    with running.working():
        start = fan_out.shared_start(job) or Start.read()
        if not may_fan_out or start.plan.shards < 2:
            return running.finish(fan_out.gather(running, start, job.options.get("force", False)))
        fan_out.share(job, start)
        running("Counting", 0, start.plan.shards)
    running.hand_on()
    return ""
