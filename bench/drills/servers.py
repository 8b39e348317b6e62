"""Two servers behind nginx and PgBouncer: limits exact, searches fresh, a login valid on both."""

from bench.drills.common import run_tests


def run():
    run_tests("test_two_servers.py")
