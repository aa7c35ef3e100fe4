"""The web server, and the worker that it keeps running beside it."""

import errno
import gc
import ipaddress
import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import waitress
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection
from django.urls import get_resolver

from annotator.hosting import gate, turns
from classifier.errors import InputError

logger = logging.getLogger(__name__)

# A browser keeps up to six connections open.
CONNECTIONS = 500
LONGEST_PAUSE = 30
# After each query, a save waits this long for every request that is computing. Python's own is 0.005.
SWITCH_SECONDS = 0.0005


def listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise InputError(f"{port} is not a port. Give --port a number up to 65535.")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is in use, perhaps by another Radloom. Stop that, or choose another with --port."
            ) from None
        raise InputError(
            f"Radloom cannot listen on {host}, port {port}: {error.strerror}. Check --host and --port."
        ) from None


def is_private(listener: socket.socket) -> bool:
    """Whether only this machine can connect."""
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def origin_of(listener: socket.socket) -> str:
    """The scheme, host and port by which people reach the server."""
    if settings.PUBLIC_URL:
        return settings.PUBLIC_URL.origin
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = socket.gethostname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _start_worker() -> subprocess.Popen[bytes]:
    """The worker stops when its standard input closes, which happens however this process ends."""
    folders = filter(None, [str(settings.PACKAGE.parent), os.environ.get("PYTHONPATH")])
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "annotator", "worker", "--child"],
        stdin=subprocess.PIPE,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(folders)},
    )


@contextmanager
def supervised_worker() -> Iterator[None]:
    over = threading.Event()

    def supervise() -> None:
        pause = 1
        while not over.is_set():
            started = time.monotonic()
            with _start_worker() as worker:
                while worker.poll() is None and not over.wait(0.2):
                    pass
            pause = 1 if time.monotonic() - started > LONGEST_PAUSE else min(2 * pause, LONGEST_PAUSE)
            if not over.wait(pause / 2):
                logger.error("The worker stopped with status %s and is started again", worker.returncode)

    thread = threading.Thread(target=supervise, daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join(10)


def serve(listener: socket.socket, ready: Callable[[], None]) -> None:
    """Answer requests until the process is interrupted or told to stop."""
    if not is_private(listener) and not settings.PUBLIC_URL:
        # The names by which the network knows this machine cannot be guessed.
        settings.ALLOWED_HOSTS = ["*"]
    server = waitress.create_server(
        get_wsgi_application(),
        sockets=[listener],
        _dispatcher=turns.Dispatcher(gate.sort),
        connection_limit=CONNECTIONS,
        asyncore_use_poll=True,
        # The gate has the limits.
        max_request_body_size=sys.maxsize,
        ident="Radloom",
    )
    server.channel_class = gate.Channel
    # Loads every view now, so that the first visitor does not wait for it.
    get_resolver().check()
    # It stays open, which tells `restore` that a server is running even before its first visitor.
    connection.ensure_connection()
    gc.freeze()
    sys.setswitchinterval(SWITCH_SECONDS)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Whoever is told that it is ready may stop it at once.
    with suppress(KeyboardInterrupt):
        ready()
        server.run()
