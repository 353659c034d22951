import io
import sys

import pytest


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
