"""The dashboards in Chromium: first chart, key press to paint beside matplotlib, and a room of thirty."""

import statistics
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import timing  # isort: skip

import classroom
import driving
import nbformat
import psutil
from playwright.sync_api import TimeoutError, sync_playwright

PAGES = ["explorer", "model-selection", "scores", "stability", "case", "courtroom", "voice"]
LESSONS = [next(Path(__file__).parents[1].glob(f"notebooks/{number}-*")) for number in ("04", "10", "11", "12")]
SLIDERS = ["σ", "τ", "m,", "n,", "λ"]

# The usual way to do this: four charts of ready numbers under interact.
MATPLOTLIB = """
import matplotlib.pyplot as plt, numpy as np
from ipywidgets import interact

@interact(σ=(0.05, 1, 0.01))
def draw(σ):
    x = np.linspace(-3, 3, 200)
    for number, axes in enumerate(plt.subplots(2, 2, figsize=(10, 6))[1].flat, 1):
        axes.plot(x, np.exp(-((x / σ / number) ** 2)), x, np.exp(-(x**2)))
    plt.show()
"""

# From the key's own timestamp to the end of the first frame in which `state` has changed to something complete.
TIME_A_KEY = """(state) => {
  const read = new Function(`return ${state}`), before = read();
  window.timed = new Promise((resolve) => addEventListener("keydown", ({ timeStamp }) => {
    const look = () => {
      const now = read();
      if (now && now !== before) setTimeout(() => resolve(performance.now() - timeStamp));
      else requestAnimationFrame(look);
    };
    requestAnimationFrame(look);
  }, { once: true, capture: true }));
}"""
BOARD_DRAWN = """((board) => [...board.querySelectorAll('.wb-chart')]
  .filter((chart) => chart.getBoundingClientRect().top < innerHeight)
  .every((chart) => chart.dataset.drawn == board.dataset.serial) && board.dataset.serial
)(document.querySelector('.wb-board'))"""
IMAGE_DRAWN = "((image) => image?.complete && image.src)(document.querySelector('.widget-output img'))"
FIRST_RESULT = "document.querySelector('.wb-chart[data-drawn], .court-screen') && performance.now()"


def key_to_paint(visitor, label, state=BOARD_DRAWN, keys=("ArrowRight", "ArrowLeft")):
    """The median over 21 presses, going out by seven steps and back."""
    visitor.slider(label).locator(".noUi-handle").focus()
    times = []
    for press in range(28):
        visitor.page.evaluate(TIME_A_KEY, state)
        visitor.page.keyboard.press(keys[press // 7 % 2])
        times.append(visitor.page.evaluate("window.timed") / 1000)
        visitor.page.wait_for_timeout(100)
    return statistics.median(times[7:])


def first_result(browser, url):
    """For a new visitor with an empty cache, and then on their next visit. Medians of three."""
    times = []
    for _ in range(3):
        visitor = driving.Visitor(browser, block=False)
        for _ in range(2):
            visitor.page.goto(url, wait_until="commit")
            times.append(visitor.page.wait_for_function(FIRST_RESULT, polling=20).json_value() / 1000)
        visitor.close()
    return statistics.median(times[::2]), statistics.median(times[1::2])


def sliders(browser, server):
    visitor = driving.Visitor(browser, block=False)
    with suppress(TimeoutError):  # Voilà often hangs on the first visit to a page that uses interact
        visitor.page.goto(server.url("matplotlib"), timeout=10_000)
    visitor.open(server.url("matplotlib"), board=False).page.wait_for_selector(".widget-output img")
    theirs = key_to_paint(visitor, "σ", IMAGE_DRAWN)
    for data in "peaked", "nfi-glass":
        visitor.open(server.url("explorer", f"data={data}")).page.wait_for_timeout(1500)
        for label in SLIDERS:
            timing.row(f"Explorer, {data}: {label.strip(',')}", key_to_paint(visitor, label), "matplotlib", theirs)
    for start in 0.5, 0.02:  # narrow kernels cost more
        query = f"view=tune&data=nfi-glass&bandwidth={start}"
        visitor.open(server.url("model-selection", query)).page.wait_for_timeout(5000)
        assert abs(visitor.reading("λ") / start - 1) < 0.05
        timing.row(f"Model selection, nfi-glass: λ from {start}", key_to_paint(visitor, "λ"), "matplotlib", theirs)
    visitor.close()


def main(folder):
    peer = Path(folder, "matplotlib.ipynb")
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(MATPLOTLIB)]), peer)
    with driving.serving("--page", peer) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=driving.chromium(), args=driving.FLAGS)
        sliders(browser, server)
        for page in [*PAGES, "notebooks/04-similarity-and-rarity"]:
            new, again = first_result(browser, server.url(page))
            print(f"| {page} | {timing.duration(new)} | {timing.duration(again)} |", flush=True)
    with driving.serving("--host", "127.0.0.1") as server:
        for page in *PAGES, *(f"notebooks/{path.stem}" for path in LESSONS):
            start = time.perf_counter()
            room, served = classroom.together(lambda _, page=page: classroom.Student(server, page), range(30))
            while psutil.cpu_percent(0.3) > 30 and time.perf_counter() - start < 300:
                pass  # some pages go on working behind a progress bar
            idle = time.perf_counter() - start
            print(f"| {page} | {served:.1f} s | {idle:.1f} s | {classroom.gigabytes(server):.1f} GB |", flush=True)
            classroom.together(classroom.Student.leave, room)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
