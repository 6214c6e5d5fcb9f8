"""Serves the repository on localhost, and runs the test page in headless Chromium."""

import base64
import functools
import json
import os
import queue
import shutil
import subprocess
import sys
import tempfile
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FLAGS = """--headless --enable-unsafe-webgpu --enable-features=Vulkan --use-vulkan=swiftshader --use-angle=swiftshader
--use-webgpu-adapter=swiftshader --disable-gpu-watchdog --disable-dev-shm-usage --no-first-run --disable-quic
--disable-background-networking --disable-component-update --disable-sync"""

reports: queue.Queue[dict[str, str]] = queue.Queue()


class Handler(SimpleHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(204)
        self.end_headers()
        if self.path == "/picture":
            (ROOT / "target/browser.png").write_bytes(base64.b64decode(body.partition(b",")[2]))
        else:
            reports.put(json.loads(body))

    def log_message(self, format: str, *args: object) -> None:
        pass


def main() -> int:
    server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=str(ROOT)))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    browser = os.environ.get("CHROMIUM") or shutil.which("chromium") or "google-chrome"
    # Chromium does not start as root with its sandbox on.
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    page = f"http://127.0.0.1:{server.server_port}/tests/browser/"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [browser, *FLAGS.split(), *as_root, f"--user-data-dir={profile}", "--remote-debugging-port=0", page]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            try:
                results = reports.get(timeout=600)
            finally:
                process.terminate()
    for name, result in results.items():
        print(f"browser::{name} ... {result}")
    return int(set(results.values()) != {"ok"})


if __name__ == "__main__":
    sys.exit(main())
