"""Timing, and Markdown tables."""

import time
from statistics import median


def time_call(call, *arguments):
    began = time.perf_counter()
    call(*arguments)
    return (time.perf_counter() - began) * 1000


def time_median(call, inputs):
    """Milliseconds."""
    return median(time_call(call, given) for given in inputs)


def print_table(title, header, rows):
    def show(cell):
        return (
            f"{cell:,.{2 if cell < 10 else 1 if cell < 100 else 0}f}"
            if isinstance(cell, float)
            else f"{cell:,}"
            if isinstance(cell, int)
            else cell
        )

    print(f"\n## {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(show, row))} |", flush=True)
