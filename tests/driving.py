"""Start the workbench and drive its pages in Chromium, as a visitor with no internet would."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from urllib.parse import urlsplit

import psutil

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

_SETTLED = """() => !document.querySelector('.wb-restoring, .wb-postponed, .wb-panel [aria-busy]') &&
    [...document.querySelectorAll('.wb-board')].filter((b) => b.offsetParent).every((b) =>
        b.dataset.state != 'busy' && b.dataset.kernel != 'busy' &&
        [...b.querySelectorAll('.wb-chart')].every((c) => c.dataset.drawn == b.dataset.serial))"""


def chromium():
    names = [os.environ.get("LR_WORKBENCH_CHROMIUM"), "chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, filter(None, names))), None)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    def __init__(self, process, address):
        self.process = process
        self.origin, self.token = re.fullmatch(r"(http://[^/]*).*\?token=(\w+)", address).groups()
        self.base = f"{self.origin}/"

    def url(self, page, query=""):
        """``page`` is a dashboard's name, or a path such as "notebooks/01-odds-and-bayes"."""
        path = page if "/" in page else f"dashboards/{page}"
        return f"{self.base}voila/render/{path}.ipynb?token={self.token}" + (query and f"&{query}")

    def kernels(self):
        """Each kernel leads a session of its own, which tells it from the server's other children."""
        found = []
        for child in psutil.Process(self.process.pid).children(recursive=True):
            try:
                if os.getsid(child.pid) == child.pid and child.status() != psutil.STATUS_ZOMBIE:
                    found.append(child)
            except (ProcessLookupError, psutil.NoSuchProcess):
                continue
        return found


@contextmanager
def serving(*arguments, command=(sys.executable, "-m", "workbench"), env=None, cwd=None):
    """Run a server on a free loopback port until the block ends."""
    settings = tempfile.TemporaryDirectory()  # so that JupyterLab neither reads nor changes the user's own
    process = subprocess.Popen(
        [*command, *arguments, "--no-browser", f"--port={free_port()}"],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env=os.environ | {"JUPYTER_CONFIG_DIR": settings.name} | (env or {}),
        cwd=cwd,
    )
    try:
        said = ""
        while not (found := re.search(r"http://\S+\?token=\w{8,}", said)):
            line = process.stdout.readline()
            assert line, f"The server stopped:\n{said}"
            said += line
        relay = subprocess.Popen(["cat"], stdin=process.stdout, stdout=sys.__stderr__)
        yield Server(process, found.group())
    finally:
        process.terminate()
        try:
            process.wait(30)
        finally:
            process.kill()
            settings.cleanup()
    relay.wait(30)


class Visitor:
    """One browser profile. ``problems`` collects script errors and requests to other hosts, which are blocked."""

    def __init__(self, browser, width=1366, height=768, block=True, **options):
        self.context = browser.new_context(viewport={"width": width, "height": height}, **options)
        self.context.set_default_timeout(90_000)
        self.problems = []
        if block:  # which also turns the browser's cache off and slows every request, so benchmarks go without
            self.context.route(self._is_outside, self._block)
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))
        self.page.on("console", lambda m: "Content Security Policy" in m.text and self.problems.append(m.text))

    @staticmethod
    def _is_outside(url):
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and parts.hostname not in ("127.0.0.1", "localhost")

    def _block(self, route):
        self.problems.append(f"request to {route.request.url}")
        route.abort()

    def open(self, url, board=True):
        self.page.goto(url)
        return self.ready() if board else self

    def ready(self):
        self.page.wait_for_selector(".wb-board[data-state]")
        return self.settle()

    def settle(self):
        """Wait until nothing is busy or on its way, and every chart shows its board's latest frame."""
        self.page.wait_for_function(_SETTLED, polling=25)
        return self

    @contextmanager
    def changing(self):
        """Wait for the page to answer whatever the block does."""
        serials = "[...document.querySelectorAll('.wb-board')].map((b) => b.dataset.serial).join()"
        before = self.page.evaluate(serials)
        yield
        self.page.wait_for_function(f"(before) => {serials} != before", arg=before)
        self.settle()

    def address(self):
        """The page's address, brought up to date."""
        return self.settle().page.evaluate("dispatchEvent(new Event('wb-save')) && location.href")

    def slider(self, label):
        """The visible slider whose label starts with these words."""
        starts = re.compile(f"^{re.escape(label)}")
        return self.page.locator(".widget-slider:visible", has=self.page.locator(".widget-label", has_text=starts))

    def reading(self, label):
        return float(self.slider(label).get_by_role("textbox").input_value().replace(",", "").replace("−", "-"))

    def nudge(self, label, key="ArrowRight", times=1):
        for _ in range(times):
            with self.changing():
                self.slider(label).get_by_role("slider").press(key)

    def type_value(self, label, typed):
        """Type over a slider's number. Returns what then stands there, and any remark under it."""
        number = self.slider(label).get_by_role("textbox")
        number.select_text()
        number.press_sequentially(typed)
        number.press("Enter")
        self.settle()
        return number.input_value(), self.slider(label).locator("p").text_content()

    def choose(self, label, option):
        with self.changing():
            self.page.get_by_role("combobox", name=label).select_option(label=option)

    def press(self, name):
        with self.changing():
            self.page.get_by_role("button", name=name, exact=True).click()

    def upload(self, label, *files):
        with self.changing():
            self.page.locator(f"input[type=file][aria-label='{label}']").set_input_files(files)

    def download(self, name, within=None):
        with self.page.expect_download() as started:
            (within or self.page).get_by_role("button", name=name).click()
        return started.value.path().read_bytes()

    def card(self, name):
        return self.page.locator(f"[data-card='{name}']:visible")

    def message(self):
        return self.page.locator(".wb-status:visible span").inner_text()

    def lines(self, card):
        """The named lines that a chart is showing, as {name: heights}."""
        script = "(c) => c.view.data('lines').filter((r) => r.name).map((r) => [r.name, r.y])"
        return dict(self.card(card).locator(".wb-chart").evaluate(script))

    def accessibility_faults(self):
        from axe_playwright_python.sync_playwright import Axe

        self.settle()
        options = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]}
        faults = Axe().run(self.page, options=options).response["violations"]
        return [(fault["id"], [node["html"][:160] for node in fault["nodes"][:3]]) for fault in faults]

    def close(self):
        for page in self.context.pages:
            page.goto("about:blank")  # unlike closing a page, this runs its unload handlers as a real tab does
        self.context.close()
