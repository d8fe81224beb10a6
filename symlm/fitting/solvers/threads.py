"""BLAS on one thread, for passes over the data.

A pass makes hundreds of small products. Threads gain little on them, and on a busy machine each product
waits for a thread that is not running, which makes a fit a hundred times slower.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock
from typing import Any

WIDE = 300  # columns, from which a block's product is long enough for threads to pay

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
