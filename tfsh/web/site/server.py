"""Serves a site's folder to this machine alone."""

from __future__ import annotations

import functools
import socketserver
import sys
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, ClassVar

from tfsh.errors import TfshOSError

# A browser keeps a page's work under its address, port included. So the port never changes by itself.
PORT = 8113
_LOOPBACK = "127.0.0.1"


class _SiteHandler(SimpleHTTPRequestHandler):
    # On Windows the registry may call a script plain text, and a browser then refuses it.
    extensions_map: ClassVar[dict[str, str]] = {  # type: ignore[misc]
        ".js": "text/javascript",
        ".css": "text/css",
        ".html": "text/html; charset=utf-8",
        ".txt": "text/plain; charset=utf-8",
    }

    def send_head(self) -> Any:
        # Another site could point its own name at this machine, and so read the course.
        if self.headers.get("Host", "").rsplit(":", 1)[0].lower() not in (_LOOPBACK, "localhost"):
            return self.send_error(HTTPStatus.FORBIDDEN)
        # A page must be asked for anew even if it was rebuilt within the second of the last one.
        del self.headers["If-Modified-Since"]
        return super().send_head()

    def end_headers(self) -> None:
        is_stamped = getattr(self, "path", "").startswith("/files/")
        self.send_header("Cache-Control", "max-age=3600" if is_stamped else "no-cache")
        super().end_headers()

    def log_message(self, *arguments: Any) -> None:
        pass


class SiteServer(ThreadingHTTPServer):
    allow_reuse_address = sys.platform != "win32"  # There it would let two servers share a port.

    def __init__(self, folder: Path, port: int) -> None:
        try:
            super().__init__((_LOOPBACK, port), functools.partial(_SiteHandler, directory=str(folder)))
        except OSError as fault:
            message = f"cannot serve on port {port}: {(fault.strerror or str(fault)).lower()}"
            advice = f"if `tfsh web` is running already, open http://{_LOOPBACK}:{port}/; or give another --port"
            raise TfshOSError("bad-argument", message, help=advice) from None
        self.address = f"http://{_LOOPBACK}:{self.server_address[1]}/"

    def server_bind(self) -> None:
        socketserver.TCPServer.server_bind(self)  # HTTPServer would look up this machine's name, which may be slow.

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # A tab was closed in the middle of a download.
            super().handle_error(request, client_address)
