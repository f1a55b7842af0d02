"""What the benchmarks share. Every ratio that they print comes from one run."""

import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))  # for the code that drives pages


def seconds(work, repeats=5):
    """The best of several runs, which is the least disturbed by whatever else the machine does."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def duration(value):
    return f"{value:.3g} s" if value >= 1 else f"{1000 * value:.3g} ms"


def row(job, ours, peer, theirs):
    """One line of a Markdown table."""
    ratio = theirs / ours
    digits = (ratio < 20) + (ratio < 1)
    print(f"| {job} | {duration(ours)} | {peer}: {duration(theirs)} | {ratio:,.{digits}f}× |", flush=True)
