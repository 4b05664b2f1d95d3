from recommender_app.conf import conf
from recommender_app.jobs.runner.failures import explain
from recommender_app.jobs.runner.kinds import run
from recommender_app.jobs.runner.lock import drop_broken_connection
from recommender_app.progress import JobError, Progress, silent

OPTIONS = {"crawl": {"rolling": True}}


def update(progress: Progress = silent) -> str:
    """Crawl, rebuild, count and prune. A failure does not stop the next: retention holds on a bad day too."""
    lines, failed = [], False
    for kind in [*(["crawl"] if conf().SITES else []), "rebuild", "count", "prune"]:
        try:
            lines.append(run(kind, progress, **OPTIONS.get(kind, {})))
        except Exception as error:
            lines.append(f"The {kind} job failed. {explain(error)}")
            failed = True
            drop_broken_connection()
    if failed:
        raise JobError("\n".join(lines))
    return "\n".join(lines)
