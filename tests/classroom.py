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
        self.send("comm_open", {"comm_id": "all", "target_name": "jupyter.widget.control", "data": {}}, version="1.0.0")
        self.send("comm_msg", {"comm_id": "all", "data": {"method": "request_states"}})
        self.widgets = self.await_data(lambda data: "states" in data)["states"]
        self.tell("Board", {"kind": "runtime"})
        self.await_data(lambda data: "spec" in data.get("content", {}))

    def send(self, kind, content, buffers=(), **metadata):
        header = {"msg_id": uuid.uuid4().hex, "msg_type": kind, "session": self.kernel, "version": "5.3"}
        message = {"header": header, "parent_header": {}, "metadata": metadata, "content": content, "channel": "shell"}
        self.socket.send_binary(serialize_binary_message(message | {"buffers": list(buffers)}))

    def await_data(self, wanted):
        while True:
            kind, raw = self.socket.recv_data()
            message = deserialize_binary_message(raw) if kind == websocket.ABNF.OPCODE_BINARY else json.loads(raw)
            self.heard.append(json.dumps(message["content"]))
            if wanted(data := message["content"].get("data", {})):
                return data

    def tell(self, widget, content, *buffers):
        name = next(n for n, w in self.widgets.items() if w["state"].get("_anywidget_id", "").endswith(widget))
        self.send("comm_msg", {"comm_id": name, "data": {"method": "custom", "content": content}}, buffers)

    def upload(self, content):
        self.tell("FilePicker", {"kind": "start", "names": ["mine.csv"], "sizes": [len(content)]})
        self.tell("FilePicker", {"kind": "piece", "index": 0}, content)
        self.tell("FilePicker", {"kind": "end"})
        self.await_data(lambda data: data.get("state", {}).get("frame", {}).get("state") == "ready")

    def leave(self):
        """What a closing tab sends."""
        address, mark = f"{self.server.base}voila/api/shutdown/{self.kernel}", "0123456789abcdef"
        self.http.post(address, data={"_xsrf": mark}, cookies={"_xsrf": mark}, timeout=PATIENCE).raise_for_status()
        self.socket.close()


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
