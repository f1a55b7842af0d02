"""The calibrators by name, for the command and the dashboards' pickers."""

from typing import NamedTuple

from workbench.calibration.base import Calibrator
from workbench.calibration.curves import PAV, BiGaussianised, KernelDensities
from workbench.calibration.logistic import Logistic
from workbench.errors import one_of


class Entry(NamedTuple):
    make: type[Calibrator]
    summary: str


CALIBRATORS = {
    "logistic": Entry(Logistic, "A straight line in the score; the steadiest with few sources"),
    "pav": Entry(PAV, "The best monotone steps; needs many scores"),
    "kernel": Entry(KernelDensities, "The ratio of two kernel densities of the scores"),
    "bi-gaussianised": Entry(BiGaussianised, "Warps the scores toward two calibrated normal distributions"),
}


def as_calibrator(calibration: str | Calibrator | None) -> Calibrator | None:
    """The calibrator of that name, or whatever else was given.

    Parameters
    ----------
    calibration
        A name in ``CALIBRATORS``, a calibrator, or None.

    Returns
    -------
    Calibrator or None
        None only for None.

    Examples
    --------
    >>> as_calibrator("pav"), as_calibrator(None)
    (PAV(), None)
    """
    if isinstance(calibration, str):
        return CALIBRATORS[one_of(calibration, "calibrator", CALIBRATORS)].make()
    return calibration
