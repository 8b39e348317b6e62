import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class SizedCache(Generic[T]):
    """Holds what was used most recently, up to a total weight. The latest entry stays whatever it weighs."""

    def __init__(self, weigh: Callable[[T], int]) -> None:
        self.weigh, self.weight = weigh, 0
        self.entries: OrderedDict[Hashable, T] = OrderedDict()
        self.lock = threading.Lock()

    def get(self, key: Hashable) -> T | None:
        return self.entries.get(key)

    def keep(self, key: Hashable, value: T, limit: int) -> None:
        """Call it on every use."""
        with self.lock:
            if key in self.entries:
                self.weight -= self.weigh(self.entries[key])
            self.entries[key] = value
            self.entries.move_to_end(key)
            self.weight += self.weigh(value)
            while self.weight > limit and len(self.entries) > 1:
                self.weight -= self.weigh(self.entries.popitem(last=False)[1])
