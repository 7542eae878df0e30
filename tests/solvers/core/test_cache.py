"""The cache keeps to its bytes, and makes each value once."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from plate_studio.solvers import Cancelled
from plate_studio.solvers.core.cache import LruCache, array_bytes
from plate_studio.solvers.core.progress import Progress
from scipy import sparse


@given(st.lists(st.tuples(st.integers(0, 8), st.integers(0, 150))))
def test_it_keeps_the_most_recent_values_that_fit(puts):
    cache, expected = LruCache(100), {}
    for key, size in puts:
        cache.put(key, np.zeros(size, "u1"))
        expected.pop(key, None)
        expected[key] = size
        while sum(expected.values()) > 100 and len(expected) > 1:
            del expected[next(iter(expected))]
    assert cache.nbytes == sum(expected.values())
    assert {key for key in range(9) if cache.get(key) is not None} == set(expected)


def test_reading_a_value_keeps_it_and_failed_work_evicts_nothing():
    def fail():
        raise Cancelled("")

    cache = LruCache(16)
    cache.put("a", np.ones(1))
    cache.put("b", np.ones(1))
    with pytest.raises(Cancelled):
        cache.get_or_make("c", fail)
    assert cache.get("a") == 1
    cache.get_or_make("c", lambda: np.ones(1))
    assert [cache.get(key) is not None for key in "abc"] == [True, False, True]


@pytest.mark.parametrize("first_fails", [False, True])
def test_a_second_thread_waits_for_the_first_and_takes_over_if_it_stops(first_fails):
    cache, began, is_followed = LruCache(100), threading.Event(), threading.Event()
    leader = Progress(lambda _: None)

    def make_slowly():
        leader.report(0.5)
        began.set()
        is_followed.wait()
        if first_fails:
            raise Cancelled("")
        return np.array(1)

    with ThreadPoolExecutor(1) as pool:
        pool.submit(cache.get_or_make, "key", make_slowly, leader)
        began.wait()
        follower = Progress(lambda _: is_followed.set())
        assert cache.get_or_make("key", lambda: np.array(2), follower) == (2 if first_fails else 1)
    assert follower.fraction == 0.5


def test_arrays_are_counted_inside_objects_and_sparse_matrices():
    class Holder:
        def __init__(self):
            self.dense, self.matrix = np.zeros(10), sparse.eye_array(5, format="csr")

    assert array_bytes(Holder(), np.zeros(3)) == 80 + (40 + 20 + 24) + 24
