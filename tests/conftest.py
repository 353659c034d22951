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
