"""The saved case: one JSON file. Every format version that was ever written must go on opening, whole."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from workbench import __version__
from workbench.casework.case import Case, InputFile, Subset
from workbench.casework.evaluation import Evaluation
from workbench.casework.scales import Band, Scale
from workbench.casework.wording import Wording
from workbench.data import MAX_BYTES, MAX_FEATURES, MAX_ROWS, File, Measurements
from workbench.data.files import load
from workbench.data.limits import MAX_ID_LENGTH
from workbench.errors import InputError

FORMAT, FORMAT_VERSION = "lr-workbench case", 1

_SCHEMA = Path(__file__).with_name("case.schema.json")
_SAME = 1e-6  # in log10 LR: machines differ in the last digits of a fit


@dataclass(frozen=True, eq=False)
class SavedCase:
    """A case as it was saved, with the ``result`` of that day: ``Evaluation.summary`` from ``software_version``."""

    case: Case
    result: dict[str, Any]
    software_version: str

    def agrees_with(self, evaluation: Evaluation) -> bool:
        """Whether today's LR is the saved one, and as reportable as it was."""
        same = abs(evaluation.result.log10_lr - self.result["log10_lr"]) <= _SAME
        return bool(same) and (self.result["reportable"] is None or self.result["reportable"] == evaluation.reportable)


def checksum(table: Measurements) -> str:
    """SHA-256 of the compact ASCII JSON of [features, sources, items], then the rows as little-endian doubles."""
    labels = [table.features, table.sources.tolist(), None if table.items is None else table.items.tolist()]
    content = json.dumps(labels, separators=(",", ":")).encode() + table.values.astype("<f8").tobytes()
    return hashlib.sha256(content).hexdigest()


def tables_of(case: Case) -> dict[str, Measurements]:
    roles = ("control", "recovered", "background", "second_population")
    return {role: table for role in roles if (table := getattr(case, role)) is not None}


def case_bytes(evaluation: Evaluation) -> bytes:
    """The file for a case and its result. The same case gives the same bytes."""
    case = evaluation.case
    document = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "software_version": __version__,
        "wording": asdict(case.wording),
        "scale": {
            "name": case.scale.name,
            "source": case.scale.source,
            "bands": [
                {"from": band.lowest, "words": band.words, "mirrored": band.mirrored} for band in case.scale.bands
            ],
        },
        "settings": {"model": case.model, "bandwidth": case.bandwidth, "seed": case.seed},
        "result": evaluation.summary(),
        "simulated": case.simulated,
        "files": [file._asdict() for file in case.files],
        "subset": case.subset and case.subset._asdict(),
        "tables": {role: _table_out(table) for role, table in tables_of(case).items()},
    }
    lines = (f"{json.dumps(key)}: {json.dumps(value, allow_nan=False)}" for key, value in document.items())
    content = ("{\n" + ",\n".join(lines) + "\n}\n").encode()
    if len(content) > MAX_BYTES:
        raise InputError(f"This case is over the limit of {MAX_BYTES // 10**6} MB for a file. Use fewer features.")
    return content


def _table_out(table: Measurements) -> dict[str, Any]:
    entry = {
        "name": table.name,
        "notes": table.notes,
        "sha256": checksum(table),
        "features": table.features,
        "sources": table.sources.tolist(),
        "items": None if table.items is None else table.items.tolist(),
        "values": table.values.tolist(),
    }
    _check_size(entry)  # never write what could not be opened
    return entry


def _check_size(entry: dict[str, Any]) -> None:
    longest = max((len(label) for label in (*entry["sources"], *(entry["items"] or ()))), default=0)
    if len(entry["sources"]) > MAX_ROWS or len(entry["features"]) > MAX_FEATURES or longest > MAX_ID_LENGTH:
        raise InputError(
            f"The table '{entry['name']}' is past the limits of a saved case: {MAX_ROWS:,} rows, {MAX_FEATURES}"
            f" features, and ids of {MAX_ID_LENGTH} characters."
        )


def _table_in(role: str, entry: dict[str, Any]) -> Measurements:
    labels = entry["sources"], entry["items"] or entry["sources"]
    if not all(isinstance(label, str) for column in labels for label in column):
        raise InputError(f"The ids of the {role} table are not all text.")
    _check_size(entry)
    try:
        values = np.array(entry["values"], dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"The {role} table is not rows of numbers.") from None
    table = Measurements(values, entry["sources"], entry["features"], entry["items"], entry["name"], (*entry["notes"],))
    if checksum(table) != entry["sha256"] or (table.items is not None and len(table.items) != len(table)):
        raise InputError(f"The {role} table has changed since it was saved: its checksum differs.")
    return table


def _not_a_number(word: str) -> None:
    raise ValueError(f"{word} is not a JSON number")


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("a key occurs twice in one object")
    return found


def open_case(file: File) -> SavedCase:
    """Read a saved case. Nothing in the file is ever run."""
    upload = load(file)
    name = upload.name
    try:
        document = json.loads(upload.content, parse_constant=_not_a_number, object_pairs_hook=_once_each)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not a saved case, or is damaged: it is not valid JSON ({error}).") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"{name} is not a saved case. Choose a file that “Save the case” or --save wrote.")
    if isinstance(version := document.get("format_version"), int) and version > FORMAT_VERSION:
        raise InputError(
            f"{name} is in version {version} of the case format, and lr-workbench {__version__} reads up to version"
            f" {FORMAT_VERSION}. Update lr-workbench to open it."
        )
    try:
        return _version_1(document)
    except InputError as error:
        raise InputError(f"{name} is damaged. {error} Use another copy of the file.") from None


def _version_1(document: dict[str, Any]) -> SavedCase:
    from jsonschema import Draft202012Validator

    if fault := next(Draft202012Validator(json.loads(_SCHEMA.read_bytes())).iter_errors(document), None):
        raise InputError(f"At {fault.json_path}, {fault.message[-160:]}.")
    scale, subset, settings = document["scale"], document["subset"], document["settings"]
    bands = tuple(Band(band["from"], band["words"], band["mirrored"]) for band in scale["bands"])
    case = Case(
        **{role: _table_in(role, entry) for role, entry in document["tables"].items()},
        model=settings["model"],
        bandwidth=settings["bandwidth"],
        seed=int(settings["seed"]),
        wording=Wording(**document["wording"]),
        scale=Scale(scale["name"], scale["source"], bands),
        subset=subset and Subset(subset["name"], tuple(subset["sources"])),
        files=tuple(InputFile(**file) for file in document["files"]),
        simulated=document["simulated"],
    )
    return SavedCase(case, document["result"], document["software_version"])
