"""Wiring Alveary into the programs that people run their agents in."""
