"""The REST door: the tool catalogue as JSON over HTTP."""
