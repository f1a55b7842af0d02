"""Each test shows a fault in Voilà as it is installed. If one fails, the patch that it names is no longer needed."""

import asyncio
import inspect
import json
import re
import resource
import subprocess
import sys
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import driving
import jinja2
import laptops
import nbformat
import pytest
import requests
import traitlets
from jupyter_server.auth.identity import PasswordIdentityProvider
from jupyter_server.services.kernels.connection.base import serialize_binary_message
from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager, ServerKernelManager
from jupyter_server.services.kernels.websocket import KernelWebsocketHandler
from voila import app, utils
from voila.configuration import VoilaConfiguration
from voila.execute import executenb
from voila.exporter import VoilaExporter
from voila.paths import collect_template_paths
from voila.tornado import kernel_websocket_handler
from voila.tornado.kernel_websocket_handler import VoilaKernelWebsocketHandler

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the conditions are recreated on Linux")
ANOTHER_HOST = r"""(?:src|href)=["']https://"""
SAY_THE_TOKEN = """
from voila.app import Voila
Voila.display_url = property(lambda self: f"http://127.0.0.1:{self.port}/?token={self.token}")
"""


@contextmanager
def plain_voila(folder, *conditions, options=(), env=None):
    """Voilà with none of our patches, serving one notebook. Yields the server and a function that fetches a path."""
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("1")]), folder / "page.ipynb")
    command = laptops.command("voila.app", SAY_THE_TOKEN, *conditions)
    words = [folder, "--Voila.token=0123456789", "--Voila.ip=127.0.0.1", *options]
    with driving.serving(*words, command=command, env=env) as server, requests.Session() as http:
        http.trust_env, http.params = False, {"token": server.token}
        yield SimpleNamespace(server=server, http=http, get=lambda path: http.get(server.base + path, timeout=120))


@pytest.fixture(scope="module")
def voila(tmp_path_factory):
    with plain_voila(tmp_path_factory.mktemp("voila"), laptops.BAD_REGISTRY, laptops.FEW_OPEN_FILES) as running:
        yield running


@pytest.fixture(scope="module")
def page(voila):
    voila.http.cookies.clear()
    return voila.get("voila/render/page.ipynb")


def test_ignore_registered_media_types(voila):
    assert voila.get("voila/templates/lab/static/voila.js").headers["Content-Type"] == "text/plain"


def test_allow_many_open_files(voila):
    assert resource.prlimit(voila.server.process.pid, resource.RLIMIT_NOFILE)[0] == laptops.OPEN_FILES


def test_keep_socket_paths_short(tmp_path):
    with (
        laptops.temporary_folder(48) as folder,
        plain_voila(tmp_path, options=["--KernelManager.transport=ipc"], env={"TMPDIR": folder}) as mac,
    ):
        assert mac.get("voila/render/page.ipynb").status_code == 500


def test_compile_templates_once(monkeypatch):
    compiled, compile_ = [], jinja2.Environment.compile
    monkeypatch.setattr(jinja2.Environment, "compile", lambda *given: compiled.append(given[2]) or compile_(*given))
    for _visit in range(2):
        assert VoilaExporter(template_paths=collect_template_paths(["voila", "nbconvert"], "lab")).template
    assert compiled.count("index.html.j2") == 2


def test_batched_selector(tmp_path):
    with plain_voila(tmp_path, laptops.FEW_SOCKETS) as windows:
        with suppress(ConnectionError), laptops.idle_connections(windows.server):
            windows.server.process.wait(60)
        assert windows.server.process.wait(60) != 0


def test_this_python(tmp_path, monkeypatch):
    (folder := tmp_path / "kernels" / "python3").mkdir(parents=True)
    (folder / "kernel.json").write_text(json.dumps({"argv": ["another"], "display_name": "", "language": "python"}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    assert VoilaConfiguration().kernel_spec_manager_class().get_kernel_spec("python3").argv == ["another"]


def test_capped_kernel_manager():
    settings = [
        name for kind in (app.Voila, VoilaConfiguration, AsyncMappingKernelManager) for name in kind.class_traits()
    ]
    assert [name for name in settings if re.search("(max|limit).*kernel|kernel.*(max|limit)", name)] == []


def test_cull_kernel_if_idle():
    manager = AsyncMappingKernelManager()
    manager._kernels["starting"] = ServerKernelManager()
    with pytest.raises((traitlets.TraitError, TypeError)):
        asyncio.run(manager.cull_kernel_if_idle("starting"))


def test_token_only():
    provider = app.Voila().identity_provider_class()
    assert isinstance(provider, PasswordIdentityProvider)
    assert provider.allow_password_change


def test_init_settings(voila):
    with requests.Session() as stranger:
        stranger.trust_env = False
        assert "jupyter server list" in stranger.get(f"{voila.server.base}login").text


def test_init_handlers_for_the_list_of_files(voila):
    assert re.search(ANOTHER_HOST, voila.get("voila/tree").text)


def test_prompt_socket_for_its_delay():
    above_tornado = [kind for kind in VoilaKernelWebsocketHandler.__mro__[:-1] if "tornado.web" not in kind.__module__]
    assert KernelWebsocketHandler in above_tornado
    assert not any("nodelay" in inspect.getsource(kind) for kind in above_tornado)


def test_prompt_socket_for_its_loop(monkeypatch):
    loops = []
    monkeypatch.setattr(kernel_websocket_handler, "range", lambda count: loops.append(count) or [], raising=False)
    kernel_websocket_handler.read_header_from_binary_message(serialize_binary_message({"buffers": [b"a chart"]}))
    assert loops[0] > 10**12


def test_listen(tmp_path):
    with plain_voila(tmp_path, laptops.QUIET_CTRL_C) as windows, pytest.raises(subprocess.TimeoutExpired):
        windows.server.process.wait(3)


def test_launch_browser(monkeypatch, tmp_path):
    monkeypatch.setattr(app.tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(app.webbrowser, "get", lambda name: SimpleNamespace(open=lambda *_, **__: None))
    server = app.Voila(token="0123456789")
    server.voila_configuration = VoilaConfiguration()
    server.setup_template_dirs()
    server.app = SimpleNamespace(settings=server.init_settings())
    server.launch_browser()
    (redirection,) = tmp_path.glob("*.html")
    assert "localhost:8866" in redirection.read_text()
    assert server.token not in redirection.read_text()


def test_quiet_kernel():
    cell = nbformat.v4.new_code_cell("import ipywidgets\nslider = ipywidgets.IntSlider(description='never shown')")
    heard = executenb(nbformat.v4.new_notebook(cells=[cell]), kernel_name="python3").metadata.widgets
    assert "never shown" in str(heard)


@pytest.mark.parametrize("condition", ["", laptops.NO_FORK], ids=["forked", "started"])
def test_our_kernels_are_quietened(tmp_path, condition):
    cell = nbformat.v4.new_code_cell("from ipykernel.comm.comm import BaseComm\nprint(BaseComm.publish_msg.__name__)")
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), tmp_path / "page.ipynb")
    command = laptops.command("workbench.cli.main", condition)
    with driving.serving("--page", tmp_path / "page.ipynb", command=command) as server, requests.Session() as http:
        http.trust_env = False
        assert "publish_if_heard" in http.get(server.url("page"), timeout=120).text


def test_the_templates_cookie(page):
    assert "kernelId" in page.text
    assert "_xsrf" not in page.cookies


def test_the_templates_stylesheets(page):
    assert re.search(ANOTHER_HOST, page.text)


def test_the_templates_mathjax():
    assert utils.get_page_config("/", {}, None, VoilaConfiguration())["fullMathjaxUrl"].startswith("https://")
