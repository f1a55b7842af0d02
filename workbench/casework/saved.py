"""The saved case: one JSON file. Every format version that was ever written must go on opening, whole."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import cast

import numpy as np

from workbench.calibration import Bounds
from workbench.casework.case import Case, InputFile, Record, ScoreCase, Subset
from workbench.casework.evaluation import TERMS, Evaluation, MeasurementEvaluation
from workbench.casework.grouping import pieces_of
from workbench.casework.scales import Band, Scale
from workbench.casework.wording import Particulars, Wording
from workbench.data import File
from workbench.errors import InputError
from workbench.models import Result
from workbench.systems import BoundedResult, MeasurementSystem, ScoreSystem
from workbench.systems.base import SYSTEM_FORMAT
from workbench.systems.documents import Document, Format, restore_notes, restore_table, store_notes, store_table
from workbench.systems.saved import restore_system

CASE_FORMAT = Format("case", tuple(Path(__file__).with_name(f"case-v{n}.schema.json") for n in (1, 2)))

_SETTINGS = ("model", "bandwidth", "calibration", "seed", "replicates", "samples")


@dataclass(frozen=True, eq=False)
class SavedCase:
    """A case as it was saved.

    Attributes
    ----------
    case
        Ready for ``evaluate``.
    result, software_version
        The ``Evaluation.summary`` of that day, and the version that gave it.

    Examples
    --------
    >>> content = case_bytes(wb.casework.evaluate(wb.casework.example("weak")))
    >>> open_case(wb.data.Upload("case.json", content)).result["reportable"]
    True
    """

    case: Case | ScoreCase
    result: Document
    software_version: str


def case_bytes(evaluation: Evaluation) -> bytes:
    """The file for a case, its system and its result. The same case gives the same bytes.

    Parameters
    ----------
    evaluation
        From ``evaluate``.

    Returns
    -------
    bytes

    Examples
    --------
    >>> case_bytes(wb.casework.evaluate(wb.casework.example("weak"))).splitlines()[1]
    b'"format": "lr-workbench case",'
    """
    case, record = evaluation.case, evaluation.record
    bands = [{"from": band.lowest, "words": band.words, "mirrored": band.mirrored} for band in case.scale.bands]
    evidence = _score(case) if isinstance(case, ScoreCase) else _measurements(cast(MeasurementEvaluation, evaluation))
    document = CASE_FORMAT.header | {
        "wording": asdict(case.wording),
        "particulars": asdict(case.particulars),
        "scale": {"name": case.scale.name, "source": case.scale.source, "bands": bands},
        "accepted": dict(case.accepted),
        "result": evaluation.summary(),
        "record": record.entry if record and record.stands else None,
        "simulated": case.simulated,
        "files": [file._asdict() for file in case.files],
        "evidence": evidence,
        "system": None if evaluation.for_study else evaluation.system.document,
    }
    return CASE_FORMAT.to_bytes(document)


def _score(case: ScoreCase) -> Document:
    return {
        "kind": "score",
        "score": np.ravel(case.score).astype(float).tolist(),
        "known_source": case.known_source,
        "notes": store_notes(case.notes),
        "facts": case.facts,
        "method": case.method,
    }


def _measurements(evaluation: MeasurementEvaluation) -> Document:
    case, grouping = evaluation.case, evaluation.grouping
    tables = case.tables
    if not evaluation.for_study and len(case.background) == len(evaluation.system.background):
        del tables["background"]  # the system holds all of it
    return {
        "kind": "measurements",
        "settings": {name: getattr(case, name) for name in _SETTINGS},
        "groups": {"labels": grouping.labels.tolist(), "by_expert": grouping.by_expert},
        "subset": case.subset and case.subset._asdict(),
        "tables": {role: store_table(table) for role, table in tables.items()},
    }


def open_case(file: File) -> SavedCase:
    """Read a saved case of any version. Nothing in the file is ever run.

    Parameters
    ----------
    file
        A path or an ``Upload``.

    Returns
    -------
    SavedCase
        Pass its ``case`` to ``evaluate``.

    Examples
    --------
    >>> content = case_bytes(wb.casework.evaluate(wb.casework.example("weak")))
    >>> open_case(wb.data.Upload("case.json", content)).case.wording.title
    'A broken shop window'
    """
    with CASE_FORMAT.opened(file) as document:
        case = _version_2(_from_version_1(document) if document["format_version"] == 1 else document)
        assert case.record is not None
        case = replace(case, record=case.record._replace(basis=case.basis))
        return SavedCase(case, document["result"], document["software_version"])


def _from_version_1(document: Document) -> Document:
    """Version 1 holds no system to repeat its LR with, so that LR becomes the figure of record. It had one group."""
    count = len(pieces_of(restore_table("recovered", document["tables"]["recovered"])).counts)
    evidence = {key: document[key] for key in ("settings", "subset", "tables")}
    evidence |= {"kind": "measurements", "groups": {"labels": ["1"] * count, "by_expert": False}}
    record = {key: document[key] for key in ("software_version", "result")}
    return document | {"particulars": {}, "accepted": {}, "record": record, "evidence": evidence, "system": None}


def _recorded(result: Document) -> Result | None:
    if not result["reportable"]:
        return None
    terms: Document = {term: float("nan" if result.get(term) is None else result[term]) for term in TERMS}
    if not result.get("bounds"):
        return Result(**terms)
    raw, bounds = terms["log10_lr"] - terms["bound"], Bounds(*map(float, result["bounds"]))
    return BoundedResult(raw_log10_lr=raw, bounds=bounds, **terms)


def _version_2(document: Document) -> Case | ScoreCase:
    scale, evidence, system = document["scale"], document["evidence"], None
    if document["system"] is not None:
        SYSTEM_FORMAT.check(document["system"])
        system = restore_system(document["system"])
    entry = document["record"] or {key: document[key] for key in ("software_version", "result")}
    bands = tuple(Band(band["from"], band["words"], band["mirrored"]) for band in scale["bands"])
    shared: Document = {
        "wording": Wording(**document["wording"]),
        "particulars": Particulars(**document["particulars"]),
        "scale": Scale(scale["name"], scale["source"], bands),
        "accepted": document["accepted"],
        "files": tuple(InputFile(**file) for file in document["files"]),
        "simulated": document["simulated"],
        "record": Record(entry, _recorded(entry["result"]), stands=document["record"] is not None),
    }
    if evidence["kind"] == "score" and isinstance(system, ScoreSystem):
        return ScoreCase(
            system,
            tuple(evidence["score"]),
            known_source=evidence["known_source"],
            notes=restore_notes(evidence["notes"]),
            facts=tuple(map(tuple, evidence["facts"])),
            method=evidence["method"],
            **shared,
        )
    if evidence["kind"] == "score" or not isinstance(system, MeasurementSystem | None):
        raise InputError("Its system is for another kind of evidence.")
    tables: Document = {role: restore_table(role, table) for role, table in evidence["tables"].items()}
    tables = ({"background": system.background} if system else {}) | tables
    subset, groups, settings = evidence["subset"], evidence["groups"], evidence["settings"]
    case = Case(
        **tables,
        **settings | {"seed": int(settings["seed"])},
        system=system,
        subset=subset and Subset(subset["name"], tuple(subset["sources"])),
        **shared,
    )
    labels = tuple(groups["labels"])
    return replace(case, groups=labels) if groups["by_expert"] else replace(case, found_groups=labels)
