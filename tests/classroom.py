"""A room of visitors on loopback. Each speaks to the server as a page does, with no browser to take up the cores."""

import json
import re
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import psutil
import requests
import websocket
from jupyter_server.services.kernels.connection.base import deserialize_binary_message, serialize_binary_message

PATIENCE = 120  # seconds


class Student:
    def __init__(self, server, page):
        self.server, self.heard = server, []
        self.http = requests.Session()
        self.http.trust_env = False
        html = self.http.get(server.url(page), timeout=PATIENCE).text
        self.kernel = re.search(r'"kernelId": "([\w-]+)"', html).group(1)
        address = f"ws{server.base[4:]}api/kernels/{self.kernel}/channels?session_id={self.kernel}&token={server.token}"
        self.socket = websocket.create_connection(address, timeout=PATIENCE, skip_utf8_validation=True)
        self.widgets, self.done = {}, set()
        self.send("comm_open", {"comm_id": "all", "target_name": "jupyter.widget.control", "data": {}}, version="1.0.0")
        self.finish(self.send("comm_msg", {"comm_id": "all", "data": {"method": "request_states"}}), boards=False)
        if self.find("Board"):
            self.finish(self.tell("Board", {"kind": "runtime"}), boards=False)
            assert any("spec" in content.get("data", {}).get("content", {}) for content in self.heard)

    def send(self, kind, content, buffers=(), **metadata):
        header = {"msg_id": uuid.uuid4().hex, "msg_type": kind, "session": self.kernel, "version": "5.3"}
        message = {"header": header, "parent_header": {}, "metadata": metadata, "content": content, "channel": "shell"}
        self.socket.send_binary(serialize_binary_message(message | {"buffers": list(buffers)}))
        return header["msg_id"]

    def listen(self):
        kind, raw = self.socket.recv_data()
        message = deserialize_binary_message(raw) if kind == websocket.ABNF.OPCODE_BINARY else json.loads(raw)
        content = message["content"]
        self.heard.append(content)
        data = content.get("data", {})
        if content.get("execution_state") == "idle":
            self.done.add(message["parent_header"].get("msg_id"))
        elif "states" in data:
            self.widgets = {name: widget["state"] for name, widget in data["states"].items()}
        elif "state" in data:
            self.widgets.setdefault(content["comm_id"], {}).update(data["state"])

    def finish(self, request=None, boards=True):
        """Wait until the kernel has dealt with a request, and no board is working behind a progress bar."""
        while (request and request not in self.done) or (boards and "busy" in self.states()):
            self.listen()
        return self

    def find(self, kind):
        return [name for name, state in self.widgets.items() if state.get("_anywidget_id", "").endswith(kind)]

    def states(self):
        return [self.widgets[board]["frame"]["state"] for board in self.find("Board")]

    def tell(self, kind, content, *buffers):
        data = {"method": "custom", "content": content}
        return self.send("comm_msg", {"comm_id": self.find(kind)[0], "data": data}, buffers)

    def lists(self):
        """The drop-down lists by their labels, each as its widget's id and its options."""
        found = [(name, state) for name, state in self.widgets.items() if state.get("_model_name") == "DropdownModel"]
        return {state["description"]: (name, state["_options_labels"]) for name, state in reversed(found)}

    def choose(self, label, option):
        name, options = self.lists()[label]
        data = {"method": "update", "state": {"index": options.index(option)}, "buffer_paths": []}
        return self.finish(self.send("comm_msg", {"comm_id": name, "data": data}))

    def upload(self, content):
        self.tell("FilePicker", {"kind": "start", "names": ["mine.csv"], "sizes": [len(content)]})
        self.tell("FilePicker", {"kind": "piece", "index": 0}, content)
        self.finish(self.tell("FilePicker", {"kind": "end"}))

    def leave(self):
        """What a closing tab sends."""
        address, mark = f"{self.server.base}voila/api/shutdown/{self.kernel}", "0123456789abcdef"
        self.http.post(address, data={"_xsrf": mark}, cookies={"_xsrf": mark}, timeout=PATIENCE).raise_for_status()
        self.socket.close()
        self.http.close()


def together(action, people):
    """Do something for everyone at the same moment. Returns the results, and the seconds until the last."""
    gate = threading.Barrier(len(people))
    start = time.perf_counter()
    with ThreadPoolExecutor(len(people)) as pool:
        results = list(pool.map(lambda person: (gate.wait(), action(person))[1], people))
    return results, time.perf_counter() - start


def gigabytes(server):
    """The memory of the server and its kernels, counting shared pages once."""
    top = psutil.Process(server.process.pid)
    return sum(process.memory_full_info().pss for process in [top, *top.children(recursive=True)]) / 1e9
