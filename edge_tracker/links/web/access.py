"""The token that guards the page, and the link that carries it."""

import contextlib
import logging
import os
import re
import secrets
import socket
import tempfile
from pathlib import Path

from edge_tracker.config.folders import state_folder
from edge_tracker.config.web import WebSettings
from edge_tracker.errors import LinkError

log = logging.getLogger(__name__)

TOKEN_FILE = "web-token"
_TOKEN = re.compile(rb"[\w-]{22,128}")
_SIOCGIFADDR = 0x8915


def ready_link(settings: WebSettings) -> str:
    """Give the page's address with its token, making a token if there is none. Keep the result out of logs."""
    return link_with(stored_token(), settings)


def link_with(token: str, settings: WebSettings) -> str:
    # Browsers send what follows the # to nobody: it is in no request line and no Referer.
    return f"{page_address(settings)}#token={token}"


def page_address(settings: WebSettings) -> str:
    host, port = settings.address()
    if host in ("0.0.0.0", "::"):
        host = _name_on_the_network()
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def new_token() -> str:
    return secrets.token_urlsafe(18)


def stored_token() -> str:
    path = state_folder() / TOKEN_FILE
    try:
        if path.exists():
            token = path.read_bytes().strip()
            if _TOKEN.fullmatch(token) and not path.stat().st_mode & 0o077:
                return token.decode()
            log.warning("%s was damaged or open to other users, so the web page has a new token", path)
        return _store(new_token(), path)
    except OSError as error:
        raise LinkError(f"cannot keep the web page's token in {path}: {error.strerror}") from None


def _store(token: str, path: Path) -> str:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # mkstemp makes the file private (mode 0600) from the start.
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{TOKEN_FILE}")
    try:
        with os.fdopen(descriptor, "w") as file:
            print(token, file=file, flush=True)
            os.fsync(descriptor)
            if os.geteuid() == 0:  # `sudo edge-tracker doctor` must not lock the service's user out.
                os.fchown(descriptor, path.parent.stat().st_uid, -1)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
    return token


def _name_on_the_network() -> str:
    """Give the first interface's address, because not every phone resolves `raspberrypi.local`."""
    import fcntl

    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        for _, interface in socket.if_nameindex():
            with contextlib.suppress(OSError):
                request = fcntl.ioctl(probe, _SIOCGIFADDR, interface.encode().ljust(40, b"\0"))
                if not (address := socket.inet_ntoa(request[20:24])).startswith("127."):
                    return address
    return socket.gethostname()
