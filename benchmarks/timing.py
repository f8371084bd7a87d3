"""Time a call, and print the results as Markdown."""

import gc
import time
from statistics import median
from typing import Any, NamedTuple

THREADS = 2
ENOUGH_SECONDS = 0.6
LONG_SECONDS = 4  # a shorter call is run about three times at least
MOST_RUNS = 200
SECONDS_PER_TURN = 0.04
LONG_ROUND_SECONDS = 1.0


class Timed(NamedTuple):
    seconds: float
    value: Any = None
    gave_up: bool = False  # `seconds` is then a lower bound


def best_of(run_once):
    """Repeat until the runs add up to enough time, and keep the quickest."""
    runs = [run_once()]
    enough = (
        ENOUGH_SECONDS
        if runs[0].seconds > LONG_SECONDS
        else max(ENOUGH_SECONDS, 2.5 * runs[0].seconds)
    )
    while sum(run.seconds for run in runs) < enough and len(runs) < MOST_RUNS:
        runs.append(run_once()._replace(value=runs[0].value))
    return min(runs, key=lambda run: run.seconds)


def once(call):
    start = time.perf_counter()
    value = call()
    return Timed(time.perf_counter() - start, value)


def timed(call):
    gc.collect()
    time.sleep(0.1)  # Some peers' threads spin for a while after their work.
    return best_of(lambda: once(call))


def timed_warm(call):
    """Time rtree. A first call loads or compiles the kernels."""
    call()
    return timed(call)


def in_turns(timers):
    """Time rtree, which comes first, and its peers; then rtree and the quicker peers twice more.

    A shared machine has slow spells, which would otherwise fall on one side of a ratio.
    """
    best = [timer() for timer in timers]
    quickest = min(peer.seconds for peer in best[1:])
    again = [0] + [at for at in range(1, len(best)) if best[at].seconds < 1.6 * quickest]
    for at in again * 2:
        best[at] = best[at]._replace(seconds=min(best[at].seconds, timers[at]().seconds))
    return best


def alternating(timers):
    """Give each named timer a turn, three times over if that is quick. Return median seconds."""
    turns = {name: [] for name in timers}
    for _ in range(3):
        for name, timer in timers.items():
            time.sleep(SECONDS_PER_TURN)  # Some peers' threads spin for a while after their work.
            runs = [timer().seconds]
            while sum(runs) < SECONDS_PER_TURN:
                runs.append(timer().seconds)
            turns[name].append(median(runs))
        if sum(own[0] for own in turns.values()) > LONG_ROUND_SECONDS:
            break
    return {name: median(own) for name, own in turns.items()}


def with_range(values, unit=""):
    return f"**{median(values):.1f}{unit}** ({min(values):.1f} to {max(values):.1f})"


def seconds(result):
    return f"{'> ' * result.gave_up}{result.seconds:.3g}"


def ratio(ours, *peers):
    """How many times faster rtree is than the fastest peer."""
    fastest = min(peers, key=lambda peer: peer.seconds)
    return f"**{'> ' * fastest.gave_up}{fastest.seconds / ours.seconds:.1f}x**"


def heading(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def compare(label, ours, peer):
    row(label, seconds(ours), seconds(peer), ratio(ours, peer))
