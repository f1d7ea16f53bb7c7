"""A stand-in for the model hub, on loopback. It serves the same content for every file."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests += 1
        self.send_response(self.server.status)
        self.send_header("X-Repo-Commit", self.path.split("/")[-2])
        self.send_header("ETag", '"' + "b" * 64 + '"')
        # As the real hub does, it offers each file through Xet too. It serves none that way.
        self.send_header("X-Xet-Hash", "c" * 64)
        self.send_header("X-Xet-Refresh-Route", f"{self.server.url}/api/xet-read-token/{'a' * 40}")
        self.send_header("Content-Length", str(self.server.promised))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.server.content)

    def log_message(self, *args):
        pass


@contextmanager
def running_hub(content):
    """It goes on promising the length of `content`, so a shorter `.content` is a download cut short."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.content, server.promised, server.status, server.requests = content, len(content), 200, 0
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()
