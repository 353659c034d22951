import io
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from bursty.cli.main import main


@pytest.fixture(scope="session")
def cases():
    """Small inputs of the kinds that break other tools."""
    return Path(__file__).parent / "cases"


@pytest.fixture
def bursty(capfd):
    """Run the command line in this process; the result has `status`, `out` and `err`."""

    def run(*arguments):
        capfd.readouterr()
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        out, err = capfd.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture
def write(tmp_path):
    """Write text or bytes under a name, and return the path."""

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


class Pipe(io.BytesIO):
    def seekable(self):
        return False


@pytest.fixture
def pipe(monkeypatch):
    """Put bytes on standard input, and return the name that stands for it."""

    def feed(content):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(Pipe(content)))
        return "-"

    return feed
