"""However many workers a host has, its database connections stay its own."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.deployed.load import visitors

pytestmark = pytest.mark.services
WORKERS = 8


@pytest.mark.parametrize("options", [{}, {"pool": {"min_size": 1, "max_size": 2}}], ids=["plain", "pool"])
def test_eight_workers_and_a_role_with_twenty_connections(full_host, options):
    host, role = full_host, full_host.name
    with host.connect() as connection:
        connection.execute(f"CREATE ROLE {role} LOGIN CONNECTION LIMIT 20")
        connection.execute(f"GRANT ALL ON ALL TABLES IN SCHEMA public TO {role}")
    host.configure_database(USER=role, OPTIONS=options)
    host.serve("gunicorn-preload", "--workers", WORKERS)
    host.reach_workers(WORKERS)

    def echo(value):
        return host.visitor().get(f"/echo/{value}/").status_code, host.backends(
            "application_name = 'kijkook'"
        )

    with visitors(host) as load:
        # The host's pages have made no query so far, so all of the role's connections are ours.
        held = [load.goes_on(0.1, views=2) or host.backends(f"usename = '{role}'") for _ in range(20)]
        assert max(held) <= 2
        with ThreadPoolExecutor(WORKERS) as pool:
            statuses, ours = zip(*pool.map(echo, range(200)), strict=True)
    assert set(statuses) == {200}
    assert max(ours) in (1, 2)
    load.assert_all_stored()
