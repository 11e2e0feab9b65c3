"""The HTTP server: it wires the doors together behind one set of guards."""
