"""Voilà, configured to be private, offline and bounded."""

import logging
import secrets
import socket
import sys
import threading
import webbrowser
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager
from jupyter_server.services.kernels.websocket import KernelWebsocketHandler
from tornado import web
from traitlets import Int
from traitlets.config import Config
from voila import notebook_renderer
from voila.app import Voila
from voila.exporter import VoilaExporter
from voila.tornado.kernel_websocket_handler import VoilaKernelWebsocketHandler

from workbench.cli import forking
from workbench.errors import InputError

_PAGES = "voila/render/dashboards/"


class CappedKernelManager(AsyncMappingKernelManager):
    """Past ``max_kernels``, a visitor gets the template's 503 page."""

    max_kernels = Int(60).tag(config=True)
    _starting: frozenset[str] = frozenset()

    async def start_kernel(self, **options: Any) -> str:  # type: ignore[override]
        if len(self._starting.union(self.list_kernel_ids())) >= self.max_kernels:
            raise web.HTTPError(503)
        name = options["kernel_id"] = self.new_kernel_id()
        self._starting |= {name}
        try:
            return await super().start_kernel(**options)
        finally:
            self._starting -= {name}

    async def cull_kernel_if_idle(self, kernel_id: str) -> None:
        if kernel_id not in self._starting:  # Jupyter fails on a kernel that has had no activity yet
            await super().cull_kernel_if_idle(kernel_id)


def _compile_templates_once(folder: Path) -> None:
    """Voilà compiles the page template again for every visit, which is most of its work, and has no setting for it."""

    class Exporter(VoilaExporter):
        def _create_environment(self) -> jinja2.Environment:
            environment = super()._create_environment()
            environment.bytecode_cache = jinja2.FileSystemBytecodeCache(str(folder))
            return environment

    folder.mkdir()
    notebook_renderer.VoilaExporter = Exporter


class Server(Voila):
    browser_wanted = False
    own_pages: Sequence[str] = ()

    def init_handlers(self) -> list[Any]:
        home = (
            f"{self.server_url}(?:voila/tree.*)?",  # Voilà's own list of files calls another host
            web.RedirectHandler,
            {"url": f"{self.base_url}{_PAGES}index.ipynb", "permanent": False},
        )
        # Voilà's socket handler loops for ever on binary data to a client of the older protocol. All it adds to
        # Jupyter's is hiding the code of cells, and ours is no secret.
        swaps = {VoilaKernelWebsocketHandler: KernelWebsocketHandler}
        return [home, *((path, swaps.get(kind, kind), *rest) for path, kind, *rest in super().init_handlers())]

    def launch_browser(self) -> None:
        """Called once the port is open. Voilà's own version leaves the token out."""
        everywhere = self.ip in ("0.0.0.0", "::")
        host = socket.gethostname() if everywhere else f"[{self.ip}]" if ":" in self.ip else self.ip
        address = f"http://{host}:{self.port}/?token={self.token}"
        print(
            f"lr-workbench is running. Open this address, and press Ctrl+C here to stop:\n\n    {address}\n", flush=True
        )
        for name in self.own_pages:
            print(f"    http://{host}:{self.port}/{_PAGES}{quote(name)}?token={self.token}", flush=True)
        if self.browser_wanted:
            local = address.replace(host, "localhost", 1) if everywhere else address
            threading.Thread(target=webbrowser.open, args=[local], daemon=True).start()


def serve(root: Path, *, host: str | None, port: int, max_pages: int, browser: bool, own_pages: Sequence[str]) -> None:
    config = Config()
    config.VoilaConfiguration.update(
        template="workbench",
        allow_template_override="NO",
        allow_theme_override="NO",
        file_allowlist=[],
        extension_allowlist=["anywidget", "@jupyter-widgets/jupyterlab-manager", "@voila-dashboards/widgets-manager8"],
        multi_kernel_manager_class=CappedKernelManager,
    )
    config.PasswordIdentityProvider.allow_password_change = (
        False  # or a visitor could rewrite the user's Jupyter settings
    )
    config.CappedKernelManager.max_kernels = max_pages
    # Closing a tab ends its kernel at once. Culling catches those whose browser crashed or left the network.
    config.MappingKernelManager.update(cull_idle_timeout=180, cull_interval=30, cull_connected=False)
    config.ZMQChannelsWebsocketConnection.limit_rate = False  # it would drop frames, and leave a stale LR
    if sys.platform != "win32":
        config.KernelManager.transport = "ipc"  # kernels that start together can race for a TCP port
    if sys.platform == "linux":
        config.KernelProvisionerFactory.default_provisioner_name = forking.NAME
        forking.prepare()

    _compile_templates_once(root / ".templates")
    logging.getLogger("tornado.general").setLevel(logging.ERROR)  # it warns of Jupyter's own ping settings

    server = Server(
        config=config,
        root_dir=str(root),
        ip=host or "127.0.0.1",
        port=port,
        token=secrets.token_hex(12),
        log_level=logging.ERROR,
        config_file_paths=[],  # a stray voila.json must not loosen any of this
        tornado_settings={"allow_remote_access": bool(host)},
    )
    server.browser_wanted, server.own_pages = browser, own_pages
    server.initialize([])
    try:
        server.start()
    except OSError as error:
        raise InputError(f"Cannot listen on {server.ip}, port {port}: {error}. Check --host and --port.") from None
