"""Maximum likelihood, for the parameters that have no closed form."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from workbench.arrays import Floats

ROUNDED = (
    "Many sources show no spread at all, as with rounded values, so the fitted spread within a source stopped at its"
    " lower limit. LRs for identical values are overstated: prefer a model with one variance for all sources."
)


def maximise(
    objective: Callable[[Floats], Any],
    start: Sequence[float] | Floats,
    bounds: Sequence[tuple[float | None, float | None]],
    *,
    gradient: bool = False,
) -> Floats:
    """The point that maximises a mean log likelihood, whose parameters should be on a scale near 1.

    With ``gradient``, the objective returns its value and its gradient.
    """
    from scipy.optimize import minimize

    def loss(point: Floats) -> Any:
        value = objective(point)
        return (-value[0], -value[1]) if gradient else -value

    options: Any = {"ftol": 1e-15, "gtol": 1e-9, "maxiter": 300}
    derivative: Any = True if gradient else "3-point"
    return minimize(loss, np.asarray(start, float), method="L-BFGS-B", jac=derivative, bounds=bounds, options=options).x
