import errno

import pytest
from django.core.management import CommandError
from django.db import connection

from recommender_app.models import Job, View
from tests.helpers import run


@pytest.fixture
def expired_views(learn, configure):
    learn(["/a/", "/b/"], [["/a/", "/b/"]])
    View.objects.update(time=1_000_000_000_000)
    configure(RETENTION_DAYS=1)


def failing_with(error):
    def job(*args, **kwargs):
        raise error

    return job


@pytest.mark.parametrize(
    ("error", "cause", "is_logged"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), "No space left on device", False),
        (ZeroDivisionError(), "ZeroDivisionError", True),
    ],
)
def test_update_names_the_cause_and_goes_on(expired_views, monkeypatch, caplog, error, cause, is_logged):
    monkeypatch.setattr("recommender_app.store.builds.save", failing_with(error))
    with pytest.raises(CommandError, match=f"(?s)The rebuild job failed.*{cause}.*Pruned 2 views"):
        run("recommender_update")
    assert cause in Job.objects.get(status="failed").summary
    assert ("Traceback" in caplog.text) == is_logged
    assert not View.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_update_prunes_although_the_database_refuses_to_count(expired_views, caplog):
    with connection.cursor() as cursor:
        cursor.execute("ALTER TABLE recommender_app_day RENAME TO lost")
        try:
            with pytest.raises(
                CommandError, match=r"The count job failed\. The database .*recommender_app_day"
            ):
                run("recommender_update")
        finally:
            cursor.execute("ALTER TABLE lost RENAME TO recommender_app_day")
    assert not View.objects.exists()
    assert "Traceback" not in caplog.text
