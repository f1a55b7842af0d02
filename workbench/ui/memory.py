"""A page's work outlives its kernel in two places: the address, and the storage of the browser's own tab.

The address holds settings only, and none while the page shows the user's data. The tab holds everything, files
included, until it is closed. The server keeps nothing, so the visitors of a room cannot meet each other's work.
"""

from __future__ import annotations

import base64
import json
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, urlencode

import anywidget
import ipywidgets as widgets
import traitlets

from workbench.data import Upload
from workbench.errors import InputError
from workbench.ui.board import STATIC
from workbench.ui.transfer import FilePicker, upload_policy

if TYPE_CHECKING:
    from workbench.ui.dashboard import Dashboard

TAB_CHARACTERS = 4_000_000  # browsers give a tab's storage about five million
_MOST_BYTES = 20_000_000  # more than this would not pack so small


def packed_files(files: Mapping[str, Sequence[Upload]]) -> dict[str, list[list[str]]] | None:
    """Each picker's files as text for the tab's storage, or None if they are too large for it."""
    if sum(len(file.content) for chosen in files.values() for file in chosen) > _MOST_BYTES:
        return None
    packed = {
        name: [[file.name, base64.b64encode(zlib.compress(file.content, 1)).decode()] for file in chosen]
        for name, chosen in files.items()
    }
    return packed if sum(len(text) for chosen in packed.values() for _, text in chosen) < TAB_CHARACTERS else None


def _hidden(widget: widgets.Widget, within_hidden: bool = False) -> Iterator[widgets.Widget]:
    is_hidden = within_hidden or widget.layout.display == "none"
    if is_hidden:
        yield widget
    for child in getattr(widget, "children", ()):
        yield from _hidden(child, is_hidden)


def _written(value: object) -> str:
    if isinstance(value, list):
        return ",".join(value)
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def _parsed(text: str, like: object) -> object:
    if isinstance(like, bool):
        return {"True": True, "False": False}[text]
    if isinstance(like, list):
        return text.split(",") if text else []
    return type(like)(text) if isinstance(like, int | float) else text


class Memory(anywidget.AnyWidget):
    """The unseen widget that writes a dashboard's work to the address and the tab, and brings it back."""

    _esm = (STATIC / "memory.js").read_text(encoding="utf-8")
    name = traitlets.Unicode().tag(sync=True)
    work: traitlets.Dict[str, Any] = traitlets.Dict().tag(sync=True)  # query, values, and whether they are private
    files = traitlets.Unicode("{}").tag(sync=True)  # JSON; empty if they are too large to keep

    def __init__(self, name: str) -> None:
        super().__init__(name=name)
        self._files: dict[str, tuple[Upload, ...]] = {}
        self.on_msg(self._receive)

    def attach(self, dashboard: Dashboard[Any, Any]) -> None:
        self._dashboard = dashboard
        dashboard.board.observe(self._record, "frame")

    def _record(self, _change: object) -> None:
        dashboard = self._dashboard
        hidden = set(_hidden(dashboard))
        files, values, linked = {}, {}, {}
        for name, control in dashboard.controls.items():
            if isinstance(control, FilePicker):
                if control.loaded:
                    files[name] = control.loaded
            elif control.value is not None:
                values[name] = control.value
                is_typed = isinstance(control, widgets.Text | widgets.Textarea | widgets.FloatText)
                if not (is_typed or control in hidden or isinstance(control.value, dict)):
                    linked[name] = _written(control.value)
        # A file's column names, and values that suit its numbers, would show in the settings.
        private = any(isinstance(each, FilePicker) and each not in hidden for each in dashboard.controls.values())
        with self.hold_sync():
            if files != self._files:
                self._files, packed = files, packed_files(files)
                self.files = "" if packed is None else json.dumps(packed)
            self.work = {"query": "" if private else urlencode(linked), "values": values, "private": private}

    def _receive(self, _: object, message: dict[str, Any], buffers: object) -> None:
        with self._dashboard.lock, self._dashboard.describe_errors():
            if "query" in message:
                self.follow_link(message["query"])
            else:
                self.restore(message["values"], message["files"])
        self.send({"failed": self._dashboard.board.frame["state"] == "error"})

    def follow_link(self, query: str) -> None:
        """Set the controls as an address's query says."""
        dashboard, given = self._dashboard, dict(parse_qsl(query, keep_blank_values=True))
        with dashboard.batch_updates():
            for name, control in dashboard.controls.items():
                if name not in given or isinstance(control, FilePicker):
                    continue
                if given[name] == _written(control.value) and name not in dashboard.page.late:
                    continue
                with suppress(ValueError, KeyError, TypeError, traitlets.TraitError):
                    if dashboard.put(name, _parsed(given[name], control.value)):
                        continue
                raise InputError(
                    f"This link sets '{name}' to '{given[name]}', which this page cannot show."
                    " Change any control to go on without it."
                )
        dashboard.refresh()

    def restore(self, values: Mapping[str, object], files: Mapping[str, list[list[str]]]) -> None:
        """Bring back work that the tab kept, or that another page handed over."""
        dashboard = self._dashboard
        with dashboard.batch_updates():
            for name in filter(files.__contains__, dashboard.controls):
                if upload_policy() == "off":
                    raise InputError("Uploads are off on this server, so the files that this tab kept are not opened.")
                dashboard.put(
                    name, [Upload(file, zlib.decompress(base64.b64decode(text))) for file, text in files[name]]
                )
            refused = []
            for name, control in dashboard.controls.items():
                if name in values and (values[name] != control.value or name in dashboard.page.late):
                    with suppress(traitlets.TraitError):
                        if dashboard.put(name, values[name]):
                            continue
                    refused.append(name)
            hidden = set(_hidden(dashboard))
            if lost := [name for name in refused if dashboard.controls[name] not in hidden]:
                raise InputError(f"The page could not bring back its setting '{lost[0]}'. Check it, and set it again.")
        dashboard.refresh()
