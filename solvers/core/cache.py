"""Caches that threads can share: one that is bounded in bytes, and one that keeps nothing alive."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, Protocol, TypeVar
from weakref import WeakValueDictionary

from .progress import NO_PROGRESS, POLL_SECONDS, Progress


class Measurable(Protocol):
    """Anything that knows how much memory it holds, as a NumPy array does."""

    @property
    def nbytes(self) -> int: ...


Value = TypeVar("Value", bound=Measurable)
Shared = TypeVar("Shared")


class LruCache:
    """Keeps the most recently used values, up to `max_bytes` in all. The newest is always kept.

    Only a finished value is stored, so work that fails or is cancelled evicts nothing.
    """

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._lock = threading.Condition()  # notified whenever a key is unlocked
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._being_made: dict[Hashable, Progress] = {}
        #: The total size of the values that are kept.
        self.nbytes = 0

    def get(self, key: Hashable) -> Any:
        """Return the value stored under a key, or None."""
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def put(self, key: Hashable, value: Measurable) -> None:
        """Store a value, and evict the least recently used ones until the rest fit."""
        size = value.nbytes
        with self._lock:
            self.nbytes += size - self._entries.pop(key, (None, 0))[1]
            self._entries[key] = value, size
            while self.nbytes > self._max_bytes and len(self._entries) > 1:
                _, (_, evicted_size) = self._entries.popitem(last=False)
                self.nbytes -= evicted_size

    @contextmanager
    def lock_key(self, key: Hashable, progress: Progress) -> Iterator[None]:
        """Be the only thread that is making the value of a key, while in this block.

        If another thread is making it, wait for that one first and report its progress. Look in
        the cache on entering the block: the other thread has stored the value unless it stopped.
        """
        while True:
            with self._lock:
                if self._lock.wait_for(lambda: key not in self._being_made, POLL_SECONDS):
                    self._being_made[key] = progress
                    break
                other = self._being_made[key]
            progress.update(other.fraction)
        try:
            yield
        finally:
            with self._lock:
                del self._being_made[key]
                self._lock.notify_all()

    def get_or_make(
        self, key: Hashable, make: Callable[[], Value], progress: Progress = NO_PROGRESS
    ) -> Value:
        """Return the value stored under a key, calling `make` for it if there is none."""
        with self.lock_key(key, progress):
            value = self.get(key)
            if value is None:
                value = make()
                self.put(key, value)
            return value


class WeakMemo(Generic[Shared]):
    """Lets runs share the value of a pure function for as long as one of them still holds it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._values: WeakValueDictionary[Hashable, Shared] = WeakValueDictionary()

    def get_or_make(self, key: Hashable, make: Callable[[], Shared]) -> Shared:
        """Return the value of a key that is in use, or else call `make`. It never waits."""
        with self._lock:
            value = self._values.get(key)
        if value is None:
            made = make()
            with self._lock:
                value = self._values.setdefault(key, made)
        return value


def array_bytes(*holders: object) -> int:
    """Return the memory in the NumPy arrays among these objects and among their attributes.

    A sparse matrix keeps its arrays as attributes, so it may be one of either.
    """

    def size(value: object, depth: int) -> int:
        if hasattr(value, "__array_interface__"):
            return getattr(value, "nbytes", 0)
        if depth == 0 and not hasattr(value, "indptr"):
            return 0
        attributes = list(getattr(value, "__dict__", {}).values())
        return sum(size(each, 0) for each in attributes)

    return sum(size(holder, 1) for holder in holders)
