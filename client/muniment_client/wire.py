"""An HTTP/1.1 client. Importing `http.client` would double a hook's time, and even `socket` would add a tenth."""

from __future__ import annotations

import _socket
import time

from muniment_client.errors import ClientError, Silent, Unreachable

TYPE_CHECKING = False
if TYPE_CHECKING:
    import ssl
    from typing import Self

_PORTS = {"http": 80, "https": 443}
_UNRESERVED = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~/*"
_LONGEST_LINE = 1 << 16
# The appliance hangs up after 2 idle seconds, and a request that is on its way just then would be lost.
IDLE_SECONDS = 1.0


def quoted(path: str) -> str:
    """Percent-encoded."""
    return "".join(chr(byte) if byte in _UNRESERVED else f"%{byte:02X}" for byte in path.encode())


class Wire:
    """A socket to one address, opened when it is needed and kept alive. `seconds` limits each exchange as a whole."""

    def __init__(self, url: str, seconds: float, tls: ssl.SSLContext | None = None) -> None:
        self.url, self._seconds, self._tls = url, seconds, tls
        scheme, _, rest = url.partition("://")
        authority, slash, path = rest.partition("/")
        self._scheme, self._prefix = scheme.lower(), (slash + path).rstrip("/")
        try:
            self._authority = authority if authority.isascii() else authority.encode("idna").decode()
            self._host, self._port = _host_and_port(self._authority, _PORTS[self._scheme])
        except (KeyError, ValueError):
            raise ClientError(f"`{url}` is not an address. Give one such as http://127.0.0.1:8765.") from None
        self.socket: _socket.socket | None = None
        self._used_at = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self.socket:
            self.socket.close()
        self.socket = None

    def exchange(self, method: str, path: str, headers: dict[str, str], body: bytes = b"") -> tuple[int, bytes]:
        """The status and the body of the answer. A request is never sent twice."""
        fields = {"Host": self._authority, "Content-Type": "application/json", "Content-Length": len(body), **headers}
        lines = [f"{method} {self._prefix + path or '/'} HTTP/1.1"]
        lines += [f"{name}: {value}" for name, value in fields.items()]
        if not all(map(str.isprintable, lines)):
            raise ClientError("The address, the token or the project holds a control character. Remove it.")
        deadline, stays_open = time.monotonic() + self._seconds, False
        try:
            stream = self._kept() or self.open()
            stream.settimeout(_left(deadline))
            stream.sendall("\r\n".join([*lines, "", ""]).encode() + body)
            status, answer, stays_open = _Response(stream, deadline).read()
        except OSError as error:
            raise self._unreachable(error) from error
        except ValueError:
            raise Unreachable(f"{self.url} did not answer in HTTP. Check the address.") from None
        finally:
            if not stays_open:
                self.close()
        self._used_at = time.monotonic()
        return status, answer

    def open(self) -> _socket.socket:
        self.close()
        deadline = time.monotonic() + self._seconds
        self.socket = _connected(self._host, self._port, deadline)
        if self._scheme == "https":
            import ssl

            self._tls = self._tls or ssl.create_default_context()
            self.socket.settimeout(_left(deadline))
            self.socket = self._tls.wrap_socket(self.socket, server_hostname=self._host)  # type: ignore[arg-type]
        return self.socket

    def _kept(self) -> _socket.socket | None:
        is_recent = time.monotonic() - self._used_at < IDLE_SECONDS
        return self.socket if self.socket and is_recent and not _has_dropped(self.socket) else None

    def _unreachable(self, error: OSError) -> Unreachable:
        if fault := getattr(error, "verify_message", None):
            return Unreachable(
                f"The certificate of {self.url} is not trusted ({fault}). "
                "Use a name that it holds, and set SSL_CERT_FILE to its issuer's certificate."
            )
        kind = Silent if isinstance(error, TimeoutError) else Unreachable
        return kind(f"No answer from {self.url} ({error}). Check that the appliance runs.")


def _host_and_port(authority: str, usual_port: int) -> tuple[str, int]:
    has_port = ":" in authority.rpartition("]")[2]
    host, _, port = authority.rpartition(":") if has_port else (authority, "", "")
    number = int(port or usual_port)
    if not host or set(host) & set("@?# ") or not 0 < number < 1 << 16:
        raise ValueError(authority)
    return host.removeprefix("[").removesuffix("]"), number


def _connected(host: str, port: int, deadline: float) -> _socket.socket:
    """To the first of the host's addresses that answers. As bytes, the name needs no IDNA codec."""
    failure = OSError(f"{host} has no address")
    for family, kind, protocol, _, address in _socket.getaddrinfo(host.encode(), port, 0, _socket.SOCK_STREAM):
        stream = None
        try:
            stream = _socket.socket(family, kind, protocol)
            stream.setsockopt(_socket.IPPROTO_TCP, _socket.TCP_NODELAY, 1)
            stream.settimeout(_left(deadline))
            stream.connect(address)
        except OSError as error:
            failure = error
            if stream:
                stream.close()
        else:
            return stream
    raise failure


def _has_dropped(stream: _socket.socket) -> bool:
    """A socket is readable while idle only if the other end has hung up."""
    import select

    watcher = select.poll()  # select() takes no descriptor above 1,023
    watcher.register(stream, select.POLLIN)
    return bool(watcher.poll(0))


def _left(deadline: float) -> float:
    if (seconds := deadline - time.monotonic()) <= 0:
        raise TimeoutError("timed out")
    return seconds


class _Response:
    """Framed as in RFC 9112, section 6.3. What is not HTTP raises a ValueError."""

    def __init__(self, stream: _socket.socket, deadline: float) -> None:
        self._stream, self._deadline, self._buffer = stream, deadline, bytearray()

    def read(self) -> tuple[int, bytes, bool]:
        """The status, the body, and whether the socket can take another request."""
        status = 100
        while status < 200:
            version, code, *_ = self._line().split()
            if not version.startswith(b"HTTP/1."):
                raise ValueError(version)
            status, fields = int(code), self._fields()
        if status in (204, 304):
            body = b""
        elif b"chunked" in fields.get(b"transfer-encoding", b""):
            body = self._chunks()
        elif b"content-length" in fields:
            body = self._take(int(fields[b"content-length"]))
        else:
            while self._receive():
                pass
            return status, bytes(self._buffer), False
        is_last = version == b"HTTP/1.0" or b"close" in fields.get(b"connection", b"")
        return status, body, not (is_last or self._buffer)

    def _fields(self) -> dict[bytes, bytes]:
        pairs = (line.lower().partition(b":") for line in iter(self._line, b""))
        return {name: value for name, _, value in pairs}

    def _chunks(self) -> bytes:
        pieces = []
        while size := int(self._line().partition(b";")[0], 16):
            pieces.append(self._take(size))
            self._line()
        self._fields()  # the trailer
        return b"".join(pieces)

    def _line(self) -> bytes:
        while (end := self._buffer.find(b"\n")) < 0:
            if len(self._buffer) > _LONGEST_LINE:
                raise ValueError("a line is too long")
            self._receive_more()
        return self._take(end + 1).rstrip()

    def _take(self, size: int) -> bytes:
        if size < 0:
            raise ValueError(size)
        while len(self._buffer) < size:
            self._receive_more()
        taken = bytes(self._buffer[:size])
        del self._buffer[:size]
        return taken

    def _receive_more(self) -> None:
        if not self._receive():
            raise ConnectionError("it hung up before its answer was whole")

    def _receive(self) -> bool:
        self._stream.settimeout(_left(self._deadline))
        piece = self._stream.recv(1 << 16)
        self._buffer += piece
        return bool(piece)
