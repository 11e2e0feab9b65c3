"""The MCP door: the catalogue, resources and prompts on the official SDK."""
