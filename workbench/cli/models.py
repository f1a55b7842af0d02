"""``lr-workbench models``: one model a line, its name first."""

import argparse

from workbench.models.catalogue import MODELS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command has no options."""


def run(arguments: argparse.Namespace) -> None:
    width = max(map(len, MODELS)) + 2
    for name, entry in MODELS.items():
        print(f"{name:{width}}{entry.summary}{' (slow)' if entry.slow else ''}")
