"""The `rtree` command."""

import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib import import_module

from rtree.base.errors import RtreeError, RtreeWarning
from rtree.cli.messages import say
from rtree.cli.parser import build_parser

FAILED, INTERRUPTED, PIPE_CLOSED = 1, 130, 141  # the last two as a shell reports the signals


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. A failure is one line on standard error."""
    arguments = build_parser().parse_args((sys.argv[1:] if argv is None else argv) or ["--help"])
    try:
        # After parsing, so that --help does not wait for pandas.
        command = import_module(f"rtree.cli.commands.{arguments.command}")
        with warnings.catch_warnings(), _exiting_on_signals():
            say_once = cache(say)
            warnings.simplefilter("always", RtreeWarning)
            warnings.showwarning = lambda message, *_, **__: say_once("warning", str(message))
            status = command.run(arguments) or 0
        sys.stdout.flush()
    except KeyboardInterrupt:
        say("error", "Interrupted.")
        return INTERRUPTED
    except BrokenPipeError:
        # Python would complain again when it flushes standard output at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except Exception as error:
        if arguments.traceback:
            raise
        say("error", _describe(error))
        return FAILED
    return status


@contextmanager
def _exiting_on_signals() -> Iterator[None]:
    """Unwind when a scheduler or a closed terminal ends the job, so that no draft is left."""
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [own for own in signal.Signals if is_main and own.name in ("SIGTERM", "SIGHUP")]
    numbers = [own for own in numbers if signal.getsignal(own) == signal.SIG_DFL]  # not under nohup
    for number in numbers:
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


def _describe(error: Exception) -> str:
    if isinstance(error, RtreeError | OSError):
        return str(error)
    if isinstance(error, MemoryError):
        return "Out of memory. Use fewer rows or trees."
    return f"Unexpected {type(error).__name__}: {error}. Add --traceback to see where."
