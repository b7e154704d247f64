"""Where the web server listens."""

import errno
import http.client
import ipaddress
import socket
from contextlib import closing
from dataclasses import dataclass

from config.runtime.errors import CannotStart


@dataclass(frozen=True)
class Address:
    ip: ipaddress.IPv4Address | ipaddress.IPv6Address
    port: int

    @property
    def host(self) -> str:
        """As a browser on this machine writes it."""
        if self.ip.is_unspecified:
            return "127.0.0.1" if self.ip.version == 4 else "[::1]"
        return str(self.ip) if self.ip.version == 4 else f"[{self.ip}]"

    @property
    def url(self) -> str:
        return f"http://{self.host}:{self.port}"

    def check_free(self) -> None:
        """Granian would not tell: it shares a port with any other Granian."""
        with socket.socket(socket.AF_INET if self.ip.version == 4 else socket.AF_INET6) as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind((str(self.ip), self.port))
            except OSError as error:
                if error.errno == errno.EADDRINUSE:
                    raise CannotStart(f"Port {self.port} is taken. Choose another with --port.") from None
                raise CannotStart(f"Cannot listen on {self.ip}, port {self.port}: {error.strerror}.") from None

    def is_serving(self) -> bool:
        with closing(http.client.HTTPConnection(f"{self.host}:{self.port}", timeout=5)) as connection:
            try:
                connection.request("GET", "/healthz")
                return connection.getresponse().status == 200
            except (OSError, http.client.HTTPException):
                return False


def address_of(host: str, port: int) -> Address:
    if not 1 <= port <= 65535:
        raise CannotStart(f"--port must be from 1 to 65535, not {port}.")
    try:
        return Address(ipaddress.ip_address("127.0.0.1" if host == "localhost" else host), port)
    except ValueError:
        raise CannotStart(f"--host must be an IP address, such as 127.0.0.1 or 0.0.0.0, not {host!r}.") from None
