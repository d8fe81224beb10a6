"""Many jobs, in order, on all the machine's cores once that is worth starting them."""

import os
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

_WORTH_SHARING = 0.3  # seconds of work still to do


def in_order(work: Callable[[Job], Outcome], jobs: Sequence[Job]) -> Iterator[Outcome]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    start = time.monotonic()
    for done, job in enumerate(jobs):
        left = len(jobs) - done
        if cores > 1 and left > 1 and done > 1 and (time.monotonic() - start) * left / done > _WORTH_SHARING:
            from multiprocessing import Pool

            # Ctrl-C is for this process to handle; leaving the block ends the others.
            with Pool(min(cores, left), signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
                yield from pool.imap(work, jobs[done:], chunksize=min(8, 1 + left // (8 * cores)))
            return
        yield work(job)
