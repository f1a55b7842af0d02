"""``lr-workbench validate``: rank models on held-out sources."""

from __future__ import annotations

import argparse
import json
import math
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.cli.options import add_table_options, read_background
from workbench.errors import InputError

if TYPE_CHECKING:
    from workbench.validation import Leaderboard


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("background", metavar="BACKGROUND", help="a table of sources with replicates")
    add(
        "--model",
        metavar="NAME",
        action="append",
        help="repeat for several (default: recommended, and all fast models)",
    )
    add("-m", type=int, help="measurements in a control sample (default: half of a source)")
    add("-n", type=int, help="measurements in a recovered sample (default: the rest)")
    add("--scheme", choices=["k-fold", "leave-pair-out"], default="k-fold", help="how to hold sources out")
    add("--folds", type=int, default=5, help="for k-fold (default: 5)")
    add("--ordered", action="store_true", help="rows are in time order: the control is the first, not a random draw")
    add("--validation", metavar="TABLE", help="test on this table of other sources, in place of folds")
    add(
        "--calibration",
        metavar="NAME",
        help="calibrate and bound the named models: logistic, pav, kernel or bi-gaussianised (default: raw LRs)",
    )
    add("--seed", type=int, default=0, help="for every random split (default: 0)")
    add("--json", action="store_true", help="print one JSON object")
    add("--report", metavar="FILE.pdf", type=Path, help="write a validation report")
    add_table_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from tqdm import tqdm

    from workbench.validation import validate

    if arguments.report and (arguments.report.suffix.lower() != ".pdf" or not arguments.report.parent.is_dir()):
        raise InputError(f"Cannot write the report to {arguments.report}: name a .pdf file in a folder that exists.")
    if arguments.seed < 0:
        raise InputError("--seed must be 0 or more.")
    background = read_background(arguments.background, arguments)
    validation = read_background(arguments.validation, arguments) if arguments.validation else None
    options = {
        name: getattr(arguments, name) for name in ("m", "n", "scheme", "folds", "ordered", "calibration", "seed")
    }
    # The delay keeps the bar out of quick runs, and out of the message about bad input.
    with tqdm(desc="Validating", file=sys.stderr, leave=False, delay=0.3, unit="step") as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        board = validate(background, arguments.model, validation=validation, progress=progress, **options)
    notes = [*background.notes, *(validation.notes if validation else ())]
    if arguments.report:
        _write_report(board, arguments)
    print(json.dumps(_as_json(board, notes), allow_nan=False) if arguments.json else "\n".join([repr(board), *notes]))


def _as_json(board: Leaderboard, reading_notes: list[str]) -> dict[str, Any]:
    """JSON has no infinity or NaN, so those are null."""
    rows = [
        {
            str(key): None if isinstance(value, float) and not math.isfinite(value) else value
            for key, value in row.items()
        }
        for row in board.table.reset_index().to_dict("records")
    ]
    return rows[0] | {
        "models": rows,
        "unsuitable": board.unsuitable,
        "m": board.m,
        "n": board.n,
        "counts": board.counts,
        "verdict": board.verdict,
        "description": board.description,
        "notes": [*board.notes, *reading_notes],
    }


def _command(arguments: argparse.Namespace) -> str:
    """The command line that gives these arguments."""
    parser = argparse.ArgumentParser()
    add_arguments(parser)
    words = ["lr-workbench", "validate", arguments.background]
    for name, value in vars(arguments).items():
        if name not in ("background", "json") and value != parser.get_default(name):
            for one in value if name == "model" else [",".join(value) if name == "features" else value]:
                words += [f"-{name}" if len(name) == 1 else f"--{name}", *([] if one is True else [str(one)])]
    return shlex.join(words)


def _write_report(board: Leaderboard, arguments: argparse.Namespace) -> None:
    from workbench import reporting

    files = [Path(path) for path in (arguments.background, arguments.validation) if path]
    pdf = reporting.validation_report(board, files=files, command=_command(arguments))
    try:
        arguments.report.write_bytes(pdf)
    except OSError as error:
        raise InputError(f"Cannot write the report to {arguments.report}: {error.strerror}.") from None
