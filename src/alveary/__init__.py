"""One memory that all of a person's AI agents share and that the person governs."""

__version__ = "0.1.0"
