"""How a pass over the data uses the processor's cores.

A pass makes hundreds of small products. If BLAS shares out each one, then on a busy machine each waits for
a thread that is not running, and a fit is a hundred times slower. So BLAS gets one thread, and the blocks
of rows are shared out instead.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from functools import cache
from threading import Lock
from typing import Any, TypeVar

T = TypeVar("T")

WIDE = 300  # columns, from which a block's product is long enough for threads to pay
MAX_THREADS = 4  # more would only wait for memory
_SHARE = 2_000_000  # numbers that make a thread worth starting

_lock = Lock()
_limit = ExitStack()
_users = 0  # the setting is the whole process's, so the last pass to end restores it


@cache
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_thread(columns: int) -> Iterator[None]:
    global _users
    if columns >= WIDE:
        yield
        return
    with _lock:
        if not _users:
            _limit.enter_context(_controller().limit(limits=1))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()


def in_shares(work: Callable[[slice], T], rows: int, columns: int) -> list[T]:
    """The results of the work for each thread's share of the blocks."""
    if columns >= WIDE or (count := min(rows * columns // _SHARE, MAX_THREADS)) < 2:
        return [work(slice(None))]
    from concurrent.futures import ThreadPoolExecutor

    count = min(count, os.cpu_count() or 1)
    with ThreadPoolExecutor(count) as pool:
        # The context carries NumPy's error settings.
        shares = [pool.submit(copy_context().run, work, slice(first, None, count)) for first in range(count)]
        return [share.result() for share in shares]
