"""What happens to the P/R/C method when recording conditions differ."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from workbench.validation import Performance
from workbench.voice.channels import CHANNELS, Channel
from workbench.voice.lists import RecordingList
from workbench.voice.mock import mock_cases
from workbench.voice.progress import Progress, stages

ARRANGEMENTS = {
    "trace only": ("trace",),  # C is not like the trace
    "trace and C": ("trace", "control"),  # the paper's remedy
    "trace, C and P": ("trace", "control", "population"),  # R is not like P
    "trace, C and R": ("trace", "control", "reference"),  # nor here, where only R is like the trace
}


@dataclass(frozen=True, eq=False, repr=False)
class Mismatch:
    """The same mock cases under each (channel, what went through it), after ("as recorded", "nothing")."""

    performances: dict[tuple[str, str], Performance]

    def table(self) -> pd.DataFrame:
        """One row for each condition."""
        figures = pd.DataFrame([performance.summary() for performance in self.performances.values()])
        index = pd.MultiIndex.from_tuples(self.performances, names=["channel", "degraded"])
        return figures.set_axis(index)[["cllr", "cllr_min", "eer", "misleading_same", "misleading_different"]]

    def __repr__(self) -> str:
        return self.table().round(3).to_string()

    def _repr_html_(self) -> str:
        return self.table().round(3).to_html()


def mismatch_experiment(
    recordings: RecordingList,
    *,
    channels: Mapping[str, Channel] = CHANNELS,
    progress: Progress | None = None,
    **settings: Any,
) -> Mismatch:
    """Repeat the mock cases with parts of each passed through a channel. ``settings`` go to ``mock_cases``."""
    runs: dict[tuple[str, str], dict[str, Any]] = {("as recorded", "nothing"): {}}
    for name, channel in channels.items():
        runs |= {(name, which): {"channel": channel, "degraded": parts} for which, parts in ARRANGEMENTS.items()}
    return Mismatch(
        {
            key: mock_cases(recordings, progress=stage, **run, **settings).evaluate()
            for (key, run), stage in zip(runs.items(), stages(progress, len(runs)), strict=True)
        }
    )
