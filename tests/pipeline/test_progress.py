import io
import logging
import sys
import time

from bursty.pipeline import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


def show_until(shown):
    display = progress.Progress()
    display.plan(3)
    display.start(1, "folds r8")
    display.start(2, "fit r8 dcm")
    display.finish(1)
    deadline = time.monotonic() + 60
    while not shown() and time.monotonic() < deadline:
        time.sleep(0.05)
    display.close()
    assert shown()


def test_a_terminal_gets_one_line_that_names_the_running_step(monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    show_until(lambda: "1/3 steps" in terminal.getvalue() and "fit r8 dcm" in terminal.getvalue())
    assert "\n" not in terminal.getvalue()


def test_a_log_hears_of_a_long_step(monkeypatch, caplog):
    monkeypatch.setattr(progress, "_FIRST_LINE", 0.1)
    with caplog.at_level(logging.INFO, "bursty"):
        show_until(lambda: "1/3 steps" in caplog.text and "fit r8 dcm" in caplog.text)
