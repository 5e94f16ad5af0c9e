"""`/mcp`: the operation table over streamable HTTP, with no sessions."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from typing import Any

import msgspec
from litestar import asgi
from litestar.datastructures import MutableScopeHeaders
from litestar.handlers import ASGIRouteHandler
from litestar.types import Receive, Scope, Send
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.shared.exceptions import MCPError
from mcp_types import (
    INTERNAL_ERROR,
    INVALID_PARAMS,
    CallToolRequestParams,
    CallToolResult,
    GetPromptRequestParams,
    GetPromptResult,
    ListPromptsResult,
    ListResourcesResult,
    ListResourceTemplatesResult,
    ListToolsResult,
    PaginatedRequestParams,
    ReadResourceRequestParams,
    ReadResourceResult,
    TextContent,
    Tool,
)

from muniment.appliance import Appliance
from muniment.web import prompts, resources
from muniment.web.coercion import coerced
from muniment.web.pagination import paginated, truncated_error
from muniment.web.requests import AnyRequest, caller_of, checkout_of, too_large
from muniment.web.tools import tool, tools_for
from muniment_client.version import VERSION
from muniment_core.errors import MunimentError, NotFound, Unavailable
from muniment_functions.runtime.arguments import MAX_REQUEST_BYTES
from muniment_functions.runtime.operations import table

Call = ServerRequestContext[Any, Any]

_BARE = b'"message":"Parse error"'
_EXPLAINED = b'"message":' + msgspec.json.encode(
    "Parse error: the body is not valid JSON in UTF-8, holds a lone surrogate (half of a character such as an emoji), "
    "or is nested too deeply. Correct it and send it again."
)


def manager_for(appliance: Appliance) -> StreamableHTTPSessionManager:
    async def call_tool(call: Call, params: CallToolRequestParams) -> CallToolResult:
        assert call.request
        state = call.request.state
        if params.name not in table():
            unknown = NotFound(f"There is no tool `{params.name[:64]}`. The tools are: {', '.join(_tool_names(call))}.")
            raise _protocol_error(unknown)
        run = partial(appliance.call, state.caller, params.name, checkout=state.checkout)
        operation, arguments = table()[params.name], params.arguments or {}
        if operation.tool:  # elsewhere an empty text can have a meaning of its own
            arguments = coerced(operation.request, arguments)
        try:
            return _result(await paginated(operation, arguments, run))
        except MunimentError as error:
            return _result(truncated_error(error.body()), is_error=True)

    async def read_resource(call: Call, params: ReadResourceRequestParams) -> ReadResourceResult:
        assert call.request
        reader = resources.Reader(call.request.state.caller, call.request.state.checkout.project, _tool_names(call))
        with _as_protocol_error():
            return await resources.read(appliance, reader, params.uri)

    server: Server[Any] = Server(
        "muniment",
        version=VERSION,
        instructions=prompts.INSTRUCTIONS,
        get_tool_input_schema=lambda name: tool(table()[name]).input_schema if name in table() else None,
        on_list_tools=_list_tools,
        on_call_tool=call_tool,
        on_list_prompts=_list_prompts,
        on_get_prompt=_get_prompt,
        on_list_resources=_list_resources,
        on_list_resource_templates=_list_resource_templates,
        on_read_resource=read_resource,
    )
    server.middleware.clear()  # its OpenTelemetry spans, which nothing here exports
    # Host and Origin are checked for every path, by the middleware.
    return StreamableHTTPSessionManager(
        server, stateless=True, json_response=True, max_request_body_size=MAX_REQUEST_BYTES
    )


def route(appliance: Appliance, manager: StreamableHTTPSessionManager) -> ASGIRouteHandler:
    @asgi("/mcp", copy_scope=False)
    async def mcp(scope: Scope, receive: Receive, send: Send) -> None:
        request = AnyRequest(scope)
        caller = await caller_of(appliance, request)
        if (request.content_length or 0) > MAX_REQUEST_BYTES:
            raise too_large()
        # The server shares one `state` among all requests, so this request gets its own.
        own = {**scope, "state": {"caller": caller, "checkout": checkout_of(request)}}
        await manager.handle_request(own, receive, explain_parse_errors(send))  # type: ignore[arg-type]

    return mcp


def _tools(call: Call) -> list[Tool]:
    assert call.request
    return tools_for(call.request.state.caller, core=call.request.query_params.get("tools") == "core")


def _tool_names(call: Call) -> list[str]:
    return [listed.name for listed in _tools(call)]


async def _list_tools(call: Call, _: PaginatedRequestParams | None) -> ListToolsResult:
    return ListToolsResult(tools=_tools(call))


async def _list_prompts(call: Call, _: PaginatedRequestParams | None) -> ListPromptsResult:
    return ListPromptsResult(prompts=prompts.PROMPTS)


async def _get_prompt(call: Call, params: GetPromptRequestParams) -> GetPromptResult:
    with _as_protocol_error():
        return prompts.fill(params.name, params.arguments or {}, _tool_names(call))


async def _list_resources(call: Call, _: PaginatedRequestParams | None) -> ListResourcesResult:
    return ListResourcesResult(resources=resources.RESOURCES)


async def _list_resource_templates(call: Call, _: PaginatedRequestParams | None) -> ListResourceTemplatesResult:
    """There are none, but clients ask any server that has resources."""
    return ListResourceTemplatesResult(resource_templates=[])


@contextmanager
def _as_protocol_error() -> Iterator[None]:
    """Unlike a tool, a prompt or a resource has no result that can carry an error."""
    try:
        yield
    except MunimentError as error:
        raise _protocol_error(error) from None


def _protocol_error(error: MunimentError) -> MCPError:
    return MCPError(INTERNAL_ERROR if isinstance(error, Unavailable) else INVALID_PARAMS, str(error), error.body())


def _result(reply: object, *, is_error: bool = False) -> CallToolResult:
    return CallToolResult(content=[TextContent(text=msgspec.json.encode(reply).decode())], is_error=is_error)


def explain_parse_errors(send: Send) -> Send:
    """Adds the causes and the remedy to the SDK's bare "Parse error", for which it has no hook.

    The usual cause is a lone surrogate, which a JavaScript client sends when it cuts a text in the middle of an emoji.
    """
    held: list[Any] = []

    async def sending(message: Any) -> None:
        if message.get("status") == HTTPStatus.BAD_REQUEST:
            held.append(message)
            return
        if held:
            start = held.pop()
            if _BARE in message.get("body", b"") and not message.get("more_body"):
                message = message | {"body": message["body"].replace(_BARE, _EXPLAINED)}
                MutableScopeHeaders(start)["content-length"] = str(len(message["body"]))
            await send(start)
        await send(message)

    return sending
