"""`jotnow mcp`: carries a stdio client's messages to /mcp, one at a time, adding the key and the repo."""

import base64
import json
import sys
import time
from typing import Any

import click

from jotnow.cli.client import Client, connect
from jotnow.cli.failures import Exit, Failure
from jotnow.cli.output import write_line
from jotnow.cli.repo import build_repo_header
from jotnow.cli.terminal import format_json
from mcp_endpoint import protocol

# Long enough for a restart, and shorter than clients wait for a tool.
PATIENCE_SECONDS = 20


@click.command()
@click.option("--repo", help="The repo tag; '' for none. Default: the enclosing git repository or folder.")
def mcp(repo: str | None) -> None:
    """Serve MCP on standard input and output, as a bridge to the server."""
    bridge = Bridge(connect(), build_repo_header(repo))
    for line in sys.stdin.buffer:
        if line.strip() and (answer := bridge.answer(line)):
            write_line(format_json(answer))


class Bridge:
    """The server keeps no session, so a restart loses nothing, and every message is safe to send again."""

    def __init__(self, client: Client, headers: dict[str, str]) -> None:
        self.client = client
        self.headers = {**headers, "Content-Type": "application/json", "Accept": "application/json"}

    def answer(self, line: bytes) -> Any:
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            return protocol.ProtocolError(protocol.PARSE_ERROR, "The line is not JSON.").as_message()
        try:
            answer = self._send_patiently(line, {**self.headers, **_mirror(message)})
        except Failure as failure:
            failure.show()
            return _describe_failure(message, failure)
        match message, answer:
            case {"method": "initialize"}, {"result": {"protocolVersion": str(version)}}:
                self.headers["MCP-Protocol-Version"] = _encode_header(version)
            case _, {"id": None}:
                answer["id"] = protocol.get_id(message)
        return answer

    def _send_patiently(self, line: bytes, headers: dict[str, str]) -> Any:
        deadline, pause = time.monotonic() + PATIENCE_SECONDS, 0.1
        while True:
            try:
                return self._send(line, headers)
            except Failure as failure:
                pause = failure.retry_after or min(2 * pause, 1)
                passing = failure.exit_code in (Exit.UNAVAILABLE, Exit.RATE_LIMITED)
                if not passing or time.monotonic() + pause > deadline:
                    raise
                time.sleep(pause)

    def _send(self, line: bytes, headers: dict[str, str]) -> Any:
        with self.client.open("POST", "/mcp", line, headers) as response:
            content = response.read()
        if response.status == 202:
            return None
        # These statuses carry the protocol's own errors, which the client must see as they are.
        if response.status not in (200, 400, 404):
            raise self.client.describe_refusal(response, content)
        answer = self.client.parse(b'{"answer":%b}' % content)["answer"]
        if response.status != 200 and "jsonrpc" not in answer:
            raise self.client.describe_refusal(response, content)
        return answer


def _mirror(message: Any) -> dict[str, str]:
    """Over HTTP, the modern revision repeats these in headers."""
    match message:
        case {
            "method": method,
            "params": {"_meta": {"io.modelcontextprotocol/protocolVersion": version}} as params,
        }:
            values = {
                "MCP-Protocol-Version": version,
                "Mcp-Method": method,
                "Mcp-Name": params.get("name", params.get("uri")),
            }
            return {name: _encode_header(value) for name, value in values.items() if isinstance(value, str)}
    return {}


def _encode_header(value: str) -> str:
    if value.isascii() and value.isprintable() and value == value.strip():
        return value
    return f"=?base64?{base64.b64encode(value.encode(errors='replace')).decode()}?="


def _describe_failure(message: Any, failure: Failure) -> Any:
    """A failed tool call is a result, so that the model sees why."""
    if isinstance(message, list):
        return [answer for part in message if (answer := _describe_failure(part, failure))]
    if (id := protocol.get_id(message)) is None:
        return None
    if message.get("method") != "tools/call":
        return protocol.ProtocolError(protocol.INTERNAL_ERROR, failure.message).as_message(id)
    result = {"content": [{"type": "text", "text": failure.message}], "isError": True}
    return protocol.wrap_result(id, protocol.Request("tools/call", {}, bool(_mirror(message))), result)
