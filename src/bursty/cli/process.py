"""The command as a process: its standard streams, and being told to stop."""

import os
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from typing import Any, TextIO

from bursty.runtime.outputs import naming_write_errors
from bursty.runtime.partial_files import remove_unfinished

_SECONDS_TO_UNWIND = 1.0


class NamedOutput:
    """Standard output, whose errors say that they are its own."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        with naming_write_errors("standard output"):
            return self._stream.write(text)

    def flush(self) -> None:
        with naming_write_errors("standard output"):
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def open_standard_streams() -> None:
    """Stand in for closed ones, or the next file to be opened would take their number."""
    if sys.stdin is None:
        os.open(os.devnull, os.O_RDONLY)
    # The stand-in is read-only: printing a result fails, and a command that prints none does not.
    output = sys.stdout.fileno() if sys.stdout else os.open(os.devnull, os.O_RDONLY)
    # Always through a buffer. Under PYTHONUNBUFFERED, Python ignores a write that is cut short.
    buffering = 1 if getattr(sys.stdout, "write_through", False) else -1
    sys.stdout = open(output, "w", buffering, "utf-8", newline="\n", closefd=False)  # noqa: SIM115
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w", errors="replace")  # noqa: SIM115


def drop_unwritable_output() -> None:
    """Python flushes again at exit, and would complain and change the exit status."""
    for stream in sys.stdout, sys.stderr:
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def stop_promptly_on_signals() -> None:
    """Unwind on Ctrl-C and `kill`, or else end a moment later without unwinding.

    Python runs a handler only when the main thread is back from compiled code, and waits for
    the other threads at exit. A wake-up socket hears of the signal at once.
    """
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
    heard, told = socket.socketpair()
    told.setblocking(False)
    signal.set_wakeup_fd(told.detach(), warn_on_full_buffer=False)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: signal.set_wakeup_fd(-1))
    threading.Thread(target=_end_after_signal, args=(heard,), daemon=True).start()


def _end_after_signal(heard: socket.socket) -> None:
    while (number := heard.recv(1)[0]) not in (signal.SIGINT, signal.SIGTERM):
        pass
    time.sleep(_SECONDS_TO_UNWIND)
    try:
        remove_unfinished()
        import psutil

        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                child.terminate()
    finally:
        os._exit(128 + number)
