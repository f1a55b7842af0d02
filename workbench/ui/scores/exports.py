"""What can be taken away from the Scores page. A case's files are those of the Case page."""

from workbench.casework import Evaluation
from workbench.data import csv_bytes
from workbench.errors import InputError
from workbench.systems import ScoreSystem
from workbench.ui.scores.work import Assessed


def lrs(result: Assessed) -> bytes:
    """The log10 LRs behind each row of the table, as CSV."""
    return csv_bytes(result.assessment.to_frame())


def system(result: Assessed) -> ScoreSystem:
    """The calibration, its bounds and its validation."""
    if result.assessment.system is None:
        raise InputError("LRs as given make no system. Choose a calibration.")
    return result.assessment.system


def evaluation(result: Assessed) -> Evaluation:
    """The case."""
    if result.worked is None:
        raise InputError("Type the case's value first.")
    return result.worked.evaluation
