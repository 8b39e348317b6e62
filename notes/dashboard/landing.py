"""The page for visitors, and the measured figures that it shows."""

from typing import NamedTuple

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render


class Cost(NamedTuple):
    """In o200k_base tokens. docs/benchmarks.md says how each was measured."""

    product: str
    version: str
    connect: int
    # None where a search has no limit on what it returns.
    search: int | None
    # The reply to a save, and what a read adds to the note's own text.
    save: int
    read: int


JOTNOW = Cost("jotnow", "", 305, 54, 6, 18)
PEERS = [
    Cost("server-memory", "2026.8.31", 901, None, 292, 72),
    Cost("mcp-memory-service", "12.4.0", 8156, 1564, 46, 98),
    Cost("basic-memory", "0.24.1", 12779, 343, 300, 33),
]


def show_landing(request: HttpRequest) -> HttpResponse:
    costs = [JOTNOW, *PEERS]
    context = {"own": JOTNOW, "costs": costs, "most": max(cost.connect for cost in costs)}
    return render(request, "dashboard/landing.html", context)
