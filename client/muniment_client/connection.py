"""Calls to an appliance's operations."""

from __future__ import annotations

import json

from muniment_client.errors import Refused, Unreachable
from muniment_client.wire import Wire, quoted

TYPE_CHECKING = False
if TYPE_CHECKING:
    import ssl
    from collections.abc import Sequence
    from typing import Any, Self


def headers_for(token: str, project: str | None, branch: str | None, aliases: Sequence[str] = ()) -> dict[str, str]:
    given = {
        "Accept": "application/json",
        "Authorization": f"Bearer {token}",
        "Muniment-Project": project,
        "Muniment-Aliases": ",".join(map(quoted, aliases)),
        "Muniment-Branch": branch,
    }
    return {name: value for name, value in given.items() if value}


class Connection:
    """One credential and one kept-alive socket. Not for sharing among threads."""

    def __init__(
        self,
        url: str,
        token: str,
        *,
        project: str | None = None,
        timeout: float = 300,
        tls: ssl.SSLContext | None = None,
    ) -> None:
        """`tls` says which certificates to trust. By default the system's, or those in the file `SSL_CERT_FILE`."""
        self.url, self._token, self._wire = url, token, Wire(url, timeout, tls)
        self._headers = headers_for(token, project, None)

    def in_project(self, project: str | None, aliases: Sequence[str] = (), branch: str | None = None) -> Self:
        """The same socket, for calls that are made in this project."""
        other = object.__new__(type(self))  # a hook has no time to import `copy`
        vars(other).update(vars(self), _headers=headers_for(self._token, project, branch, aliases))
        return other

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._wire.close()

    def call(self, operation: str, /, **arguments: Any) -> dict[str, Any]:
        return self.request("POST", f"/v1/{operation}", json.dumps(arguments).encode())

    def request(self, method: str, path: str, body: bytes | None = None) -> dict[str, Any]:
        status, text = self._wire.exchange(method, quoted(path), self._headers, body or b"")
        try:
            reply: dict[str, Any] = json.loads(text)
            if status != 200:
                raise Refused(status, reply["error"]["code"], reply["error"]["message"])
        except (ValueError, KeyError, TypeError):
            raise Unreachable(f"{self.url} answered {status}, but not as Muniment. Check the address.") from None
        return reply
