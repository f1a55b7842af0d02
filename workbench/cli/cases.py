"""What every command for one case shares: its wording, its files, what it prints, and its exit status."""

from __future__ import annotations

import argparse
import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from workbench import casework, reporting
from workbench.casework.phrases import say
from workbench.cli import output
from workbench.errors import InputError
from workbench.notes import Note

C = TypeVar("C", bound="casework.Case | casework.ScoreCase")

OUTPUTS = {"report": (".pdf", ".docx"), "word": (".docx",), "courtroom": (".html",), "save": (".json",)}
_WORDING = {
    "title": "the case's name or reference",
    "population": "the relevant population, such as 'windows in the region'",
    "control_words": "what the control sample is, such as 'the glass from the shop'",
    "recovered_words": "what the recovered sample is",
    "material_words": "a noun such as 'glass'",
    "source_words": "a singular noun such as 'window'",
    "sources_words": "its plural, if adding -s or -es does not make it",
    "piece_words": "a singular noun such as 'fragment'",
    "prosecution": "the prosecution's account, printed as context",
    "defence": "the defence's account, printed as context",
}
_PARTICULARS = {
    "author": "who signs; without an author and a population, the report is a draft",
    "laboratory": "the laboratory's name",
    "date": "as it should be printed (default: a line to write it on)",
    "control_exhibit": "the control's exhibit number",
    "recovered_exhibit": "the recovered sample's exhibit number",
    "information": "the information relied on",
    "analysis": "the analytical method",
}
REWORDING = (*OUTPUTS, *_WORDING, *_PARTICULARS, "scale", "accept", "json", "overwrite")  # they change no calculation

_LONGEST_COMMAND = 150  # letters that can be read on one line of a page
_SPECIAL = re.compile(r'["$`%!\\]')  # to some shell, even within double quotes


def add_case_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--accept", metavar="CONCERN=REASON", action="append", help="go ahead despite a concern that you have checked")
    add("--report", metavar="FILE.pdf", help="write the report")
    add("--word", metavar="FILE.docx", help="write the report as an editable Word document")
    add("--courtroom", metavar="FILE.html", help="write the Courtroom steps as one offline file")
    add("--save", metavar="FILE.json", help="save the case: its data, system, wording and result")
    output.add_output_options(parser)
    add = parser.add_argument_group("reports").add_argument
    for name, meaning in (_WORDING | _PARTICULARS).items():
        add(f"--{name.replace('_', '-')}", metavar="WORDS", help=meaning)
    add("--scale", metavar="NAME", help="enfsi (default), nfc, nfi, evett, or the file of a laboratory's own")


def worded(case: C, arguments: argparse.Namespace) -> C:
    """The case with the words, the scale and the accepted concerns that the options give."""

    def given(names: Collection[str]) -> dict[str, str]:
        return {n.removesuffix("_words"): words for n in names if (words := getattr(arguments, n)) is not None}

    scale, name, scales = case.scale, arguments.scale, casework.SCALES
    if name and name.lower() not in scales and not os.path.isfile(os.path.expanduser(name)):
        raise InputError(f"--scale takes {', '.join(scales)} or the file of a scale, and '{name}' is none of them.")
    if name:
        scale = scales.get(name.lower()) or casework.read_scale(name, decimal=arguments.decimal)
    accepted = {code.strip(): reason for code, _, reason in (one.partition("=") for one in arguments.accept or ())}
    if bare := [code for code, reason in accepted.items() if not reason.strip()]:
        raise InputError(f'Say why, since the report prints it: --accept "{bare[0]}=what you checked".')
    return replace(
        case,
        wording=replace(case.wording, **given(_WORDING)),
        particulars=replace(case.particulars, **given(_PARTICULARS)),
        scale=scale,
        accepted={**case.accepted, **accepted},
    )


def repeating(
    name: str,
    arguments: argparse.Namespace,
    add_arguments: output.AddArguments,
    paths: Collection[str],
    outputs: Collection[str] = OUTPUTS,
) -> str:
    """The report's command, as one line that any shell reads: with its wording only if that allows, or is saved."""
    if arguments.save:
        return f"lr-workbench compare {output.quoted(Path(arguments.save).name)} --report reproduced.pdf"
    paths, words = (*paths, "scale"), (*_WORDING, *_PARTICULARS)
    whole = output.command_line(name, arguments, add_arguments, paths, outputs)
    typed = [*(getattr(arguments, option) or "" for option in words), *(arguments.accept or ())]
    if len(whole) <= _LONGEST_COMMAND and not _SPECIAL.search("".join(typed)):
        return whole
    brief = copy(arguments)
    brief.accept = arguments.accept and [f"{one.partition('=')[0]}=checked" for one in arguments.accept]
    return output.command_line(name, brief, add_arguments, paths, (*outputs, *words))


def conclude(
    evaluation: casework.Evaluation,
    arguments: argparse.Namespace,
    outputs: Mapping[str, Path],
    command: str,
    fields: Mapping[str, object],
    lines: Sequence[str],
) -> int:
    """Write the files, print the result with a command's own JSON ``fields`` or ``lines``, and give the exit status."""
    from workbench.casework.variations import with_variations

    if outputs.keys() & {"report", "word"}:
        evaluation = with_variations(evaluation)  # once for every file

    def report(option: str) -> bytes:
        return reporting.case_report(evaluation, word=outputs[option].suffix.lower() == ".docx", command=command)

    makers = {
        "report": lambda: report("report"),
        "word": lambda: report("word"),
        "courtroom": lambda: reporting.courtroom_html(reporting.finding_of(evaluation)),
        "save": lambda: casework.case_bytes(evaluation),
        "save_system": evaluation.system.to_bytes,
    }
    studying = evaluation.for_study and outputs.keys() <= {"save"}
    if studying or not evaluation.for_study:
        output.write_outputs(outputs, makers, arguments.overwrite)
    has_figure = evaluation.reportable or studying
    marks = [say("report.simulated")] if evaluation.simulated else []
    text = _result(evaluation, lines) if has_figure else _refusal(evaluation)
    output.print_result(arguments, _fields(evaluation) | dict(fields), [*marks, *text])
    return 0 if has_figure else output.NO_REPORTABLE_LR


def _fields(evaluation: casework.Evaluation) -> dict[str, object]:
    lr, said, record = evaluation.result.log10_lr, evaluation.reportable, evaluation.record
    fields = evaluation.summary() | {
        "sentence": reporting.sentences.conclusion(lr, evaluation.words, evaluation.bounds) if said else None,
        "verbal": reporting.sentences.on_scale(lr, evaluation.case.scale) if said else None,
        "simulated": evaluation.simulated,
        "calibrated": not evaluation.for_study,
        "fingerprint": None if evaluation.for_study else evaluation.system.fingerprint,
    }
    if record:
        then = record.entry["result"]
        fields["saved"] = {key: then[key] for key in ("log10_lr", "reportable")} | {
            "software_version": record.entry["software_version"],
            "agrees": not evaluation.differs_from_record and bool(then["reportable"]) == said,
        }
        fields["today_log10_lr"] = evaluation.today.log10_lr if said else None
    return fields


def refusal_lines(reasons: Iterable[Note]) -> list[str]:
    return ["There is no reportable LR.", *(f"- [{note.code}] {note}" for note in reasons)]


def _refusal(evaluation: casework.Evaluation) -> list[str]:
    verdict = evaluation.verdict
    lines = refusal_lines(verdict.reasons)
    if evaluation.for_study:
        return [*lines, "Nothing was written. Add --calibration logistic, or leave out --model."]
    if verdict.acceptable:
        options = " ".join(f'--accept "{code}=what you checked"' for code in verdict.acceptable)
        lines.append(f"If you have checked and all is as it should be, add {options}. The report then says so.")
    return [*lines, *(f"Note: {note}" for note in reporting.sentences.against_record(evaluation))]


def _result(evaluation: casework.Evaluation, own: Sequence[str]) -> list[str]:
    from workbench.formatting import decimal, reported

    sentences, result = reporting.sentences, evaluation.result
    notes = [f"Note: {note}" for note in (*sentences.against_record(evaluation), *evaluation.notes)]
    if evaluation.bounds is None or evaluation.performance is None:
        return [f"For study only, not for reporting: log10 LR {evaluation.in_terms}", *own, *notes]
    spread = sentences.spread(result)
    return [
        sentences.conclusion(result.log10_lr, evaluation.words, evaluation.bounds),
        sentences.on_scale(result.log10_lr, evaluation.case.scale),
        *(f"Accepted [{note.code}]: {reason}" for note, reason in evaluation.verdict.accepted),
        "",
        f"log10 LR {evaluation.in_terms}, before rounding",
        *([f"Range when the sources are resampled: {spread}"] if spread else []),
        "Bounds: {} to {}".format(*map(reported, evaluation.bounds)),
        f"Cllr on held-out sources: {decimal(evaluation.performance.cllr)}",
        *own,
        f"System fingerprint: {evaluation.system.fingerprint}",
        *notes,
    ]
