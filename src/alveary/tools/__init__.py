"""The catalogue: one typed function a tool. MCP, REST and the Python API are all made from it."""
