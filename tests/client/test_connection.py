import fcntl
import resource
import socket
from contextlib import closing

import pytest


@pytest.fixture
def many_files():
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 2048), hard))
    yield
    resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))


@pytest.mark.parametrize("hung_up", [False, True])
def test_a_kept_socket_may_have_a_descriptor_above_1024(served, many_files, hung_up):
    connection = served.connect(served.admin_token)
    first = connection.call("whoami")
    with closing(connection._wire.socket) as low:
        high = connection._wire.socket = socket.socket(fileno=fcntl.fcntl(low, fcntl.F_DUPFD, 1500))
    high.settimeout(30)
    if hung_up:
        high.shutdown(socket.SHUT_RD)
    assert connection.call("whoami") == first
    assert (connection._wire.socket is high) != hung_up
