"""The one display of a running workflow: a bar on a terminal, and a line now and then elsewhere."""

import threading
import time

from tqdm import tqdm

from bursty.runtime.errors import log

_FIRST_LINE, _LONGEST_SILENCE = 10, 60  # seconds


class Progress:
    """It keeps time by itself, since a job may run for minutes without a word."""

    def __init__(self) -> None:
        self._done, self._total = 0, 0
        self._running: dict[int, str] = {}
        self._bar = tqdm(disable=None, leave=False, bar_format="bursty: preparing, {elapsed}")
        self._closed = threading.Event()
        self._clock = threading.Thread(target=self._keep_time, daemon=True)
        self._clock.start()

    def say(self, message: str) -> None:
        with self._bar.external_write_mode():
            log.info("%s", message)

    def plan(self, total: int) -> None:
        self._total = self._bar.total = total
        # Steps differ too much in length for an estimate of the time left.
        self._bar.bar_format = "{bar:20} {n}/{total} steps, {elapsed}  {desc}"

    def start(self, job: int, name: str) -> None:
        self._running[job] = name

    def finish(self, job: int) -> None:
        self._running.pop(job, None)
        self._done += 1

    def close(self) -> None:
        self._closed.set()
        self._clock.join()
        self._bar.close()

    def _keep_time(self) -> None:
        began, due = time.monotonic(), _FIRST_LINE
        while not self._closed.wait(0.25):
            running = "; ".join(list(self._running.values())[:3])
            if not self._bar.disable:
                self._bar.n = self._done
                self._bar.set_description_str(running)
            elif (seconds := time.monotonic() - began) >= due:
                due += min(due, _LONGEST_SILENCE)
                steps = f"{self._done}/{self._total} steps" if self._total else "preparing"
                log.info("%s, %s  %s", steps, tqdm.format_interval(seconds), running)
