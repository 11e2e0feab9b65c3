"""The least that a server on the official SDK can be: the floor for start-up and for a round trip."""

from mcp.server import MCPServer

server = MCPServer("bare")


@server.tool(structured_output=False)
async def ping() -> str:
    """Answer at once."""
    return "ok"


if __name__ == "__main__":
    server.run()
