"""One memory that all of a person's AI agents share and that the person governs."""
