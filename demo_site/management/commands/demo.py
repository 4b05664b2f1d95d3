import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.core.cache import cache
from django.core.management import BaseCommand, CommandError, call_command
from django.core.servers.basehttp import ThreadedWSGIServer
from django.utils import timezone

from demo_site.current import current_site
from demo_site.environment import ADDRESS, DATA, DATABASE, FOLDER, PORT
from demo_site.folder import TRAFFIC_FILE, FolderError
from demo_site.secret import kept_secret
from demo_site.server import listen, serving
from demo_site.simulation import WEEKS, simulate, write_csv
from recommender_app.jobs.runner.kinds import run
from recommender_app.serving.recommend import current_snapshot

LOADING_SECONDS = 60


class Command(BaseCommand):
    help = (
        "Serve the demo with learned tips. Environment: DEMO_SITE (a site folder; default the Dutch site), "
        "DEMO_PORT (default 8000) and DEMO_DATA (default .demo)."
    )

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            current_site()
        except FolderError as error:
            raise CommandError(error) from error
        with suppress(KeyboardInterrupt), self.claim_port() as server:
            self.step("Preparing the database")
            call_command("migrate", verbosity=0)
            password = self.make_admin()
            with serving(server):
                self.learn()
                self.announce(password)
                while True:
                    time.sleep(3600)

    def claim_port(self) -> ThreadedWSGIServer:
        try:
            return listen(PORT)
        except OSError as error:
            raise CommandError(
                f"Can't serve on port {PORT}: {error.strerror}. "
                "Choose another with `make demo PORT=...` or DEMO_PORT."
            ) from error

    def make_admin(self) -> str:
        password = kept_secret(DATA / "admin-password", 9)
        admin, _ = User.objects.get_or_create(
            username="admin", defaults={"is_staff": True, "is_superuser": True}
        )
        # Setting the same password again would log the admin out.
        if not admin.check_password(password):
            admin.set_password(password)
            admin.save()
        return password

    def learn(self) -> None:
        self.step("Crawling the site")
        call_command("recommender_crawl")
        if FOLDER:
            self.step(f"Importing the traffic in {TRAFFIC_FILE}")
            call_command("recommender_import", str(FOLDER / TRAFFIC_FILE))
        else:
            self.step(f"Importing {WEEKS} weeks of simulated traffic")
            call_command("recommender_import", str(self.simulated_traffic()))
        self.step("Building the model")
        call_command("recommender_rebuild")
        run("count")
        self.wait_for_model()
        # The crawl filled the cache with pages that had no box yet.
        cache.clear()

    def wait_for_model(self) -> None:
        """A background thread loads it, and the first visitor should not find a page without a box."""
        deadline = time.monotonic() + LOADING_SECONDS
        while not ((snapshot := current_snapshot()) and snapshot.loaded):
            if time.monotonic() > deadline:
                raise CommandError(f"The model was built, but not loaded within {LOADING_SECONDS} seconds.")
            time.sleep(0.1)

    def simulated_traffic(self) -> Path:
        # Made once: the import skips views that it has, but a new simulation would have new times.
        file = DATABASE.with_suffix(".simulated.csv")
        if not file.exists():
            write_csv(simulate(current_site(), end=timezone.now()), file)
        return file

    def announce(self, password: str) -> None:
        self.stdout.write(self.style.SUCCESS(f"\nThe demo is ready at {ADDRESS}/"))
        self.stdout.write(
            f"Admin: {ADDRESS}/admin/recommender_app/overview/ (user admin, password {password})"
        )
        self.stdout.write("Stop with Ctrl-C.")
        self.stdout.flush()

    def step(self, message: str) -> None:
        self.stdout.write(self.style.MIGRATE_HEADING(message))
        self.stdout.flush()
