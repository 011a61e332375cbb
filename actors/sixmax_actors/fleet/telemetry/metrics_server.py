"""Serve the metrics over HTTP."""

import errno
import logging
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from socketserver import ThreadingTCPServer
from typing import Any

from prometheus_client import CollectorRegistry, MetricsHandler

from sixmax_schemas.config import MetricsConfig
from sixmax_schemas.errors import SixmaxError

log = logging.getLogger(__name__)


@contextmanager
def serve_metrics(registry: CollectorRegistry, config: MetricsConfig) -> Iterator[int]:
    """Yields the port."""

    class Handler(MetricsHandler.factory(registry)):  # type: ignore[misc]
        timeout = 10

    # Not the library's own server, which looks up the machine's name and prints a lost client's traceback.
    class Server(ThreadingTCPServer):
        address_family = socket.AF_INET6 if ":" in config.host else socket.AF_INET
        allow_reuse_address = True
        daemon_threads = True

        def handle_error(self, request: Any, client_address: Any) -> None:
            log.info("a scrape failed: %r", sys.exception())

    try:
        server = Server((config.host, config.port), Handler)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise SixmaxError(
                f"the metrics port {config.port} is in use: choose another with --metrics-port, or 0 for any"
            ) from None
        raise SixmaxError(f"cannot serve metrics on {config.host}:{config.port}: {error.strerror}") from None
    with server:
        threading.Thread(target=server.serve_forever, args=(0.1,), name="metrics", daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
