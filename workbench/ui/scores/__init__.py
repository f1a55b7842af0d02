"""The Scores page: calibrate, fuse, bound and assess the output of any system."""

from workbench.ui.scores.panel import Scores

__all__ = ["Scores"]
