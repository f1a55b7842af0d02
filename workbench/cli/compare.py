"""``lr-workbench compare``: the LR of one case, and its report."""

from __future__ import annotations

import argparse
import json
import os
import shlex
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.cli.options import add_table_options, read_background, read_case_sample
from workbench.errors import InputError

if TYPE_CHECKING:
    from workbench.casework import Case, Evaluation, SavedCase

_TABLES = ("background", "control", "recovered")
_OUTPUTS = {"report": ".pdf", "courtroom": ".html", "save": ".json"}
_WORDING = {
    "title": "the case's name or reference",
    "prosecution": "the prosecution's proposition, to follow 'if'",
    "defence": "the defence's proposition, to follow 'if'",
    "population": "the relevant population, such as 'windows in the region'",
    "control": "what the control sample is, such as 'the glass from the shop'",
    "recovered": "what the recovered sample is",
    "material": "a noun such as 'glass'",
    "source": "a singular noun such as 'window'",
    "piece": "a singular noun such as 'fragment'",
}
_OPTION = {name: f"{name}_words" if name in (*_TABLES, "source", "material", "piece") else name for name in _WORDING}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("background", metavar="BACKGROUND", help="a table of sources with replicates; or, alone, a saved case")
    add("control", metavar="CONTROL", nargs="?", help="the measurements of the sample of known origin")
    add("recovered", metavar="RECOVERED", nargs="?", help="the measurements of the questioned sample")
    add("--model", metavar="NAME", help="a textbook model, uncalibrated (default: the recommended system)")
    add("--bandwidth", metavar="LAMBDA", type=float, help="for a kernel model (default: Aitken and Lucy's rule)")
    add("--seed", type=int, default=0, help="for whatever is random (default: 0)")
    add("--json", action="store_true", help="print one JSON object")
    add("--report", metavar="FILE.pdf", type=Path, help="write a plain page and a technical annex")
    add("--courtroom", metavar="FILE.html", type=Path, help="write the Courtroom steps as one offline file")
    add("--save", metavar="FILE.json", type=Path, help="save the case: its data, wording, settings and result")
    add_table_options(parser)
    add = parser.add_argument_group("reports").add_argument
    for name, meaning in _WORDING.items():
        add(f"--{_OPTION[name].replace('_', '-')}", metavar="WORDS", help=meaning)
    add("--scale", metavar="NAME", help="enfsi (default), nfc, nfi, evett, or the file of a laboratory's own")
    add("--second-population", metavar="TABLE", help="another background, for the sensitivity table")


def run(arguments: argparse.Namespace) -> None:
    from workbench import casework, reporting

    outputs = _outputs(arguments)
    saved = _saved(arguments) if arguments.control is None else None
    case = saved.case if saved else _read(arguments, checksums=bool(outputs))
    evaluation = casework.evaluate(_worded(case, arguments))
    if outputs:
        evaluation.trial()
    change = reporting.sentences.change_since(saved, evaluation) if saved else ""
    makers = {
        "report": lambda: reporting.case_report(evaluation, command=_command(arguments), saved=saved),
        "courtroom": lambda: reporting.courtroom_html(reporting.finding_of(evaluation, saved=saved)),
        "save": lambda: casework.case_bytes(evaluation),
    }
    for path, content in [(path, makers[option]()) for option, path in outputs.items()]:
        try:
            path.write_bytes(content)
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    fields = _fields(evaluation)
    if saved:
        fields["notes"] = [change] * bool(change) + fields["notes"]
        fields["saved"] = {"software_version": saved.software_version, "agrees": not change}
        fields["saved"] |= {key: saved.result[key] for key in ("log10_lr", "reportable")}
    print(json.dumps(fields, allow_nan=False) if arguments.json else _text(fields))


def _outputs(arguments: argparse.Namespace) -> dict[str, Path]:
    """The files to write. None may be an input, or lie in a folder that is read as one."""
    outputs = {option: path.expanduser() for option in _OUTPUTS if (path := getattr(arguments, option))}
    names = (getattr(arguments, name) for name in (*_TABLES, "scale", "second_population"))
    inputs = [path for name in names if name and os.path.exists(path := os.path.expanduser(name))]
    for option, path in outputs.items():
        if os.path.exists(path) and any(os.path.samefile(path, given) for given in inputs):
            raise InputError(f"--{option} {path} would overwrite one of the inputs. Choose another name.")
        if path.suffix.lower() != _OUTPUTS[option]:
            raise InputError(f"--{option} takes a name that ends in {_OUTPUTS[option]}, and '{path}' does not.")
        if not os.path.isdir(path.parent):
            raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
    return outputs


def _saved(arguments: argparse.Namespace) -> SavedCase:
    from workbench.casework import open_case
    from workbench.data import SUFFIXES

    if Path(arguments.background).suffix.lower() in SUFFIXES or os.path.isdir(arguments.background):
        raise InputError("Give three tables, BACKGROUND CONTROL RECOVERED, or one saved case.")
    free = {*_OPTION.values(), *_OUTPUTS, "scale", "json", "background"}
    if fixed := [name for name in _given(arguments) if name not in free]:
        raise InputError(
            f"A saved case holds its own data and method, so --{fixed[0].replace('_', '-')} does not apply."
        )
    return open_case(arguments.background)


def _read(arguments: argparse.Namespace, checksums: bool) -> Case:
    from workbench.casework import Case, InputFile
    from workbench.data import SUFFIXES

    if arguments.recovered is None:
        raise InputError("Give three tables, BACKGROUND CONTROL RECOVERED, or one saved case.")
    background = read_background(arguments.background, arguments)
    files = []
    for role in (*_TABLES, "second_population") if checksums else ():
        if name := getattr(arguments, role):
            path = Path(name).expanduser()
            inside = (file for file in sorted(path.glob("[!.~]*")) if file.suffix.lower() in SUFFIXES)
            files += [InputFile.of(role, file) for file in (inside if path.is_dir() else [path]) if file.is_file()]
    second = arguments.second_population
    return Case(
        background,
        read_case_sample(arguments.control, background, arguments),
        read_case_sample(arguments.recovered, background, arguments),
        model=arguments.model or "recommended",
        bandwidth=arguments.bandwidth,
        seed=arguments.seed,
        second_population=read_background(second, arguments) if second else None,
        files=tuple(files),
    )


def _worded(case: Case, arguments: argparse.Namespace) -> Case:
    from workbench.casework import SCALES, read_scale

    words = {name: given for name, option in _OPTION.items() if (given := getattr(arguments, option)) is not None}
    scale, name = case.scale, arguments.scale
    if name and name.lower() not in SCALES and not os.path.isfile(os.path.expanduser(name)):
        raise InputError(f"--scale takes {', '.join(SCALES)} or the file of a scale, and '{name}' is none of them.")
    if name:
        scale = SCALES.get(name.lower()) or read_scale(name, decimal=arguments.decimal)
    return replace(case, wording=replace(case.wording, **words), scale=scale)


def _given(arguments: argparse.Namespace) -> dict[str, Any]:
    parser = argparse.ArgumentParser()
    add_arguments(parser)
    return {name: value for name, value in vars(arguments).items() if value != parser.get_default(name)}


def _command(arguments: argparse.Namespace) -> str:
    """The command that makes the same report in a folder of the inputs, wherever this run read and wrote."""
    given = {name: value for name, value in _given(arguments).items() if name not in (*_OUTPUTS, "json")}
    paths = {name: given[name] for name in (*_TABLES, "scale", "second_population") if name in given}
    short = {name: Path(os.path.abspath(path)).name for name, path in paths.items()}
    if len(set(short.values())) == len(set(paths.values())):
        given |= {name: f"./{file}" if file.startswith("-") else file for name, file in short.items()}
    tables = [given.pop(name) for name in _TABLES if name in given]
    options = (f"--{name.replace('_', '-')}={','.join(v) if name == 'features' else v}" for name, v in given.items())
    return shlex.join(["lr-workbench", "compare", *tables, *options, "--report", "report.pdf"])


def _fields(evaluation: Evaluation) -> dict[str, Any]:
    from workbench.reporting import sentences

    case, fields = evaluation.case, evaluation.summary()
    said, lr = fields["reportable"], fields["log10_lr"]
    wording = case.wording.completed(case.known_source)
    return fields | {
        "sentence": sentences.conclusion(lr, wording, evaluation.bounds) if said else None,
        "verbal": sentences.on_scale(lr, case.scale) if said else None,
        "model": case.model,
        "calibrated": case.model == "recommended",
        "weights": getattr(evaluation.model, "weights", None) if case.model == "recommended" else None,
        "screening_cllr": evaluation.screening_cllr,
        "concerns": sorted({concern.kind for concern in evaluation.concerns}),
        "m": len(case.control),
        "n": len(case.recovered),
        "sources": len(case.background.counts),
        "features": case.background.features,
    }


def _text(fields: dict[str, Any]) -> str:
    if fields["reportable"] is False:
        return "\n".join(fields["notes"])
    terms = [name for name in ("baseline", "similarity", "rarity", "bound") if fields[name] or name != "bound"]
    parts = ", ".join(
        f"{name} {'undefined' if fields[name] is None else format(fields[name], '+.3f')}" for name in terms
    )
    method = "calibrated and bounded" if fields["calibrated"] else "uncalibrated"
    method += " and not validated (--report validates it)" * (fields["reportable"] is None)
    lines = [
        *([fields["sentence"], fields["verbal"], ""] if fields["reportable"] else []),
        f"log10 LR {fields['log10_lr']:.3f} ({parts})",
        f"Model: {fields['model']}, {method}; m = {fields['m']}, n = {fields['n']}, {fields['sources']:,} sources",
    ]
    if fields["bounds"]:
        lines.append("Bounds: log10 LR {:.2f} to {:.2f}".format(*fields["bounds"]))
    if fields["cllr"] is not None:
        lines.append(f"Cllr on held-out sources: {fields['cllr']:.3g}")
    return "\n".join([*lines, *(f"Note: {note}" for note in fields["notes"])])
