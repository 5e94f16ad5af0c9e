"""MCP messages to the appliance's `/mcp`, which keeps no sessions: each is one POST with one JSON answer."""

import json
from pathlib import Path
from typing import Any

from muniment_client import ClientError, Unreachable
from muniment_client.connection import headers_for
from muniment_client.project import identify
from muniment_client.repository.head import branch_of
from muniment_client.wire import Wire

Message = dict[str, Any]

PARSE_ERROR, INVALID_REQUEST, INTERNAL_ERROR = -32700, -32600, -32603


class Relay:
    def __init__(self, url: str, token: str, folder: Path | None, *, core: bool = False, seconds: float = 300) -> None:
        self.url, self._seconds = f"{url.rstrip('/')}/mcp{'?tools=core' * core}", seconds
        self._token, self._folder = token, folder and folder.resolve()
        self._agreed_version: str | None = None

    def answer(self, line: bytes) -> Message | None:
        """Every request gets an answer, an error if need be. A notification gets none."""
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            return _error(None, PARSE_ERROR, "The line is not JSON. Send one JSON-RPC message on each line.")
        if not isinstance(message, dict):
            return _error(None, INVALID_REQUEST, "The line is not a JSON object. Send one message on each line.")
        if "id" not in message or "method" not in message:
            return None  # without a session, the appliance has nothing that a notification could change
        try:
            return self.ask(message)
        except ClientError as error:
            return _error(message["id"], INTERNAL_ERROR, str(error))

    def ask(self, request: Message) -> Message:
        # Both may change between two requests, and the hooks would notice.
        project, aliases = identify(self._folder) if self._folder else (None, ())
        branch = branch_of(self._folder) if self._folder else None
        headers = headers_for(self._token, project, branch, aliases) | {"Accept": "application/json, text/event-stream"}
        with Wire(self.url, self._seconds) as wire:  # one for each, as requests run side by side
            status, body = wire.exchange("POST", "", headers | self._routing(request), json.dumps(request).encode())
        try:
            reply = json.loads(body)
        except ValueError:
            reply = None
        match reply:
            case {"jsonrpc": "2.0", "result": {"protocolVersion": str(version)}}:
                self._agreed_version = version
            case {"jsonrpc": "2.0"}:
                pass
            case {"error": {"code": str(), "message": str(cause)}} if status != 404:
                raise ClientError(cause)
            case _:
                raise Unreachable(
                    f"{self.url} is not an MCP endpoint: it answered {status}, and not in JSON-RPC. "
                    "Connect again with the address that `muniment serve` prints."
                )
        return {**reply, "id": request["id"]}

    def _routing(self, request: Message) -> dict[str, str]:
        """Over HTTP, the protocol repeats these parts of a message in headers."""
        params = request["params"] if isinstance(request.get("params"), dict) else {}
        match params:
            case {"_meta": {"io.modelcontextprotocol/protocolVersion": version}}:
                pass
            case _:
                version = self._agreed_version
        values = {"MCP-Protocol-Version": version, "Mcp-Method": request["method"], "Mcp-Name": params.get("name")}
        return {name: value for name, value in values.items() if isinstance(value, str) and value.isprintable()}


def _error(request_id: object, code: int, message: str) -> Message:
    return {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": message}}
