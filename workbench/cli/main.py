"""Parse the command line, run one command, and turn bad input into one message.

A command is a module with ``add_arguments(parser)`` and ``run(arguments)``. Only the chosen one is imported.
"""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from workbench import __version__
from workbench.errors import InputError

COMMANDS = {
    "lab": "copy the course to a folder, overwriting nothing, and open JupyterLab",
    "models": "list the models",
    "compare": "the likelihood ratio of a control and a recovered sample",
    "validate": "rank models on held-out sources",
    "voice": "compare voices from recordings, or validate doing so",
}


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a narrow code page must not lose a result
    words = list(sys.argv[1:] if argv is None else argv)
    if words and words[0] in COMMANDS:
        name = words.pop(0)
        parser = argparse.ArgumentParser(f"lr-workbench {name}", description=COMMANDS[name])
    else:
        name = "serve"
        parser = argparse.ArgumentParser(
            "lr-workbench",
            description="See, choose and explain forensic likelihood ratios.\nWith no command, serve the dashboards.",
            epilog="commands (each has its own --help):\n" + "\n".join(f"  {c:10}{s}" for c, s in COMMANDS.items()),
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        parser.add_argument("--version", action="version", version=f"lr-workbench {__version__}")
    command = import_module(f"workbench.cli.{name}")
    command.add_arguments(parser)
    try:
        command.run(parser.parse_args(words))
        sys.stdout.flush()
    except InputError as error:
        print(f"lr-workbench: {error}", file=sys.stderr)
        return 2
    except BrokenPipeError:  # the reader, such as `head`, has what it wanted
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
