"""Fetching, with the real client, from a hub of our own on the loopback address."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import huggingface_hub.constants
import pytest

from spacy_absa.errors import UsageError
from spacy_absa.ready.hub import Pin, fetch

CONTENT = b"weights" * 300_000
PIN = Pin("maker/model", "a" * 40, {"w.bin": hashlib.sha256(CONTENT).hexdigest()}, len(CONTENT))
FETCH = """
import json, sys
from spacy_absa.ready.hub import Pin, fetch
try:
    print(fetch(Pin(*json.loads(sys.argv[1])))["w.bin"])
except Exception as error:
    sys.exit(f"{type(error).__name__}: {error}")
"""


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(200 if self.path.endswith(f"/resolve/{PIN.revision}/w.bin") else 404)
        self.send_header("X-Repo-Commit", PIN.revision)
        self.send_header("ETag", PIN.sha256["w.bin"])
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(CONTENT)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    return tmp_path


def test_the_size_is_stated_first_and_the_file_is_fetched_once(cache):
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        # The client reads its address when it is imported.
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HUB_CACHE": str(cache)}
        done = subprocess.run(
            [sys.executable, "-c", FETCH, json.dumps(PIN)],
            env=os.environ | hub | {"HF_HUB_OFFLINE": "0", "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1"},
            capture_output=True,
            text=True,
        )
        server.shutdown()
    assert "Downloading maker/model from huggingface.co, once: 2 MB.\n" in done.stderr
    assert str(path := fetch(PIN)["w.bin"]) == done.stdout.strip()
    assert path.read_bytes() == CONTENT


def test_without_a_network_the_message_can_be_followed(cache, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(UsageError, match=f"/maker/model/resolve/{PIN.revision}/w.bin") as caught:
        fetch(PIN)
    folder = cache / str(caught.value).split("in the folder ")[1]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "w.bin").write_bytes(CONTENT[:-1])
    with pytest.raises(UsageError, match=r"w\.bin is damaged"):
        fetch(PIN)
    (folder / "w.bin").write_bytes(CONTENT)
    assert fetch(PIN) == {"w.bin": folder / "w.bin"}
