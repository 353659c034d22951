"""`bursty lm`."""

from bursty.cli.options import Commands, add_command


def add_commands(commands: Commands) -> None:
    add_command(commands, "lm", None, "n-gram language models", "bursty lm train a.txt -o a.lm")
