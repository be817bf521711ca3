"""A Label Studio of our own on the loopback address, and a browser that is signed in to it."""

import os
import secrets
import shutil
import socket
import subprocess
import time
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

HOST = "127.0.0.1"
USER = "proof@example.com"
PASSWORD = secrets.token_hex(8)
NO_CALLS_HOME = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
}
SECONDS_TO_START = 600


def pytest_addoption(parser):
    parser.addoption("--label-studio", help="The path of the label-studio program.")


@pytest.fixture(scope="session")
def server(request, tmp_path_factory):
    program = request.config.getoption("--label-studio")
    if not program:
        pytest.fail("Name the label-studio program with --label-studio=PATH.")
    folder = tmp_path_factory.mktemp("label-studio")
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    command = [program, "start", "--no-browser", "--internal-host", HOST, "--port", str(port)]
    command += ["--data-dir", folder, "--username", USER, "--password", PASSWORD]
    environment = os.environ | NO_CALLS_HOME | {"LABEL_STUDIO_BASE_DATA_DIR": str(folder)}
    environment |= {f"XDG_{kind}_HOME": str(folder) for kind in ("CONFIG", "DATA", "CACHE")}
    log = folder / "server.log"
    with log.open("w") as stream:
        process = subprocess.Popen(command, env=environment, stdout=stream, stderr=stream)
    try:
        deadline = time.monotonic() + SECONDS_TO_START
        while not is_listening(port):
            assert process.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(1)
        yield f"http://{HOST}:{port}"
    finally:
        process.kill()
        process.wait()


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex((HOST, port)) == 0


def leaves_the_machine(url):
    """The server fetches its tips from the web when a page asks for them."""
    return urlsplit(url).hostname != HOST or "heidi-tips" in url


@pytest.fixture(scope="session")
def page(server):
    """Uses the chromium on PATH, or else Playwright's own. It can reach only our server."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=[f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {HOST}", "--no-proxy-server"],
        )
        page = browser.new_page(base_url=server, viewport={"width": 1500, "height": 900})
        page.route(leaves_the_machine, lambda route: route.abort())
        page.set_default_timeout(60_000)
        page.goto("/user/login/")
        page.fill("#email", USER)
        page.fill("#password", PASSWORD)
        page.press("#password", "Enter")
        page.wait_for_url(lambda url: "login" not in url)
        yield page
        browser.close()
