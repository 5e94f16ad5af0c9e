import socket
import threading
import time
from contextlib import contextmanager, suppress
from urllib.parse import quote

import pytest

from muniment_client import ClientError, Connection, Unreachable
from muniment_client.errors import Silent
from muniment_client.wire import Wire, quoted

OK = b"HTTP/1.1 200 OK\r\n"
SIZED = OK + b"Content-Length: 2\r\n\r\nab"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n1\r\na\r\n1;x\r\nb\r\n0\r\nTrailer: 1\r\n\r\n"


@contextmanager
def serving(response, *, each=1, pause=0.0):
    """Answers `each` requests on a connection, a byte at a time. Gives its port, and the requests by connection."""
    heard = []

    def serve():
        with suppress(OSError):
            while True:
                with server.accept()[0] as stream, suppress(OSError):
                    stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    heard.append([])
                    while len(heard[-1]) < each and (request := stream.recv(1 << 16)):
                        heard[-1].append(request)
                        for byte in response:
                            stream.sendall(bytes([byte]))
                            time.sleep(pause)

    with socket.create_server(("127.0.0.1", 0)) as server:
        thread = threading.Thread(target=serve)
        thread.start()
        try:
            yield server.getsockname()[1], heard
        finally:
            server.shutdown(socket.SHUT_RDWR)
            thread.join()


@pytest.mark.parametrize(
    ("response", "each", "connections"),
    [
        (SIZED, 2, 1),
        (CHUNKED, 2, 1),
        (b"HTTP/1.1 103 Early Hints\r\nLink: x\r\n\r\n" + SIZED, 2, 1),
        (SIZED.replace(OK, OK + b"Connection: Close\r\n"), 2, 2),
        (SIZED.replace(b"1.1", b"1.0"), 2, 2),
        (OK + b"\r\nab", 1, 2),
    ],
)
def test_each_framing_is_read_and_the_socket_is_kept_where_it_may_be(response, each, connections):
    with serving(response, each=each) as (port, heard), Wire(f"http://127.0.0.1:{port}", 5) as wire:
        assert [wire.exchange("POST", "/", {}) for _ in range(2)] == [(200, b"ab")] * 2
    assert len(heard) == connections


def test_a_socket_is_given_up_before_the_appliance_would_hang_up(monkeypatch):
    monkeypatch.setattr("muniment_client.wire.IDLE_SECONDS", 0.01)
    with serving(SIZED, each=2) as (port, heard), Wire(f"http://127.0.0.1:{port}", 5) as wire:
        wire.exchange("POST", "/", {})
        time.sleep(0.02)
        wire.exchange("POST", "/", {})
    assert len(heard) == 2


def test_an_answer_without_a_body_is_not_waited_for():
    with serving(b"HTTP/1.1 204 None\r\n\r\n", each=2) as (port, _), Wire(f"http://127.0.0.1:{port}", 5) as wire:
        assert wire.exchange("POST", "", {}) == (204, b"")


def test_a_request_names_its_host_and_goes_below_the_addresss_path():
    with serving(SIZED) as (port, heard), Wire(f"http://localhost:{port}/memory/", 5) as wire:
        wire.exchange("POST", "/v1/x", {"A": "é"}, b"{}")
    assert heard[0][0].decode().split("\r\n") == [
        "POST /memory/v1/x HTTP/1.1",
        f"Host: localhost:{port}",
        *("Content-Type: application/json", "Content-Length: 2", "A: é", "", "{}"),
    ]


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (b"", "hung up"),
        (SIZED[:-1], "hung up"),
        (CHUNKED[:-20], "hung up"),
        (b"SSH-2.0\r\n", "did not answer in HTTP"),
        (b"554 200 mail\r\n\r\n", "did not answer in HTTP"),
        (SIZED.replace(b": 2", b": -2"), "did not answer in HTTP"),
    ],
)
def test_a_broken_answer_is_named_and_the_request_is_not_repeated(response, cause):
    with serving(response) as (port, heard), pytest.raises(Unreachable, match=cause):
        Wire(f"http://127.0.0.1:{port}", 5).exchange("POST", "/", {})
    assert len(heard) == 1


def test_the_time_limit_is_for_the_whole_answer():
    with serving(SIZED, pause=0.02) as (port, _), pytest.raises(Silent):
        Wire(f"http://127.0.0.1:{port}", 0.1).exchange("POST", "/", {})


@pytest.mark.parametrize(
    ("url", "place"),
    [
        ("https://memory.example", ("memory.example", 443)),
        ("HTTP://[::1]/", ("::1", 80)),
        ("http://[::1]:8765", ("::1", 8765)),
        ("http://bücher.example:1/a:b", ("xn--bcher-kva.example", 1)),
    ],
)
def test_an_address_gives_a_host_and_a_port(url, place):
    wire = Wire(url, 1)
    assert (wire._host, wire._port) == place


@pytest.mark.parametrize("url", ["", "host:1", "ftp://host", "http://", "http://h:x", "http://h:65536", "http://a@h"])
def test_what_is_no_address_is_refused(url):
    with pytest.raises(ClientError, match="is not an address"):
        Wire(url, 1)


def test_a_project_cannot_add_a_header():
    with serving(b"") as (port, heard), pytest.raises(ClientError, match="control character"):
        Connection(f"http://127.0.0.1:{port}", "token", project="shop\r\nOther: 1").call("whoami")
    assert not heard


def test_quoting_agrees_with_the_standard_library():
    text = "".join(map(chr, range(0x900)))
    assert quoted(text) == quote(text, safe="/*")
