"""The memory servers under test, behind one interface."""
