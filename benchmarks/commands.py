"""The command from start to finish, with its peak memory, on a small table and on ten times the NFI glass."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import duration

import workbench as wb


def run(title, *words):
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "workbench", *words], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, title
    print(f"| {title} | {duration(time.perf_counter() - start)} | {usage.ru_maxrss / 1000:,.0f} MB |", flush=True)


def main(folder):
    run("`--help`", "--help")
    run("`models`", "models")
    case = wb.simulate("glass", sources=1, seed=99).to_frame()
    files = [folder / f"{name}.csv" for name in ("background", "control", "recovered")]
    case[:2].to_csv(files[1], index=False)
    case[2:3].to_csv(files[2], index=False)
    for sources in 66, 660, 6600:
        wb.simulate("glass", sources=sources, replicates=3, seed=sources).to_frame().to_csv(files[0], index=False)
        run(f"`compare --model kernel`, {sources:,} sources", "compare", *files, "--model", "kernel")
        run(f"`compare`, {sources:,} sources", "compare", *files)
        run(f"`compare --report`, {sources:,} sources", "compare", *files, "--report", folder / f"{sources}.pdf")
        system = folder / f"{sources}.json"
        run(f"`validate`, {sources:,} sources", "validate", files[0])
        wb.recommend(wb.read_measurements(files[0]), m=2, n=1).save(system)
        report = "--report", folder / f"{sources}-saved.pdf"
        run(f"`compare --report` from a saved system, {sources:,} sources", "compare", system, *files[1:], *report)
    if recordings := os.environ.get("LR_WORKBENCH_TEST_DATA"):
        run("`voice validate`, 300 recordings", "voice", "validate", Path(recordings, "librispeech-8k/recordings.csv"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
