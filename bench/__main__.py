"""Measure jotnow on a folder of Markdown notes, and print the tables of docs/benchmarks.md."""

import argparse
import importlib
import os
from pathlib import Path

import django

PARTS = ["tokens", "quality", "speed", "scale", "pages", "peer", "transfer"]

parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
parser.add_argument("notes", type=Path, help="a folder of .md files; a first subfolder is the note's tag")
parser.add_argument(
    "queries", type=Path, nargs="+", help="JSON lines: query, relevant paths, maybe an answer"
)
parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="the parts to run")
parser.add_argument("--sizes", type=int, nargs="+", default=[200, 2000, 20_000], help="jots in an account")
parser.add_argument("--others", type=int, default=500_000, help="jots in other accounts")
parser.add_argument("--keep", type=Path, help="a data folder that keeps the embedded notes between runs")
parser.add_argument("--chart", type=Path, default=Path("build/benchmark.svg"), help="where to draw the chart")
options = parser.parse_args()

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from bench.stage import set_stage  # noqa: E402

with set_stage(options) as stage:
    for part in options.only:
        importlib.import_module(f"bench.{part}").run(stage)
