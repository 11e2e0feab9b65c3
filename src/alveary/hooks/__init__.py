"""The door that clients' session hooks call."""
