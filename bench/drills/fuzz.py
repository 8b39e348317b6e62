"""The parsers' fuzz tests, with many more examples."""

from bench.drills.common import run_tests


def run():
    run_tests("test_fuzzing.py", FUZZ_EXAMPLES="1000")
