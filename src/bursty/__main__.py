"""`python -m bursty`."""

from bursty.cli.main import run

run()
