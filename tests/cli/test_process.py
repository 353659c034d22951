"""Closed streams, full disks, signals, and systems that lack some of Linux's names."""

import os
import signal
import subprocess
import sys

import pytest

from bursty import NgramModel

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a shell and signals")


@pytest.fixture(autouse=True)
def files(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = write("a.txt", "".join(f"the word w{number}\n" for number in range(2000)))
    NgramModel(2).fit(text).save("a.lm")


def shell(line):
    script = f'bursty() {{ "$0" -B -u -m bursty "$@"; }}; {line}'
    return subprocess.run(["sh", "-c", script, sys.executable], capture_output=True, text=True)


def test_training_needs_no_standard_stream():
    assert shell("bursty lm train a.txt -o b.lm --order 2 <&- >&- 2>&-").returncode == 0
    assert NgramModel.load("b.lm").next() == NgramModel.load("a.lm").next()


def test_a_result_is_printed_without_standard_error():
    done = shell("bursty lm perplexity a.lm a.txt 2>&-")
    assert (done.returncode, done.stdout.split()[0]) == (0, "perplexity")


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("bursty lm info a.lm >&-", "standard output"),
        ("ulimit -f 1; bursty lm score a.lm a.txt > scores", "standard output"),
        ("ulimit -f 1; bursty lm convert a.lm -o b.lm", "b.lm"),
        ("ulimit -f 1; bursty lm train a.txt -o b.lm --memory 9G", "a temporary file in"),
    ],
)
def test_a_failed_write_names_its_file(line, name):
    done = shell(line)
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith(f"bursty: error: {name}")


def test_ctrl_c_ends_a_command_that_is_deep_in_compiled_code(tmp_path):
    program = """
import hashlib, signal
from bursty.cli import main
from bursty.runtime.outputs import atomic_write
def endless():
    with atomic_write("b.lm"):
        print(flush=True)
        hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1)
signal.signal(signal.SIGINT, signal.default_int_handler)
main.main = endless
main.run()
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as run:
        try:
            run.stdout.readline()
            with pytest.raises(subprocess.TimeoutExpired):
                run.wait(0.2)
            run.send_signal(signal.SIGINT)
            assert run.wait(30) == 130
        finally:
            run.kill()
    assert not list(tmp_path.glob("*.partial"))


def test_a_command_runs_without_the_names_that_windows_lacks():
    program = """
import mmap, os, signal, sys
import concurrent.futures.thread, numba, psutil
sys.modules.update(fcntl=None, resource=None, termios=None)
for module, names in [
    (mmap, "MADV_DONTNEED MAP_PRIVATE MAP_SHARED PROT_READ"),
    (os, "posix_fallocate sched_getaffinity fork register_at_fork getuid preadv fchmod"),
    (signal, "SIGPIPE SIGHUP SIGKILL SIGALRM"),
]:
    for name in names.split():
        vars(module).pop(name, None)
from bursty.cli.main import run
run()
"""
    arguments = ["lm", "train", "a.txt", "-o", "b.lm", "--order", "2", "--memory", "9G"]
    subprocess.run([sys.executable, "-c", program, *arguments], check=True)
    assert NgramModel.load("b.lm").next() == NgramModel.load("a.lm").next()
