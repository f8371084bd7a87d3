"""How many cores this process may use."""

import os
from functools import lru_cache


def usable_cores() -> int:
    """Count as joblib does: within affinity, a container's CPU quota and LOKY_MAX_CPU_COUNT."""
    affinity = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else None
    return _count(affinity, os.environ.get("LOKY_MAX_CPU_COUNT"))


@lru_cache(maxsize=1)
def _count(*settings: object) -> int:
    """joblib reads files, which a small fit would feel, so ask again only if `settings` change."""
    from joblib import cpu_count

    return cpu_count()
