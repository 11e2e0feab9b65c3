"""The OAuth 2.1 door, on the request handlers of the MCP SDK."""
