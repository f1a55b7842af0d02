"""Imported by the fork server, so that every kernel starts with this work done. It must leave no thread running."""

import gc
import multiprocessing
import os
import pkgutil
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from importlib import import_module

import workbench
from workbench import casework, voice
from workbench.cli.serve import ROOM
from workbench.reporting import finding_of
from workbench.reporting.steps import steps_html
from workbench.ui.courtroom.panel import EXAMPLE_STEPS
from workbench.ui.selection.panel import opening_leaderboards
from workbench.ui.selection.run import WORKED_OUT

for module in pkgutil.walk_packages(workbench.__path__, "workbench."):
    if not module.name.startswith(("workbench.cli", "workbench.__main__", "workbench.charts.template")):
        with suppress(Exception):  # one page's missing library must not stop the others; that page will report it
            import_module(module.name)
for name in ("ipykernel.kernelapp", "ipykernel.debugger", "scipy.stats"):
    import_module(name)

if os.environ.get(ROOM):  # worth some seconds at the start, when thirty kernels would each do the same sums
    evaluation = casework.evaluate_once(casework.example("prosecution"))
    for work in casework.Evaluation.trial, casework.each_feature, casework.sensitivity, casework.if_one_piece:
        work(evaluation)
    voice.simulated_example()
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as child:  # these start threads
        EXAMPLE_STEPS["prosecution"] = child.submit(steps_html, finding_of(evaluation)).result()
        WORKED_OUT.update(child.submit(opening_leaderboards).result())

gc.freeze()  # or the collector would touch, and so copy, the memory that kernels share
